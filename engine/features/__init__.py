"""Featurizers: the coordinates that a model is fitted in, and the map back to Cartesian positions."""
