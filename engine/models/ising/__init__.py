"""Predictive coarse-graining of a ring of Ising spins."""
