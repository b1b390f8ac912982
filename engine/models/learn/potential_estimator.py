"""Learning the double well, or any energy function in PyTorch. PyTorch is imported only for training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.core.errors import InputError, require_between, require_choice
from engine.core.fields import declare_transient
from engine.core.settings import Options
from engine.core.stopping import StopReason, TrainingSteps, map_steps
from engine.core.types import Array, Summary
from engine.models.estimator import FitInput, RefitArguments
from engine.models.learn.coordinate_estimator import CoordinateEstimator
from engine.models.learn.coordinate_model import PotentialModel
from engine.models.learn.coordinate_predictor import CoordinatePredictor
from engine.models.learn.double_well_summary import summarize_wells
from engine.models.learn.energy_plane import compute_energy_plane
from engine.models.learn.settings import (
    DEFAULT_BARRIER,
    DEFAULT_TILT,
    MAX_POTENTIAL_DIMENSIONS,
    EnergyFunction,
    PotentialInputOptions,
    PotentialSettings,
)
from engine.models.learn.snapshots import GeneratorSnapshot
from engine.simulation.toy_potentials import compute_double_well_bounds, compute_double_well_energy

if TYPE_CHECKING:
    from engine.models.learn.function_target import FunctionTarget

DOUBLE_WELL_NAME = "double-well"
STEPS_PER_ROUND = 100
BATCH_SIZE = 256
FINAL_SAMPLE_COUNT = 50_000
MAX_COORDINATE_COUNT = 100
SETTINGS_FIXED_ON_RESUME = ("dimensions", "barrier", "tilt")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PotentialEstimator(CoordinateEstimator[GeneratorSnapshot, PotentialModel]):
    snapshot_type: ClassVar[type] = GeneratorSnapshot
    model_type: ClassVar[type] = PotentialModel
    is_resumable: ClassVar[bool] = True
    unsupported_exports: ClassVar[Mapping[str, str]] = {"plumed": "Its coordinates are not those of atoms."}

    settings: PotentialSettings
    energy_function: EnergyFunction | None = declare_transient(None)
    """The user's. It is None for the double well, and after loading or unpickling."""

    @classmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        data = fit_input.data
        options = fit_input.options
        if isinstance(data, cls):
            return data._prepare_resumption(options)
        if data is None:
            raise InputError("This run's energy function is not available here. Call `engine.learn` with it in Python.")
        if "energy" in options:
            raise InputError("`energy` applies only to a run that is resumed.")
        if callable(data):
            _reject_options(options, ("barrier", "tilt"), "applies only to the double well")
            bounds = _validate_bounds(PotentialInputOptions.from_options(options).bounds)
            default_dimensions = min(len(bounds), MAX_POTENTIAL_DIMENSIONS)
            return cls._from_settings(
                PotentialSettings.from_options({"dimensions": default_dimensions, **options}), bounds, data
            )
        require_choice("system", str(data), [DOUBLE_WELL_NAME])
        _reject_options(options, ("bounds",), "applies only to an energy function")
        settings = PotentialSettings.from_options({"barrier": DEFAULT_BARRIER, "tilt": DEFAULT_TILT, **options})
        assert settings.barrier is not None and settings.tilt is not None
        return cls._from_settings(
            settings, compute_double_well_bounds(settings.barrier, settings.tilt, settings.temperature)
        )

    @property
    def is_double_well(self) -> bool:
        return self.settings.barrier is not None

    def iterate_snapshots(
        self, history: Sequence[GeneratorSnapshot], rng: np.random.Generator
    ) -> TrainingSteps[GeneratorSnapshot]:
        from engine.models.learn.function_initialization import initialize_generator
        from engine.models.learn.tempering import TrainingSchedule, create_initial_snapshot, iterate_rounds

        target = _create_target(self.settings, self.bounds, self.energy_function)
        schedule = TrainingSchedule(
            final_kt=self.kt,
            round_count=self.settings.rounds,
            steps_per_round=STEPS_PER_ROUND,
            batch_size=BATCH_SIZE,
            final_sample_count=FINAL_SAMPLE_COUNT,
            seed=self.settings.seed,
        )
        snapshots = list(history)

        def add_baseline(snapshot: GeneratorSnapshot) -> GeneratorSnapshot:
            positions = self._advance_walkers(target.compute_array_energies, snapshots, snapshot.evaluation_count)
            snapshots.append(replace(snapshot, walker_positions=positions))
            return snapshots[-1]

        if not snapshots:
            generator, kt, evaluation_count = initialize_generator(
                target, dimensions=self.settings.dimensions, final_kt=self.kt, rng=rng
            )
            yield add_baseline(
                create_initial_snapshot(generator, target, schedule, kt=kt, evaluation_count=evaluation_count)
            )
        return (yield from map_steps(add_baseline, iterate_rounds(tuple(snapshots), target, schedule)))

    def create_model(self, history: Sequence[GeneratorSnapshot]) -> PotentialModel:
        return PotentialModel(history[-1].model)

    def create_predictor(self, history: Sequence[GeneratorSnapshot], stop_reason: StopReason) -> CoordinatePredictor:
        return CoordinatePredictor(
            sample=history[-1].sample,
            temperature=self.settings.temperature,
            model=self.create_model(history),
            bounds=self.bounds,
            start_point=self.start_point,
        )

    def get_snapshot_temperature(self, snapshot: GeneratorSnapshot) -> float:
        """In the unit of the setting `temperature`."""
        return snapshot.kt

    def summarize(self, history: Sequence[GeneratorSnapshot], stop_reason: StopReason) -> Summary:
        summary = super().summarize(history, stop_reason)
        summary["temperature_reached"] = self.get_snapshot_temperature(history[-1])
        if self.is_double_well:
            summary |= summarize_wells(self.create_model(history), history[-1].sample, self.kt)
        return summary

    def describe_input(self) -> str:
        name = "The double well" if self.is_double_well else f"An energy function of {len(self.bounds)} coordinates"
        return f"{name} · kT = {self.kt:g} · no data"

    def get_refit_arguments(self) -> RefitArguments:
        """A user's function may not be picklable, so its data are None, which `prepare` rejects."""
        return RefitArguments(DOUBLE_WELL_NAME if self.is_double_well else None, self.settings.to_options())

    @classmethod
    def _from_settings(
        cls, settings: PotentialSettings, bounds: Array, energy_function: EnergyFunction | None = None
    ) -> Self:
        require_between("`dimensions`", settings.dimensions, 1, len(bounds))
        target = _create_target(settings, bounds, energy_function)
        probe_points = target.sample_probe_points(np.random.default_rng(settings.seed))
        start_point = probe_points[target.compute_array_energies(probe_points).argmin()]
        return cls(
            settings=settings,
            bounds=bounds,
            start_point=start_point,
            energy_plane=compute_energy_plane(target.compute_array_energies, start_point, bounds),
            energy_function=energy_function,
        )

    def _prepare_resumption(self, options: Options) -> Self:
        _reject_options(options, ("bounds",), "cannot change when a run is resumed")
        settings = PotentialSettings.from_options({**self.settings.to_options(), **options})
        for name in SETTINGS_FIXED_ON_RESUME:
            if getattr(settings, name) != getattr(self.settings, name):
                raise InputError(f"`{name}` cannot change when a run is resumed.")
        energy_function = PotentialInputOptions.from_options(options).energy
        if energy_function is None:
            energy_function = self.energy_function
        return replace(self, settings=settings, energy_function=energy_function)


def _create_target(
    settings: PotentialSettings, bounds: Array, energy_function: EnergyFunction | None
) -> FunctionTarget:
    from engine.models.learn.function_target import FunctionTarget

    if settings.barrier is not None and settings.tilt is not None:
        return FunctionTarget(partial(compute_double_well_energy, barrier=settings.barrier, tilt=settings.tilt), bounds)
    if energy_function is None:
        raise InputError(
            "A run file does not store the energy function. Pass it again, as in engine.learn(run, energy=function)."
        )
    return FunctionTarget(energy_function, bounds)


def _reject_options(options: Options, names: Sequence[str], reason: str) -> None:
    given_names = [name for name in names if name in options]
    if given_names:
        raise InputError(f"`{given_names[0]}` {reason}.")


def _validate_bounds(bounds: ArrayLike | None) -> Array:
    message = "An energy function needs `bounds` as [(low, high), …]: a finite box that contains all its wells."
    try:
        array = np.asarray(bounds, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(message) from error
    if array.shape[1:] != (2,) or not np.isfinite(array).all() or not (np.diff(array) > 0).all():
        raise InputError(message)
    require_between("The number of coordinates", len(array), 1, MAX_COORDINATE_COUNT)
    return array
