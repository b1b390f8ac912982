"""Readers of trajectory and topology files, one module per format."""
