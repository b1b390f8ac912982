"""Batches of Gaussian distributions."""

from typing import NamedTuple

from engine.core.types import Array


class DiagonalGaussians(NamedTuple):
    """One Gaussian with a diagonal covariance per row. Both arrays are (points, dimensions)."""

    means: Array
    variances: Array
