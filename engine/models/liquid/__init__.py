"""Predictive coarse-graining of a liquid: one bead per molecule."""
