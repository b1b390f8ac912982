"""The forward model f(x, θ): a transport property of a Lennard-Jones gas, or a user's function."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import NamedTuple, Self

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.measurements import MeasurementTable
from engine.models.calibration.settings import CalibrationSettings, ForwardFunction
from engine.simulation import gas

PROPERTY_FUNCTIONS: dict[str, ForwardFunction] = {
    "viscosity": gas.compute_viscosity,
    "diffusion": gas.compute_self_diffusion,
}
LENNARD_JONES_INITIAL_VALUES = {"epsilon": 150.0, "sigma": 0.35}
LENNARD_JONES_UNITS = {"epsilon": "K", "sigma": "nm"}
RELATIVE_STEP_SIZE = 1e-6


class Linearization(NamedTuple):
    predictions: Array
    """Shape (particles, rows)."""
    jacobians: Array
    """Shape (particles, rows, parameters)."""


@dataclass(frozen=True, eq=False)
class ForwardModel:
    function: ForwardFunction
    parameter_names: tuple[str, ...]
    condition_names: tuple[str, ...]
    step_sizes: Array
    """For forward differences, one per parameter."""

    @classmethod
    def from_table(
        cls, table: MeasurementTable, function: ForwardFunction, *, parameter_names: tuple[str, ...], magnitudes: Array
    ) -> Self:
        """The typical `magnitudes` of the parameters determine the step sizes."""
        condition_names = tuple(quantity.name for quantity in table.condition_quantities)
        return cls(function, parameter_names, condition_names, step_sizes=RELATIVE_STEP_SIZE * magnitudes)

    def compute_predictions(self, parameters: Array, conditions: Array) -> Array:
        """From (particles, parameters) and (rows, conditions) to (particles, rows). NaN where f is undefined."""
        parameter_arguments = dict(zip(self.parameter_names, parameters.T[:, :, None], strict=True))
        condition_arguments = dict(zip(self.condition_names, conditions.T, strict=True))
        with np.errstate(all="ignore"):
            predictions = np.asarray(self.function(**parameter_arguments, **condition_arguments), float)
        expected_shape = (len(parameters), len(conditions))
        if predictions.shape not in {expected_shape, (len(parameters), 1)}:
            raise InputError(
                f"`forward` must return an array of shape (particles, rows) = {expected_shape}, "
                f"not {predictions.shape}."
            )
        return np.broadcast_to(predictions, expected_shape)

    def compute_linearization(self, parameters: Array, conditions: Array) -> Linearization:
        """By forward differences, in a single call of the function."""
        particle_count, parameter_count = parameters.shape
        offsets = np.vstack([np.zeros(parameter_count), np.diag(self.step_sizes)])
        points = (parameters + offsets[:, None]).reshape(-1, parameter_count)
        values = self.compute_predictions(points, conditions).reshape(len(offsets), particle_count, -1)
        predictions = values[0]
        return Linearization(predictions, np.moveaxis(values[1:] - predictions, 0, -1) / self.step_sizes)


def select_forward_function(settings: CalibrationSettings, user_function: ForwardFunction | None) -> ForwardFunction:
    """The function of `settings.property` if there is one, and otherwise the user's."""
    if settings.property is not None:
        return partial(PROPERTY_FUNCTIONS[settings.property], molar_mass=settings.molar_mass)
    if user_function is None:
        raise InputError(
            "A run file does not hold its forward model, so it can predict only on its default grid, without `bins`."
        )
    return user_function


def list_condition_names(function: ForwardFunction, parameter_names: Sequence[str]) -> list[str]:
    """The required arguments of `function` that are not parameters. Each names a column of the table."""
    arguments = signature(function).parameters
    for name in parameter_names:
        if name not in arguments:
            raise InputError(f"The forward model has no argument {name!r}, which `parameters` names.")
    return [
        name
        for name, argument in arguments.items()
        if name not in parameter_names and argument.default is argument.empty
    ]
