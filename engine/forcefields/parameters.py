"""The layout of a bead force field's parameter vector. Settings modules import this one, so it needs only NumPy."""

from typing import NamedTuple, Self

import numpy as np

from engine.core.types import Array

BASIS_SIZES = {"splines": 16, "sines": 40}
"""The number of pair coefficients, by the name of the basis."""
PAIR_COEFFICIENT_SLICE = slice(0, -2)
"""Selects the pair coefficients along any axis that spans the parameter vector."""


class ForceFieldParameters(NamedTuple):
    """The parts of the flat vector that Monte Carlo EM estimates, in their order."""

    pair_coefficients: Array
    """In kT."""
    three_body_strength: float
    """Relative to that of water."""
    map_precision: float
    """The precision of the Gaussian map from a bead to its molecule's center, relative to its initial value."""

    @classmethod
    def from_vector(cls, vector: Array) -> Self:
        pair_coefficients = vector[PAIR_COEFFICIENT_SLICE]
        three_body_strength, map_precision = vector[len(pair_coefficients) :].tolist()
        return cls(pair_coefficients, three_body_strength, map_precision)

    def to_vector(self) -> Array:
        return np.concatenate([self.pair_coefficients, [self.three_body_strength, self.map_precision]], dtype=float)
