"""A few linear variables that describe a molecule as a whole."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from engine.core.parallel import map_frame_chunks
from engine.core.types import Array
from engine.features.descriptors import select_anchor_atoms
from engine.features.featurizer import Featurizer
from engine.geometry.distances import compute_distances
from engine.inference.principal_axes import compute_principal_axes

# Added before taking the logarithm, so that the closest contacts, such as those of one side chain, do not dominate.
DISTANCE_OFFSET_NM = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class PrincipalComponents:
    """Of the features or, for a chain, of the logarithms of its distances. The training frames span [0, 1].

    Among a chain's features, one side chain's rotamers can have more variance than any collective motion.
    """

    pairs: Array | None
    """The atoms of each distance."""
    axes: Array
    offsets: Array

    @classmethod
    def fit(cls, featurizer: Featurizer, positions: Array, features: Array, count: int) -> Self:
        """`features` are those of `positions`."""
        pairs = None
        if featurizer.is_chain:
            anchors = select_anchor_atoms(featurizer.topology, featurizer.transform.reference_positions)
            pairs = anchors[np.transpose(np.triu_indices(len(anchors), 1))]
        values = features if pairs is None else _compute_log_distances(positions, pairs)
        compute_axes = featurizer.compute_principal_axes if pairs is None else compute_principal_axes
        axes = compute_axes(values - values.mean(axis=0), count)
        scores = values @ axes
        ranges = np.ptp(scores, axis=0)
        return cls(pairs=pairs, axes=axes / ranges, offsets=scores.min(axis=0) / ranges)

    def compute_scores(self, featurizer: Featurizer, positions: Array) -> Array:
        pairs = self.pairs
        values = featurizer.compute_features(positions) if pairs is None else _compute_log_distances(positions, pairs)
        return values @ self.axes - self.offsets


def _compute_log_distances(positions: Array, pairs: Array) -> Array:
    distances = map_frame_chunks(partial(compute_distances, pairs=pairs), positions)
    return np.log(distances + DISTANCE_OFFSET_NM, dtype=float)
