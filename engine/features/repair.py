"""Building positions from a model's features such that they satisfy the geometry restraints."""

from collections.abc import Callable

import numpy as np

from engine.core.types import Array
from engine.features.featurizer import Featurizer
from engine.features.transform import RADIUS_FEATURE
from engine.geometry.distances import compute_gyration_radii

MAX_ATTEMPT_COUNT = 24
# Beyond these limits a sample is rejected, since relaxing it would distort the distribution of its dihedrals.
MAX_RELAXABLE_OVERLAP = 0.45
MAX_RELAXABLE_RADIUS_ERROR_IN_STD = 0.6
# Projection distorts bond angles, so a chain is projected only if relaxation leaves a larger overlap than this.
MAX_RESIDUAL_OVERLAP = 0.2

type FeatureSampler = Callable[[Array], Array]
"""Maps sample indices to their features, with new decoder noise on every call."""


def build_mean_positions(featurizer: Featurizer, features: Array) -> Array:
    """The deterministic structure for noise-free `features`."""
    return _build_repaired_positions(featurizer, features, target_radii=None, rng=None)


def sample_repaired_positions(
    featurizer: Featurizer, sample_features: FeatureSampler, sample_count: int, rng: np.random.Generator
) -> Array:
    """Draw features and build their positions.

    Dihedral errors accumulate along a chain. Its noise is therefore redrawn until it has no severe overlap, and its
    radius of gyration is near the radius feature of the first draw. If no attempt succeeds, the best one is used.
    """
    features = sample_features(np.arange(sample_count))
    if not (featurizer.transform.is_repaired and featurizer.is_chain):
        return _build_repaired_positions(featurizer, features, target_radii=None, rng=rng)
    target_radii = featurizer.transform.restore_radii(features)
    radius_tolerance = MAX_RELAXABLE_RADIUS_ERROR_IN_STD * featurizer.transform.std[RADIUS_FEATURE]
    # A violation is relative to its limit, so at most 1 is acceptable.
    best_violations = np.full(sample_count, np.inf)
    pending: Array = np.arange(sample_count)
    proposals = features.copy()
    for _ in range(MAX_ATTEMPT_COUNT):
        positions = featurizer.build_positions(proposals)
        violations = np.abs(compute_gyration_radii(positions) - target_radii[pending]) / radius_tolerance
        is_candidate = violations < best_violations[pending]
        overlaps = featurizer.restraints.compute_max_overlaps(positions[is_candidate])
        # Squared, so that among rejected proposals a severe overlap ranks below a wrong radius.
        violations[is_candidate] = np.maximum(violations[is_candidate], (overlaps / MAX_RELAXABLE_OVERLAP) ** 2)
        is_improved = violations < best_violations[pending]
        features[pending[is_improved]] = proposals[is_improved]
        best_violations[pending[is_improved]] = violations[is_improved]
        pending = pending[best_violations[pending] > 1]
        if not len(pending):
            break
        proposals = sample_features(pending)
    return _build_repaired_positions(featurizer, features, target_radii=target_radii, rng=rng)


def _build_repaired_positions(
    featurizer: Featurizer, features: Array, *, target_radii: Array | None, rng: np.random.Generator | None
) -> Array:
    if not featurizer.transform.is_repaired:
        return featurizer.build_positions(features)
    restraints = featurizer.restraints
    if featurizer.is_chain:
        positions = featurizer.build_relaxed_positions(features, target_radii)
        has_overlap = restraints.compute_max_overlaps(positions) > MAX_RESIDUAL_OVERLAP
        positions[has_overlap] = restraints.project_onto_constraints(positions[has_overlap])
        return positions
    positions = featurizer.build_positions(features)
    return restraints.project_onto_constraints(positions, restraints.sample_distances(len(features), rng))
