"""Interatomic distances and radii of gyration."""

import numpy as np

from engine.core.types import Array
from engine.geometry.periodic import compute_lattice_shifts


def compute_distances(positions: Array, pairs: Array, boxes: Array | None = None) -> Array:
    """Shape (frames, pairs), in the dtype of `positions`. With `boxes` (frames or 1, 3, 3), between minimum images."""
    displacements = positions[:, pairs[:, 1]] - positions[:, pairs[:, 0]]
    # `norm` and `vecdot` round differently, so exchanging one for the other changes seeded fits.
    if boxes is None:
        return np.linalg.norm(displacements, axis=-1)
    displacements -= compute_lattice_shifts(displacements, boxes)
    return np.sqrt(np.vecdot(displacements, displacements))


def compute_gyration_radii(positions: Array) -> Array:
    """The radius of gyration of each frame, with equal weights for all atoms."""
    atom_count = positions.shape[1]
    mean_squared_norms = np.einsum("fak,fak->f", positions, positions) / atom_count
    squared_centroid_norms = (np.einsum("fak->fk", positions) ** 2).sum(axis=1) / atom_count**2
    return np.sqrt(mean_squared_norms - squared_centroid_norms)
