"""Steric overlaps between nonbonded atoms, as Numba kernels."""

import math
from typing import NamedTuple

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array
from engine.geometry.neighbor_lists import build_neighbor_lists

DISTANCE_EPSILON_NM = 1e-9
"""Added to a distance before dividing by it, since two atoms may coincide."""


class ExcludedVolume(NamedTuple):
    """The lower bounds on nonbonded distances."""

    atom_types: Array
    min_distances: Array
    """Shape (types, types)."""
    exclusion_starts: Array
    excluded_atoms: Array
    """No bound applies between atom i and `excluded_atoms[exclusion_starts[i] : exclusion_starts[i + 1]]`."""


@jit_compile
def find_contacts(frame_positions: Array, excluded_volume: ExcludedVolume, margin: float) -> tuple[Array, Array]:
    """The pairs that are closer than their lower bound plus `margin`, and the lower bound of each."""
    atom_types, min_distances, exclusion_starts, excluded_atoms = excluded_volume
    double_positions = frame_positions.astype(np.float64)
    cutoff = min_distances.max() + margin
    # The box is so large that no periodic image lies within the cutoff.
    box = np.eye(3) * (double_positions.max() - double_positions.min() + 2 * cutoff)
    starts, neighbors = build_neighbor_lists(double_positions, box, cutoff)
    capacity = starts[-1] // 2
    pairs = np.empty((capacity, 2), np.int64)
    lower_bounds = np.empty(capacity)
    pair_count = 0
    last_excluded_by = np.full(len(frame_positions), -1)
    for atom in range(len(frame_positions)):
        for index in range(exclusion_starts[atom], exclusion_starts[atom + 1]):
            last_excluded_by[excluded_atoms[index]] = atom
        for index in range(starts[atom], starts[atom + 1]):
            other = neighbors[index]
            if other < atom and last_excluded_by[other] != atom and pair_count < capacity:
                pairs[pair_count, 0] = atom
                pairs[pair_count, 1] = other
                lower_bounds[pair_count] = min_distances[atom_types[atom], atom_types[other]]
                if compute_pair_distance(frame_positions, atom, other) < lower_bounds[pair_count] + margin:
                    pair_count += 1
    return pairs[:pair_count], lower_bounds[:pair_count]


@jit_compile
def compute_max_overlaps(positions: Array, excluded_volume: ExcludedVolume) -> Array:
    """For each frame, the largest fraction by which a distance is below its lower bound."""
    max_overlaps = np.zeros(len(positions))
    for frame in range(len(positions)):
        pairs, lower_bounds = find_contacts(positions[frame], excluded_volume, 0.0)
        for pair in range(len(pairs)):
            distance = compute_pair_distance(positions[frame], pairs[pair, 0], pairs[pair, 1])
            max_overlaps[frame] = max(max_overlaps[frame], 1 - distance / lower_bounds[pair])
    return max_overlaps


@jit_inline
def compute_pair_distance(frame_positions: Array, first: int, second: int) -> float:
    return math.sqrt(
        (frame_positions[first, 0] - frame_positions[second, 0]) ** 2
        + (frame_positions[first, 1] - frame_positions[second, 1]) ** 2
        + (frame_positions[first, 2] - frame_positions[second, 2]) ** 2
    )
