"""Least-squares superposition, which removes rotation and translation."""

from functools import partial

import numpy as np

from engine.core.parallel import map_frame_chunks
from engine.core.types import Array

PROCRUSTES_ITERATION_COUNT = 4


def superpose_positions(positions: Array, reference_positions: Array) -> Array:
    """Minimize each frame's RMSD from `reference_positions` (atoms, 3) by the Kabsch algorithm, without reflection."""
    reference_center = reference_positions.mean(axis=0)
    centered = positions - positions.mean(axis=1, keepdims=True)
    left, _, right = np.linalg.svd(centered.mT @ (reference_positions - reference_center))
    # Negating the last singular vector turns a reflection into the optimal proper rotation.
    left[:, :, -1] *= np.sign(np.linalg.det(left @ right))[:, None]
    return centered @ (left @ right) + reference_center


def compute_mean_structure(positions: Array) -> Array:
    """The mean of the frames after superposition on it (generalized Procrustes analysis), centered at the origin."""
    mean = positions[0].astype(np.float64) - positions[0].mean(axis=0)
    for _ in range(PROCRUSTES_ITERATION_COUNT):
        mean = map_frame_chunks(partial(superpose_positions, reference_positions=mean), positions).mean(axis=0)
    return mean
