"""Two-dimensional toy potentials, in units of kT at a temperature of 1. Points have shape (points, 2)."""

from typing import TYPE_CHECKING

import numpy as np

from engine.core.types import Array
from engine.inference.mixture import GaussianMixture

if TYPE_CHECKING:
    from torch import Tensor

TWO_GAUSSIANS = GaussianMixture(
    weights=np.array([0.5, 0.5]),
    means=np.array([[-0.5, 0.5], [0.5, -0.5]]),
    covariances=np.array([np.diag([1e-3, 5e-4]), np.diag([3e-3, 1e-3])]),
)
HARMONIC_BOUND_STD_COUNT = 4.5


def compute_double_well_energy[Values: (Array, Tensor)](points: Values, barrier: float, tilt: float) -> Values:
    """Quartic in x and harmonic in y. At `tilt=0`, `barrier` is the height of the saddle above both minima."""
    return points[:, 0] ** 4 / 4 - barrier**0.5 * points[:, 0] ** 2 + tilt * points[:, 0] + points[:, 1] ** 2 / 2


def compute_double_well_bounds(barrier: float, tilt: float, temperature: float) -> Array:
    """The lower and upper bounds of x and y, of shape (2, 2): both minima, with a margin for thermal fluctuations."""
    well_offset = max((4 * barrier) ** 0.25, abs(tilt) ** (1 / 3))
    max_x = well_offset + 2 * temperature**0.25
    max_y = HARMONIC_BOUND_STD_COUNT * np.sqrt(temperature)
    return np.outer([max_x, max_y], [-1, 1])


def compute_two_gaussians_energy(points: Array) -> Array:
    return -TWO_GAUSSIANS.compute_log_density(points)
