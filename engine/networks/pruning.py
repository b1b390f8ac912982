"""Pruning of network weights by automatic relevance determination (ARD)."""

from typing import TYPE_CHECKING

from engine.core.types import Array
from engine.inference.ard import GAMMA_RATE, GAMMA_SHAPE

if TYPE_CHECKING:
    from torch import Tensor

PRUNING_PRECISION = 1e4
"""A weight with a higher precision counts as pruned: its prior standard deviation is below 0.01."""


def compute_weight_precisions[Values: (Array, Tensor)](weights: Values) -> Values:
    """The posterior mean of each weight's precision τ, under the Gamma hyperprior."""
    return (2 * GAMMA_SHAPE + 1) / (2 * GAMMA_RATE + weights * weights)
