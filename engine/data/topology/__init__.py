"""Perception of elements, bonds and the solute from a topology file and its frames."""
