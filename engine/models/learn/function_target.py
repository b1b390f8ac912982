"""The Boltzmann density of an energy function in PyTorch."""

import numpy as np
import torch

from engine.core.errors import InputError
from engine.core.types import Array
from engine.models.learn.settings import EnergyFunction
from engine.networks.torch_runtime import convert_to_tensor, limit_torch_threads

PROBE_POINT_COUNT = 4_000
WALL_FORCE_CONSTANT = 200.0


class FunctionTarget:
    """Implements `TargetDensity`, and validates every result of the user's function.

    `bounds` has a row of (low, high) for each coordinate.
    """

    def __init__(self, energy_function: EnergyFunction, bounds: Array) -> None:
        self._energy_function = energy_function
        self.bounds = bounds
        self.periods: Array = np.zeros(len(bounds))
        self._center = convert_to_tensor(bounds.mean(axis=1))
        self._half_widths = convert_to_tensor(np.ptp(bounds, axis=1) / 2)

    def compute_energies(self, features: torch.Tensor) -> torch.Tensor:
        points = features.to(torch.get_default_dtype())
        point_count = len(points)
        energies = self._energy_function(points)
        if not isinstance(energies, torch.Tensor) or energies.shape not in {(point_count,), (point_count, 1)}:
            actual = tuple(energies.shape) if isinstance(energies, torch.Tensor) else type(energies).__name__
            raise InputError(
                f"For points of shape {tuple(points.shape)}, the energy must be a tensor of shape ({point_count},), "
                f"not {actual}."
            )
        _require_finite("energy", energies.reshape(-1, 1), points)
        if points.requires_grad:
            if not energies.requires_grad:
                raise InputError("The energy has no gradient. Write it with differentiable PyTorch operations only.")
            points.register_hook(lambda gradient: _require_finite("gradient of the energy", gradient, points))
        return energies.reshape(-1).double()

    def compute_log_measure(self, features: torch.Tensor, *, is_annealing: bool) -> torch.Tensor:
        """During annealing, harmonic walls confine the generator to the bounds."""
        if not is_annealing:
            return features.new_zeros(len(features))
        violations = ((features - self._center).abs() / self._half_widths - 1).relu()
        return -WALL_FORCE_CONSTANT * violations.square().sum(dim=1)

    def compute_encoder_inputs(self, features: torch.Tensor) -> torch.Tensor:
        """The bounds map to ±2."""
        return (features - self._center) / (self._half_widths / 2)

    def compute_array_energies(self, points: Array) -> Array:
        """`compute_energies` for NumPy arrays."""
        with limit_torch_threads(), torch.no_grad():
            return self.compute_energies(torch.tensor(points)).numpy()

    def sample_probe_points(self, rng: np.random.Generator) -> Array:
        """Uniform within the bounds."""
        lows, highs = self.bounds.T
        return rng.uniform(lows, highs, (PROBE_POINT_COUNT, len(self.bounds)))


def _require_finite(subject: str, values: torch.Tensor, points: torch.Tensor) -> None:
    is_invalid = (~values.isfinite()).any(dim=1)
    if is_invalid.any():
        location = ", ".join(f"{coordinate:.4g}" for coordinate in points[is_invalid][0].tolist())
        raise InputError(
            f"The {subject} is not finite at ({location}). It must be finite everywhere; "
            "use a steep wall for a boundary."
        )
