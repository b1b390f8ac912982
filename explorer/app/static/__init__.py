"""A run as one HTML file that works without Python."""
