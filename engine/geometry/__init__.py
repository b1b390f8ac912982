"""Molecular geometry: distances, dihedrals, superposition, Z-matrices, periodic boxes, bond graphs and restraints.

`positions` has the shape (frames, atoms, 3) unless stated otherwise. Lengths are in nm, and angles in radians.
"""
