"""Plots that are built once and then updated in place."""
