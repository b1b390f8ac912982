"""The view of a coarse-grained liquid."""
