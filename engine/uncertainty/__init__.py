"""Posterior ensembles, and the one routine that computes a credible band."""
