"""The axes of a predicted curve, and their bins."""

from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError, require_between
from engine.core.quantities import Quantity
from engine.core.types import Array, Bins

MAX_BIN_COUNT = 1_000
MAX_TOTAL_BIN_COUNT = 360**2


@dataclass(frozen=True, eq=False)
class Axis:
    quantity: Quantity
    positions: Array


def validate_bins(bins: Bins, axis_count: int = 1) -> Bins:
    """Return the bins as built-in numbers. The same bins apply to each of `axis_count` axes."""
    low, high, count = bins
    if not (np.isfinite([low, high]).all() and low < high):
        raise InputError(f"`bins` must run from a lower to a higher finite edge, not from {low} to {high}.")
    if not float(count).is_integer():
        raise InputError(f"The number of bins must be an integer, not {count}.")
    require_between("The number of bins", count, 1, MAX_BIN_COUNT)
    if count**axis_count > MAX_TOTAL_BIN_COUNT:
        raise InputError(
            f"{count:,} bins on each of {axis_count} axes make {count**axis_count:,} in all; "
            f"the limit is {MAX_TOTAL_BIN_COUNT:,}."
        )
    return float(low), float(high), int(count)


def compute_bin_centers(bins: Bins) -> Array:
    low, high, count = bins
    return low + (np.arange(count) + 0.5) * (high - low) / count
