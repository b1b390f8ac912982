"""Quantities that are derived from a density on a grid."""

from typing import TYPE_CHECKING

import numpy as np

from engine.core.types import Array

if TYPE_CHECKING:
    from engine.uncertainty.bands import Band

MIN_RELATIVE_DENSITY = 1e-30
MIN_PEAK_DENSITY = 1e-300


def convert_to_free_energy(density: Array) -> Array:
    """−ln(density / its maximum), in kT. An empty cell gets a large finite value."""
    return -np.log(np.maximum(density / max(density.max(), MIN_PEAK_DENSITY), MIN_RELATIVE_DENSITY))


def compute_band_width_percent(band: Band) -> Array:
    """The width of the band at each position, as a percentage of the largest estimate."""
    return 100 * (band.upper - band.lower) / band.estimate.max()
