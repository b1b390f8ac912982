"""The fitted map between a molecule's coordinates and its standardized features."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from engine.core.types import Array
from engine.features.quantile_transform import map_from_normal_scores, map_to_normal_scores

ZMATRIX_ONLY_COORDINATES = "tree"
RADIUS_FEATURE = 0
"""The index of a chain's radius of gyration among its features."""
BRANCH_CUT_CANDIDATE_COUNT = 72
VON_MISES_CONCENTRATION = 12


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureTransform:
    """The fitted parameters that, with a topology, define the features."""

    coordinates: str
    """One of "internal", "cartesian" and `ZMATRIX_ONLY_COORDINATES`."""
    reference_positions: Array
    """The mean structure, of shape (atoms, 3)."""
    rotor_phases: Array
    branch_cuts: Array
    """Each dihedral is unwrapped into [cut, cut + 2π)."""
    center: Array
    """For every coordinate. Those outside `columns` are fixed at this value."""
    columns: Array
    """For each feature, the index of its coordinate. Conformational coordinates come first."""
    std: Array
    """For each feature."""
    quantile_transform: Array = field(default_factory=partial(np.empty, (0, 0)))
    """The quantiles of a chain's leading features: its radius and conformational dihedrals. Otherwise empty."""
    is_repaired: bool = False
    """Whether generated structures are corrected to satisfy the geometry restraints."""

    def standardize_values(self, values: Array) -> Array:
        """Map coordinates, with unwrapped dihedrals, to features."""
        features = (values - self.center)[:, self.columns] / self.std
        if len(self.quantile_transform):
            leading = slice(len(self.quantile_transform))
            features[:, leading] = map_to_normal_scores(features[:, leading], self.quantile_transform)
        return features

    def restore_values(self, features: Array) -> Array:
        """The inverse of `standardize_values`, in the dtype of `features`."""
        dtype = features.dtype
        # The layout is (coordinates, frames), so that the indexed assignments write contiguous rows.
        deviations = np.zeros((len(self.center), len(features)), dtype=dtype)
        deviations[self.columns] = features.T * self.std.astype(dtype)[:, None]
        if len(self.quantile_transform):
            leading = slice(len(self.quantile_transform))
            standardized = map_from_normal_scores(features[:, leading], self.quantile_transform)
            deviations[self.columns[leading]] = (standardized * self.std[leading]).T
        return np.add(deviations.T, self.center.astype(dtype), order="C")

    def restore_radii(self, features: Array) -> Array:
        """A chain's radius of gyration according to its feature, which may differ from what its dihedrals imply."""
        scores = features[:, [RADIUS_FEATURE]]
        standardized = map_from_normal_scores(scores, self.quantile_transform[[RADIUS_FEATURE]]).ravel()
        return standardized * self.std[RADIUS_FEATURE] + self.center[self.columns[RADIUS_FEATURE]]


def find_branch_cuts(dihedrals: Array) -> Array:
    """For each column, the minimum of its von Mises kernel density estimate."""
    bin_count = BRANCH_CUT_CANDIDATE_COUNT
    column_count = dihedrals.shape[1]
    candidates = np.linspace(-np.pi, np.pi, bin_count, endpoint=False)
    bin_indices = np.rint((dihedrals + np.pi) / (2 * np.pi) * bin_count).astype(int) % bin_count
    counts = np.zeros((column_count, bin_count))
    np.add.at(counts, (np.arange(column_count), bin_indices), 1)
    kernel = np.exp(VON_MISES_CONCENTRATION * np.cos(candidates[:, None] - candidates))
    return candidates[(counts @ kernel).argmin(axis=1)]


def unwrap_dihedrals(values: Array, is_periodic: Array, branch_cuts: Array) -> Array:
    """A copy of `values` with each periodic column shifted into [cut, cut + 2π)."""
    values = values.copy()
    values[:, is_periodic] = (values[:, is_periodic] - branch_cuts) % (2 * np.pi) + branch_cuts
    return values
