"""Coarse-grained force fields: the bead mapping, the potential, its sampler and backmapping."""
