import mdtraj as md
import numpy as np


def compute_backbone_angles(frames):
    """All φ and then all ψ, in degrees, from mdtraj."""
    _, phi = md.compute_phi(frames)
    _, psi = md.compute_psi(frames)
    return np.degrees(np.hstack([phi, psi]))
