"""Replacing a frame's fragments by those of other frames in the same wells, as Numba kernels."""

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array
from engine.models.local.fragments import Fragments
from engine.models.local.wells import WellTable, find_bin, wrap_angle

MAX_CANDIDATE_COUNT = 192
# Both their sum and the sum of their squares are 1, so a combination has the mean and the covariance of its donors.
DONOR_COEFFICIENTS = (0.8, 0.1 + 0.17**0.5, 0.1 - 0.17**0.5)
DONOR_COUNT = len(DONOR_COEFFICIENTS)


@jit_compile
def recombine_fragments(
    anchors: Array,
    frame_values: Array,
    is_periodic: Array,
    fragments: Fragments,
    candidates: Array,
    candidate_keys: Array,
    rng: np.random.Generator,
) -> Array:
    """One Gibbs sweep over the fragments of each anchor frame, which leaves each fragment's distribution invariant.

    A box of the keys' windows is placed at random around the current keys, and the donors are the first frames of
    `candidates` within it. `candidates` is a weighted sample of frames in random order, and `candidate_keys` holds
    their keys, as (keys, candidates).
    """
    samples = frame_values[anchors]
    candidate_count = len(candidates)
    box_centers = np.empty(len(fragments.key_columns))
    donors = np.empty(DONOR_COUNT, np.int64)
    for sample in range(len(anchors)):
        values = samples[sample]
        for fragment in range(len(fragments.rotatable_columns)):
            first_key, last_key = fragments.key_starts[fragment], fragments.key_starts[fragment + 1]
            for key in range(first_key, last_key):
                box_centers[key] = values[fragments.key_columns[key]] + fragments.key_windows[key] * (
                    2 * rng.random() - 1
                )
            donor_count = 0
            candidate = int(rng.random() * candidate_count)
            for _ in range(min(MAX_CANDIDATE_COUNT, candidate_count)):
                candidate = candidate + 1 if candidate + 1 < candidate_count else 0
                is_inside = True
                for key in range(first_key, last_key):
                    offset = wrap_angle(candidate_keys[key, candidate] - box_centers[key])
                    is_inside &= abs(offset) < fragments.key_windows[key]
                if is_inside:
                    donors[donor_count] = candidates[candidate]
                    donor_count += 1
                    if donor_count == DONOR_COUNT:
                        break
            if donor_count:
                _combine_donors(values, frame_values, is_periodic, fragments, fragment, donors, donor_count)
    return samples


@jit_compile
def add_dihedral_noise(samples: Array, columns: Array, table: WellTable, rng: np.random.Generator) -> None:
    """One Langevin step for each of `columns`, in place."""
    for sample in range(len(samples)):
        for dihedral in range(len(columns)):
            bin_index = find_bin(samples[sample, columns[dihedral]])
            noise = table.bandwidths[dihedral, bin_index] * rng.standard_normal()
            samples[sample, columns[dihedral]] += table.drifts[dihedral, bin_index] + noise


@jit_compile
def average_fragments(
    anchors: Array, neighbors: Array, weights: Array, frame_values: Array, is_periodic: Array, fragments: Fragments
) -> Array:
    """Each fragment's weighted mean over those of an anchor's `neighbors` that are in the anchor's wells."""
    means = frame_values[anchors]
    for index in range(len(anchors)):
        anchor_values = frame_values[anchors[index]]
        for fragment in range(len(fragments.rotatable_columns)):
            columns = fragments.columns[fragments.column_starts[fragment] : fragments.column_starts[fragment + 1]]
            offset_sums = np.zeros(len(columns))
            weight_sum = 0.0
            for neighbor in range(neighbors.shape[1]):
                values = frame_values[neighbors[index, neighbor]]
                weight = weights[index, neighbor]
                for key in range(fragments.key_starts[fragment], fragments.key_starts[fragment + 1]):
                    column = fragments.key_columns[key]
                    offset = wrap_angle(values[column] - anchor_values[column]) / fragments.key_windows[key]
                    weight *= np.exp(-(offset**4))
                weight_sum += weight
                for position, column in enumerate(columns):
                    offset_sums[position] += weight * _subtract_values(values, anchor_values, is_periodic, column)
            for position, column in enumerate(columns):
                means[index, column] += offset_sums[position] / weight_sum
    return means


@jit_inline
def _combine_donors(
    values: Array,
    frame_values: Array,
    is_periodic: Array,
    fragments: Fragments,
    fragment: int,
    donors: Array,
    donor_count: int,
) -> None:
    """The rotatable dihedral is that of the first donor, since its well may be far from Gaussian."""
    first_values = frame_values[donors[0]]
    rotatable_column = fragments.rotatable_columns[fragment]
    for index in range(fragments.column_starts[fragment], fragments.column_starts[fragment + 1]):
        column = fragments.columns[index]
        values[column] = first_values[column]
        if donor_count == DONOR_COUNT and column != rotatable_column:
            for donor in range(1, DONOR_COUNT):
                offset = _subtract_values(frame_values[donors[donor]], first_values, is_periodic, column)
                values[column] += DONOR_COEFFICIENTS[donor] * offset


@jit_inline
def _subtract_values(values: Array, other_values: Array, is_periodic: Array, column: int) -> float:
    difference = values[column] - other_values[column]
    return wrap_angle(difference) if is_periodic[column] else difference
