"""The estimator of the Ising model. Each field is fitted independently, and gives one snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy import special

from engine.core.errors import InputError
from engine.core.parallel import map_on_executor
from engine.core.quantities import Quantity
from engine.core.stopping import StopCode, StopReason, TrainingSteps
from engine.core.types import Array, Summary
from engine.data.options import SpinOptions
from engine.data.spins import SPIN_REQUIREMENTS, SpinDataset, check_spin_shape, load_spins
from engine.models.estimator import Estimator, FitInput
from engine.models.ising.coarse_ring import CoarseRing
from engine.models.ising.field_fit import FieldFit, fit_field
from engine.models.ising.model import IsingModel, SingleFieldIsingModel, find_field_index
from engine.models.ising.parameters import IsingParameters
from engine.models.ising.predictor import OBSERVABLE_NAMES, IsingPredictor
from engine.models.ising.settings import IsingSettings
from engine.observables.axes import Axis

MIN_COARSE_SITE_COUNT = 2
ALL_FIELDS_FITTED = StopReason(StopCode.COMPLETED, "every field was fitted")


class FieldTask(NamedTuple):
    fine_spins: Array
    rng: np.random.Generator


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class IsingEstimator(Estimator[FieldFit, IsingModel]):
    snapshot_type: ClassVar[type] = FieldFit
    model_type: ClassVar[type] = IsingModel

    settings: IsingSettings
    dataset: SpinDataset

    @classmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        settings = IsingSettings.from_options(fit_input.options)
        dataset = load_spins(fit_input.data, SpinOptions.from_options(fit_input.options), base=fit_input.base_dataset)
        site_count = dataset.site_count
        if site_count % settings.ratio:
            raise InputError(f"The ring has {site_count} sites, which `ratio={settings.ratio}` does not divide.")
        if site_count < MIN_COARSE_SITE_COUNT * settings.ratio:
            raise InputError(
                f"With `ratio={settings.ratio}`, the {site_count} sites give "
                f"fewer than {MIN_COARSE_SITE_COUNT} coarse spins."
            )
        return cls(settings=settings, dataset=dataset)

    @cached_property
    def ring(self) -> CoarseRing:
        site_count = self.dataset.site_count // self.settings.ratio
        return CoarseRing(site_count=site_count, max_body_count=self.settings.bodies)

    @property
    def observable_names(self) -> tuple[str, ...]:
        return OBSERVABLE_NAMES

    @property
    def input_file_names(self) -> tuple[str, ...]:
        return self.dataset.file_names

    def get_dataset(self, history: Sequence[FieldFit]) -> SpinDataset:
        return self.dataset

    def iterate_snapshots(self, history: Sequence[FieldFit], rng: np.random.Generator) -> TrainingSteps[FieldFit]:
        tasks = map(FieldTask, self.dataset.values, rng.spawn(self.dataset.field_count), strict=True)
        yield from map_on_executor(partial(_run_field_task, ring=self.ring, has_ard=self.settings.ard), tasks)
        return ALL_FIELDS_FITTED

    def create_model(self, history: Sequence[FieldFit]) -> IsingModel:
        field_models = tuple(
            SingleFieldIsingModel(
                ring=self.ring, ratio=self.settings.ratio, parameters=fit.parameters, training_spins=fine_spins
            )
            for fit, fine_spins in zip(history, self.dataset.values, strict=False)
        )
        return IsingModel(fields=self._get_fitted_fields(history), field_models=field_models)

    def create_predictor(self, history: Sequence[FieldFit], stop_reason: StopReason) -> IsingPredictor:
        quantity = Quantity("field" if self.dataset.has_fields else "set of configurations")
        return IsingPredictor(fits=tuple(history), field_axis=Axis(quantity, self._get_fitted_fields(history)))

    def summarize(self, history: Sequence[FieldFit], stop_reason: StopReason) -> Summary:
        central_fit = history[find_field_index(self._get_fitted_fields(history), None)]
        is_term_pruned = IsingParameters.from_vector(central_fit.estimate.is_pruned).coefficients
        return {
            "files": list(self.dataset.file_names),
            "frames": self.dataset.frame_count,
            "available_frames": self.dataset.available_frame_count,
            "effective_frames": round(self.dataset.frame_count / central_fit.statistical_inefficiency, 1),
            "sites": self.dataset.site_count,
            "fields": len(history),
            "terms": self.ring.term_count,
            "terms_kept_near_zero_field": int((~is_term_pruned).sum()),
            "p0_near_zero_field": float(special.expit(central_fit.parameters.log_odds)),
        }

    def describe_input(self) -> str:
        dataset = self.dataset
        configurations = f"{dataset.frame_count:,} of {dataset.available_frame_count:,} configurations"
        if dataset.field_count > 1:
            configurations += f" at each of {dataset.field_count} fields"
        parts = [", ".join(dataset.file_names), f"{dataset.site_count:,} spins", configurations]
        return " · ".join(filter(None, parts))

    def check_size(self) -> None:
        dataset = self.dataset
        check_spin_shape(dataset.values.shape)
        spins_per_frame = dataset.field_count * dataset.site_count
        SPIN_REQUIREMENTS.check_stored_frame_count(dataset.frame_count, spins_per_frame, len(dataset.file_names))

    def _get_fitted_fields(self, history: Sequence[FieldFit]) -> Array:
        return self.dataset.fields[: len(history)]


def _run_field_task(task: FieldTask, *, ring: CoarseRing, has_ard: bool) -> FieldFit:
    return fit_field(ring, task.fine_spins, task.rng, has_ard=has_ard)
