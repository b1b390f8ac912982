"""The views of a potential over plain coordinates, learned without data."""
