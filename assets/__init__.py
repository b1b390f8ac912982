"""Example data made by `grainscope simulate`, and the NGL bundle."""
