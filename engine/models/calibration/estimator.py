"""The estimator of hierarchical Bayesian calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self, cast

import numpy as np

from engine.core.errors import InputError, require_between
from engine.core.fields import declare_transient
from engine.core.stopping import StopCode, StopReason, TrainingSteps
from engine.core.types import Array, Interval, Summary
from engine.data.measurements import MAX_MEASUREMENT_COUNT, MIN_MEASUREMENT_COUNT, MeasurementTable, load_table
from engine.data.tables.reader import TableSource
from engine.models.calibration.forward_model import (
    LENNARD_JONES_INITIAL_VALUES,
    ForwardModel,
    list_condition_names,
    select_forward_function,
)
from engine.models.calibration.least_squares import LeastSquaresFitter, PooledFit, compute_magnitudes
from engine.models.calibration.model import CalibrationModel
from engine.models.calibration.noise import is_noise_relative
from engine.models.calibration.predictor import CalibrationPredictor, compute_potential_range
from engine.models.calibration.priors import Prior, create_default_priors, is_scale_name, override_priors
from engine.models.calibration.problem import CalibrationProblem, Curve, get_abscissas
from engine.models.calibration.settings import CalibrationInputOptions, CalibrationSettings, ForwardFunction
from engine.models.calibration.snapshots import CalibrationSnapshot
from engine.models.calibration.summary import summarize_calibration
from engine.models.calibration.training import CandidateTrainer
from engine.models.estimator import Estimator, FitInput
from engine.simulation.gas import compute_lennard_jones_energy

POTENTIAL_CURVE_POINT_COUNT = 100


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CalibrationEstimator(Estimator[CalibrationSnapshot, CalibrationModel]):
    snapshot_type: ClassVar[type] = CalibrationSnapshot
    model_type: ClassVar[type] = CalibrationModel

    settings: CalibrationSettings
    dataset: MeasurementTable
    """Includes the groups that are left out."""
    parameter_names: tuple[str, ...]
    pooled_estimate: Array
    """With the next two fields, the `PooledFit` of the whole dataset."""
    parameter_scales: Array
    rms_residual: float
    priors: tuple[Prior, ...]
    baseline: Array
    """The `Curve` of `pooled_estimate`, stacked. It is stored because a user's forward model is not."""
    forward_function: ForwardFunction | None = declare_transient(None)

    @classmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        settings = CalibrationSettings.from_options(fit_input.options)
        options = CalibrationInputOptions.from_options(fit_input.options)
        initial_values_by_name = _resolve_initial_values(settings, options)
        parameter_names = tuple(initial_values_by_name)
        initial_values = np.array(list(initial_values_by_name.values()), dtype=float)
        function = select_forward_function(settings, options.forward)
        is_gas = settings.property is not None
        if isinstance(fit_input.data, MeasurementTable):
            dataset = fit_input.data
        else:
            measured = settings.property or options.measured
            condition_names = list_condition_names(function, parameter_names)
            dataset = load_table(
                cast(TableSource, fit_input.data), measured, condition_names, options, has_units=is_gas
            )

        # The priors derive from all groups, so that `leave_out` changes only the likelihood.
        forward_model = ForwardModel.from_table(
            dataset, function, parameter_names=parameter_names, magnitudes=compute_magnitudes(initial_values)
        )
        fitter = LeastSquaresFitter(forward_model, is_noise_relative(settings.noise, dataset))
        fit = fitter.fit_pooled(dataset, initial_values, is_gas=is_gas)
        estimator = cls(
            settings=settings,
            dataset=dataset,
            parameter_names=parameter_names,
            pooled_estimate=fit.estimate,
            parameter_scales=fit.parameter_scales,
            rms_residual=fit.rms_residual,
            priors=override_priors(create_default_priors(parameter_names, fit, is_positive=is_gas), settings.priors),
            baseline=np.empty(0),
            forward_function=options.forward,
        )
        row_count = estimator.problem.active_table.row_count
        require_between("The number of measurements", row_count, MIN_MEASUREMENT_COUNT, dataset.row_count)
        return replace(estimator, baseline=np.array(estimator.predict_curve(fit.estimate)))

    @cached_property
    def problem(self) -> CalibrationProblem:
        return CalibrationProblem(
            settings=self.settings, dataset=self.dataset, parameter_names=self.parameter_names, priors=self.priors
        )

    def create_forward_model(self) -> ForwardModel:
        """Raises `InputError` for a user's model in a run that was loaded from a file."""
        return ForwardModel.from_table(
            self.dataset,
            select_forward_function(self.settings, self.forward_function),
            parameter_names=self.parameter_names,
            magnitudes=np.maximum(np.abs(self.pooled_estimate), self.parameter_scales),
        )

    def iterate_snapshots(
        self, history: Sequence[CalibrationSnapshot], rng: np.random.Generator
    ) -> TrainingSteps[CalibrationSnapshot]:
        candidate_names = list(self.problem.candidates)
        for candidate_name, candidate_rng in zip(candidate_names, rng.spawn(len(candidate_names)), strict=True):
            trainer = CandidateTrainer(
                problem=self.problem,
                forward_model=self.create_forward_model(),
                pooled_fit=PooledFit(self.pooled_estimate, self.parameter_scales, self.rms_residual),
                candidate_name=candidate_name,
                rng=candidate_rng,
            )
            yield from trainer.iterate_snapshots()
        return StopReason(StopCode.COMPLETED, "every model reached its posterior")

    def create_model(self, history: Sequence[CalibrationSnapshot]) -> CalibrationModel:
        posteriors = {each.candidate_name: each.posterior for each in history if each.posterior is not None}
        return CalibrationModel(problem=self.problem, posteriors=posteriors)

    def create_predictor(self, history: Sequence[CalibrationSnapshot], stop_reason: StopReason) -> CalibrationPredictor:
        return CalibrationPredictor(
            model=self.create_model(history),
            pooled_estimate=self.pooled_estimate,
            create_forward_model=self.create_forward_model,
        )

    @property
    def observable_names(self) -> tuple[str, ...]:
        return tuple(self.problem.observable_candidates)

    def summarize(self, history: Sequence[CalibrationSnapshot], stop_reason: StopReason) -> Summary:
        return summarize_calibration(self.create_model(history))

    def describe_input(self) -> str:
        table = self.problem.active_table
        contents = f"{table.row_count:,} values of {table.measured_quantity.name}"
        if table.grouping_names:
            contents += f" in {len(table.split_by_group())} groups"
        return " · ".join([*table.file_names, contents, *table.notes])

    def get_dataset(self, history: Sequence[CalibrationSnapshot]) -> MeasurementTable:
        return self.dataset

    @property
    def input_file_names(self) -> tuple[str, ...]:
        return self.dataset.file_names

    def check_size(self) -> None:
        row_count = self.dataset.row_count
        require_between("The number of measurements", row_count, MIN_MEASUREMENT_COUNT, MAX_MEASUREMENT_COUNT)

    def predict_curve(self, parameters: Array) -> Curve:
        """The forward model at one θ, on the default condition grid."""
        conditions = self.problem.create_condition_grid()
        (values,) = self.create_forward_model().compute_predictions(parameters[None], conditions)
        return Curve(get_abscissas(conditions), values)

    def compute_residuals(self, abscissas: Array, values: Array) -> Array:
        """The deviations of `values` from the pooled least-squares curve; in percent if the noise is relative."""
        baseline = Curve(*self.baseline)
        expected_values = np.interp(abscissas, baseline.abscissas, baseline.values)
        if self.problem.is_noise_relative:
            return 100 * (values / expected_values - 1)
        return values - expected_values

    @property
    def potential_range(self) -> Interval:
        """For a gas, the default distances of the pair potential, in nm."""
        return compute_potential_range(self.pooled_estimate)

    def compute_potential_curve(self, parameters: Array) -> Curve:
        """For a gas, U/k in K at one θ = (ε/k, σ), over `potential_range`."""
        epsilon, sigma = parameters
        distances = np.linspace(*self.potential_range, POTENTIAL_CURVE_POINT_COUNT)
        return Curve(distances, compute_lennard_jones_energy(epsilon, sigma, distances))


def _resolve_initial_values(settings: CalibrationSettings, options: CalibrationInputOptions) -> Mapping[str, float]:
    is_gas = settings.property is not None
    initial_values = options.parameters
    if is_gas and initial_values is None:
        initial_values = LENNARD_JONES_INITIAL_VALUES
    if is_gas == (options.forward is not None) or not initial_values:
        raise InputError("Give either `property` and `molar_mass`, or `forward` and `parameters`.")
    if is_gas and list(initial_values) != list(LENNARD_JONES_INITIAL_VALUES):
        raise InputError(f"With `property`, `parameters` must name epsilon and then sigma, not {list(initial_values)}.")
    for name in initial_values:
        if is_scale_name(name):
            raise InputError(f"The name {name!r} in `parameters` is reserved for a hyperparameter. Rename it.")
    return initial_values
