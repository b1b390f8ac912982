"""Analyses of fitted models: latent spaces, paths and comparisons."""
