"""Functions of a configuration whose distributions are predicted, and their histograms."""
