"""Scripts that measure quality and speed. Run them from the repository root, with `python -m`."""
