"""Iterative projection of positions onto distance constraints, one pair at a time, as in SHAKE.

`target_distances` has the shape (frames, k), and applies to the first k of `pairs`. The remaining pairs keep their
initial distances. A pair within its tolerance is not corrected, so a frame that satisfies all constraints is unchanged.
"""

import numpy as np

from engine.core.jit import jit_compile
from engine.core.types import Array
from engine.geometry.contacts import DISTANCE_EPSILON_NM, ExcludedVolume, compute_pair_distance, find_contacts

# A planar ring has more distances than degrees of freedom. Enforcing all of them exactly would make it pucker.
BOND_TOLERANCE_NM = 0.002
ANGLE_TOLERANCE_NM = 0.005
OVERLAP_TOLERANCE_NM = 0.005
MAX_SWEEP_COUNT = 300
CONTACT_MARGIN_NM = 0.06
MAX_CONTACT_SEARCH_COUNT = 3


def get_tolerances(is_bonded: Array) -> Array:
    """For pairs that are either bonded or span a bond angle."""
    return np.where(is_bonded, BOND_TOLERANCE_NM, ANGLE_TOLERANCE_NM)


@jit_compile
def project_onto_distances(positions: Array, pairs: Array, target_distances: Array, tolerances: Array) -> None:
    """Move atoms in place until each pair is within its tolerance of its target."""
    for frame in range(len(positions)):
        targets = _complete_targets(positions[frame], pairs, target_distances[frame])
        _run_sweeps(positions[frame], pairs, targets, tolerances, len(pairs))


@jit_compile
def project_without_overlaps(
    positions: Array, pairs: Array, target_distances: Array, tolerances: Array, excluded_volume: ExcludedVolume
) -> None:
    """`project_onto_distances`, subject also to the lower bounds of `excluded_volume`."""
    for frame in range(len(positions)):
        frame_positions = positions[frame]
        targets = _complete_targets(frame_positions, pairs, target_distances[frame])
        # An atom that moves farther than the margin can form new contacts, so the search is repeated.
        for _ in range(MAX_CONTACT_SEARCH_COUNT):
            previous_positions = frame_positions.copy()
            contact_pairs, lower_bounds = find_contacts(frame_positions, excluded_volume, CONTACT_MARGIN_NM)
            all_pairs = np.concatenate((pairs, contact_pairs))
            all_targets = np.concatenate((targets, lower_bounds))
            _run_sweeps(frame_positions, all_pairs, all_targets, tolerances, len(pairs))
            if np.abs(frame_positions - previous_positions).max() < CONTACT_MARGIN_NM:
                break


@jit_compile
def _complete_targets(frame_positions: Array, pairs: Array, leading_targets: Array) -> Array:
    targets = np.empty(len(pairs))
    for pair in range(len(pairs)):
        if pair < len(leading_targets):
            targets[pair] = leading_targets[pair]
        else:
            targets[pair] = compute_pair_distance(frame_positions, pairs[pair, 0], pairs[pair, 1])
    return targets


@jit_compile
def _run_sweeps(frame_positions: Array, pairs: Array, targets: Array, tolerances: Array, equality_count: int) -> None:
    """The first `equality_count` of `targets` are equality constraints, and the rest are lower bounds."""
    last_moved_sweeps = np.full(len(frame_positions), -1)
    for sweep in range(MAX_SWEEP_COUNT):
        is_converged = True
        for pair in range(len(pairs)):
            first, second = pairs[pair, 0], pairs[pair, 1]
            if max(last_moved_sweeps[first], last_moved_sweeps[second]) < sweep - 1:
                continue
            distance = compute_pair_distance(frame_positions, first, second) + DISTANCE_EPSILON_NM
            error = distance - targets[pair]
            is_violated = abs(error) > tolerances[pair] if pair < equality_count else error < -OVERLAP_TOLERANCE_NM
            if is_violated:
                is_converged = False
                last_moved_sweeps[first] = last_moved_sweeps[second] = sweep
                for axis in range(3):
                    shift = 0.5 * error / distance * (frame_positions[first, axis] - frame_positions[second, axis])
                    frame_positions[first, axis] -= shift
                    frame_positions[second, axis] += shift
        if is_converged:
            break
