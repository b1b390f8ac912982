"""A model and an observable that are defined outside Grainscope. docs/extending.md refers to them as examples."""
