"""What follows from the table and the settings alone: the rows in use, the candidate models and the prediction grid."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.core.errors import require_choice
from engine.core.types import Array, Bins
from engine.data.measurements import MIN_MEASUREMENT_COUNT, MeasurementTable
from engine.data.tables.cells import fold_text
from engine.models.calibration.noise import is_noise_relative
from engine.models.calibration.parameter_space import ParameterSpace
from engine.models.calibration.priors import NOISE_NAME, STD_SUFFIX, Prior
from engine.models.calibration.settings import CalibrationSettings
from engine.observables.axes import compute_bin_centers, validate_bins

POOLED = "pooled"
AVERAGED = "averaged"
HIERARCHICAL = "hierarchical"
POTENTIAL_OBSERVABLE = "potential"
GRID_POINT_COUNT = 60


class Candidate(NamedTuple):
    """One of the statistical models that a calibration compares."""

    space: ParameterSpace
    grouping_index: int | None = None
    """For a hierarchical model, its grouping of the table."""


class Curve(NamedTuple):
    abscissas: Array
    values: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibrationProblem:
    settings: CalibrationSettings
    dataset: MeasurementTable
    """Includes the groups that are left out."""
    parameter_names: tuple[str, ...]
    priors: tuple[Prior, ...]

    @property
    def is_gas(self) -> bool:
        """Whether the parameters are the Lennard-Jones ε and σ, which are positive."""
        return self.settings.property is not None

    @property
    def is_noise_relative(self) -> bool:
        return is_noise_relative(self.settings.noise, self.dataset)

    @cached_property
    def active_table(self) -> MeasurementTable:
        """The dataset without the groups of `leave_out`, which are those of its first grouping."""
        labels = self.dataset.group_labels[:, 0].tolist() if self.dataset.grouping_names else []
        folded_labels = [fold_text(label) for label in labels]
        for name in self.settings.leave_out:
            if fold_text(name) not in folded_labels:
                require_choice("group", name, sorted(set(labels)))
        if not labels:
            return self.dataset
        return self.dataset.take_rows(~np.isin(folded_labels, [fold_text(name) for name in self.settings.leave_out]))

    @cached_property
    def candidates(self) -> dict[str, Candidate]:
        """By name, in the order in which they are sampled."""
        candidates = {POOLED: Candidate(self._create_space(is_hierarchical=False))}
        state_count = len(np.unique(self.active_table.conditions, axis=0))
        if MIN_MEASUREMENT_COUNT <= state_count < self.active_table.row_count:
            candidates[AVERAGED] = candidates[POOLED]
        for grouping_index, grouping_name in enumerate(self.dataset.grouping_names):
            name = HIERARCHICAL if grouping_index == 0 else f"{HIERARCHICAL} by {grouping_name}"
            candidates[name] = Candidate(self._create_space(is_hierarchical=True), grouping_index)
        return candidates

    @property
    def primary_candidate_name(self) -> str:
        """The candidate that makes the robust prediction."""
        return HIERARCHICAL if self.dataset.grouping_names else POOLED

    @property
    def observable_candidates(self) -> dict[str, str]:
        """For each observable, the name of the candidate that predicts it."""
        measured_name = self.dataset.measured_quantity.name
        candidates = {measured_name: self.primary_candidate_name, f"{measured_name}-{POOLED}": POOLED}
        if self.is_gas:
            candidates[POTENTIAL_OBSERVABLE] = self.primary_candidate_name
        return candidates

    def create_condition_grid(self, bins: Bins | None = None) -> Array:
        """Shape (points, conditions). The first condition spans the data, or `bins`; the others are their medians."""
        conditions = self.dataset.conditions
        if not conditions.size:
            return np.empty((1, 0))
        if bins is None:
            measured_abscissas = get_abscissas(conditions)
            abscissas = np.linspace(measured_abscissas.min(), measured_abscissas.max(), GRID_POINT_COUNT)
        else:
            abscissas = compute_bin_centers(validate_bins(bins))
        medians = np.median(conditions[:, 1:], axis=0)
        return np.column_stack([abscissas, np.tile(medians, (len(abscissas), 1))])

    def get_measurement_curve(self) -> Curve:
        """The active rows, comparable with predictions on the grid: diffusion is scaled to the median pressure."""
        table = self.active_table
        if self.settings.property != "diffusion":
            return Curve(get_abscissas(table.conditions), table.values)
        temperatures, pressures = table.conditions.T
        _, all_pressures = self.dataset.conditions.T
        return Curve(temperatures, table.values * (pressures / np.median(all_pressures)))

    def _create_space(self, *, is_hierarchical: bool) -> ParameterSpace:
        priors = {prior.name: prior for prior in self.priors}
        return ParameterSpace(
            mean_priors=tuple(priors[name] for name in self.parameter_names),
            std_priors=tuple(priors[name + STD_SUFFIX] for name in self.parameter_names) if is_hierarchical else (),
            noise_prior=priors[NOISE_NAME],
        )


def get_abscissas(conditions: Array) -> Array:
    """The first condition of each row, against which curves are plotted. Zeros if there is no condition."""
    return conditions[:, 0] if conditions.size else np.zeros(len(conditions))
