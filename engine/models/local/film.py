"""A continuous film along a path, by interpolation between keyframes.

Frames that are adjacent in the latent space can differ in everything that it does not resolve. Decoding each point of
a path by itself would therefore jump between them.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from engine.core.types import Array
from engine.geometry.distances import compute_distances
from engine.geometry.restraints import GeometryRestraints
from engine.geometry.superposition import superpose_positions
from engine.models.local.protocol import Interpolation, LocalModels, Neighborhoods

MIN_POINTS_PER_KEYFRAME = 14
MAX_KEYFRAME_COUNT = 100
# The cost of one nat in −ln p(k | z), in units of the squared distance between signatures.
GATING_COST = 0.5
MIN_WEIGHT = 1e-300
# With 0, the speed would be constant. A larger weight keeps each structure nearer to its own point.
UNIFORM_TIMING_WEIGHT = 0.5
EPSILON = 1e-12
MAX_REPAIR_RMSD_NM = 0.06
SOFT_CORE_DISTANCE_NM = 0.14
MIN_REPAIRED_OVERLAP = 0.24
MIN_REPAIRED_DISTANCE_ERROR_NM = 0.01


def select_keyframe_indices(scaled_points: Array, is_supported: Array) -> Array:
    """Both ends, and about one point for each unit of length, except where there are no frames."""
    last_index = len(scaled_points) - 1
    length = np.linalg.norm(np.diff(scaled_points, axis=0), axis=1).sum()
    segment_count = max(min(round(length), last_index // MIN_POINTS_PER_KEYFRAME, MAX_KEYFRAME_COUNT), 1)
    inner_indices = np.linspace(0, last_index, segment_count + 1).round().astype(int)[1:-1]
    return np.r_[0, inner_indices[is_supported[inner_indices]], last_index]


def select_similar_sequence(neighborhoods: Neighborhoods, signatures: Array) -> Array:
    """One neighbor of each keyframe, by the Viterbi algorithm. The first and the last keep their anchors."""
    anchors, indices, weights = neighborhoods
    costs = -GATING_COST * np.log(np.maximum(weights, MIN_WEIGHT))
    for end in (0, -1):
        costs[end] = np.where(indices[end] == anchors[end], 0, np.inf)
    predecessors = []
    for previous, current in pairwise(range(len(indices))):
        totals = costs[previous] + cdist(signatures[indices[current]], signatures[indices[previous]], "sqeuclidean")
        predecessors.append(totals.argmin(axis=1))
        costs[current] += totals.min(axis=1)
    ranks = [int(costs[-1].argmin())]
    for best_predecessors in reversed(predecessors):
        ranks.append(best_predecessors[ranks[-1]])
    return indices[np.arange(len(indices)), ranks[::-1]]


def build_film(keyframes: Array, keyframe_indices: Array, models: LocalModels, restraints: GeometryRestraints) -> Array:
    """One structure for each point up to the last of `keyframe_indices`, at a nearly constant speed in RMSD."""
    keyframes = superpose_positions(keyframes, keyframes[0]).astype(np.float32)
    times = np.interp(np.arange(keyframe_indices[-1] + 1), keyframe_indices, np.arange(len(keyframes)))
    positions = models.interpolate_positions(keyframes, Interpolation.from_times(times))
    steps = np.array(
        [_compute_rmsds(superpose_positions(last[None], first), first) for first, last in pairwise(positions)]
    )
    lengths = np.r_[0, np.cumsum(steps + UNIFORM_TIMING_WEIGHT * steps.mean() + EPSILON)]
    interpolation = Interpolation.from_times(np.interp(np.linspace(0, lengths[-1], len(times)), lengths, times))
    positions = models.interpolate_positions(keyframes, interpolation)
    return _repair_positions(positions, keyframes, interpolation, restraints) if models.is_costly else positions


def _repair_positions(
    positions: Array, keyframes: Array, interpolation: Interpolation, restraints: GeometryRestraints
) -> Array:
    """Project those structures that are distorted, or have a deeper overlap than any keyframe."""
    positions = positions.astype(np.float32)
    targets = interpolation.blend_linearly(compute_distances(keyframes, restraints.pairs)).astype(np.float32)
    errors = np.abs(compute_distances(positions, restraints.pairs) - targets).max(axis=1, initial=0)
    max_overlap = max(restraints.compute_max_overlaps(keyframes).max(), MIN_REPAIRED_OVERLAP)
    has_overlap = restraints.compute_max_overlaps(positions) > max_overlap
    is_repaired = has_overlap | (errors > MIN_REPAIRED_DISTANCE_ERROR_NM)
    is_repaired[[0, -1]] = False
    unrepaired, targets = positions[is_repaired], targets[is_repaired]
    repaired = restraints.project_onto_constraints(unrepaired, targets)
    # Where two parts are threaded, removing the overlap would be a jump. They pass through each other instead.
    is_threaded = _compute_rmsds(repaired, unrepaired) > MAX_REPAIR_RMSD_NM
    soft_restraints = replace(restraints, min_distances=restraints.min_distances.clip(max=SOFT_CORE_DISTANCE_NM))
    repaired[is_threaded] = soft_restraints.project_onto_constraints(unrepaired[is_threaded], targets[is_threaded])
    positions[is_repaired] = repaired
    return positions


def _compute_rmsds(positions: Array, other_positions: Array) -> Array:
    return np.sqrt(((positions - other_positions) ** 2).sum(axis=2).mean(axis=1))
