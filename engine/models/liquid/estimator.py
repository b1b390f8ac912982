"""The estimator of a liquid's coarse-grained potential. Each iteration of Monte Carlo EM gives one snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from engine.core.stopping import StopCode, StopReason, TrainingSteps
from engine.core.types import Array, Summary
from engine.data.dataset import TrajectoryDataset
from engine.data.loading import load_dataset
from engine.data.options import LoadingOptions
from engine.data.requirements import DatasetRequirements
from engine.forcefields.backmapping import Backmapper
from engine.forcefields.configurations import create_initial_configuration
from engine.forcefields.energy import compute_bead_statistics
from engine.forcefields.mapping import BeadMapping
from engine.forcefields.potential import FunctionalForm
from engine.inference.monte_carlo_em import Estimate, ParameterPrior, iterate_estimates
from engine.inference.time_series import compute_statistical_inefficiencies
from engine.models.estimator import Estimator, FitInput
from engine.models.liquid.initialization import (
    compute_initial_parameters,
    create_functional_form,
    create_prior,
    resolve_three_body_mode,
)
from engine.models.liquid.model import LiquidModel, get_energy_unit
from engine.models.liquid.observables import OBSERVABLE_NAMES, LiquidObservables
from engine.models.liquid.predictor import LiquidPredictor
from engine.models.liquid.sampler import LiquidSampler, get_sampled_bead_count
from engine.models.liquid.settings import LiquidSettings
from engine.models.liquid.snapshot import LiquidSnapshot

LIQUID_REQUIREMENTS = DatasetRequirements(
    is_bulk=True,
    min_frame_count=5,
    default_frame_count=100,
    default_position_count=600_000,
    max_frame_count=5_000,
    max_position_count=10_000_000,
    max_atom_count=300_000,
)
SAMPLES_PER_ITERATION = 200
MAX_ENERGY_CHANGE_PER_SQRT_BEAD = 0.5
AVERAGING_STEP_COUNT = 10
AVERAGING_STEP_COUNT_WITH_ARD = 14
# A snapshot's curves skip one more sample for each this many beads, which bounds their cost.
BEADS_PER_SKIPPED_SAMPLE = 100
AVERAGING_FINISHED = StopReason(StopCode.CONVERGED, "EM converged")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class LiquidEstimator(Estimator[LiquidSnapshot, LiquidModel]):
    snapshot_type: ClassVar[type] = LiquidSnapshot
    model_type: ClassVar[type] = LiquidModel

    settings: LiquidSettings
    dataset: TrajectoryDataset
    form: FunctionalForm
    statistical_inefficiency: float
    """The median over the sufficient statistics of the frames."""

    @classmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        settings = LiquidSettings.from_options(fit_input.options)
        dataset = load_dataset(
            fit_input.data,
            LoadingOptions.from_options(fit_input.options),
            requirements=LIQUID_REQUIREMENTS,
            base=fit_input.base_dataset,
            progress=fit_input.progress,
        )
        settings = replace(settings, temperature=dataset.temperature)
        mapping = BeadMapping(dataset.frames)
        form = create_functional_form(mapping, settings)
        frames = zip(mapping.centers, mapping.boxes, strict=True)
        statistics = np.concatenate([compute_bead_statistics(form, centers[None], box) for centers, box in frames])
        inefficiency = float(np.median(compute_statistical_inefficiencies(statistics)))
        return cls(settings=settings, dataset=dataset, form=form, statistical_inefficiency=inefficiency)

    @cached_property
    def mapping(self) -> BeadMapping:
        return BeadMapping(self.dataset.frames)

    @cached_property
    def backmapper(self) -> Backmapper:
        return Backmapper(self.mapping)

    @property
    def sampled_bead_count(self) -> int:
        """In the box that the fit and the predictions sample."""
        return get_sampled_bead_count(self.mapping)

    @cached_property
    def sampling_box(self) -> Array:
        return create_initial_configuration(self.mapping, self.sampled_bead_count, np.random.default_rng(0)).box

    @cached_property
    def observables(self) -> LiquidObservables:
        return LiquidObservables(
            mapping=self.mapping, form=self.form, frame_weights=self.dataset.weights, sampling_box=self.sampling_box
        )

    @property
    def three_body_mode(self) -> str:
        return resolve_three_body_mode(self.mapping, self.settings)

    @property
    def has_ard(self) -> bool:
        return self.form.basis == "sines" if self.settings.ard is None else self.settings.ard

    @cached_property
    def prior(self) -> ParameterPrior:
        return create_prior(self.mapping, self.form, three_body_mode=self.three_body_mode, has_ard=self.has_ard)

    @property
    def energy_unit(self) -> str:
        return get_energy_unit(self.settings.temperature)

    @property
    def effective_frame_count(self) -> float:
        return self.dataset.compute_effective_frame_count(self.statistical_inefficiency)

    @property
    def observable_names(self) -> tuple[str, ...]:
        return OBSERVABLE_NAMES

    @property
    def input_file_names(self) -> tuple[str, ...]:
        return self.dataset.file_names

    def get_dataset(self, history: Sequence[LiquidSnapshot]) -> TrajectoryDataset:
        return self.dataset

    def iterate_snapshots(
        self, history: Sequence[LiquidSnapshot], rng: np.random.Generator
    ) -> TrainingSteps[LiquidSnapshot]:
        sampler = LiquidSampler(self.form, self.mapping, rng, sample_count=SAMPLES_PER_ITERATION)
        initial_parameters = compute_initial_parameters(self.mapping, self.form, self.prior)
        sampler.chains.equilibrate(initial_parameters)
        weights = self.dataset.weights * self.effective_frame_count / self.dataset.frame_count
        estimates = iterate_estimates(
            sampler,
            self.prior,
            initial_parameters,
            # A frame that is larger than the sampling box counts as several.
            weights * self.mapping.molecule_count / self.sampled_bead_count,
            max_energy_change=MAX_ENERGY_CHANGE_PER_SQRT_BEAD * np.sqrt(self.sampled_bead_count),
            averaging_step_count=AVERAGING_STEP_COUNT_WITH_ARD if self.has_ard else AVERAGING_STEP_COUNT,
        )
        for estimate in estimates:
            yield self._create_snapshot(estimate, sampler)
        return AVERAGING_FINISHED

    def create_model(self, history: Sequence[LiquidSnapshot]) -> LiquidModel:
        snapshot = history[-1]
        return LiquidModel(
            mapping=self.mapping,
            backmapper=self.backmapper,
            form=self.form,
            parameters=snapshot.estimate.parameters,
            map_width=snapshot.map_width,
            temperature=self.settings.temperature,
        )

    def create_predictor(self, history: Sequence[LiquidSnapshot], stop_reason: StopReason) -> LiquidPredictor:
        return LiquidPredictor(
            model=self.create_model(history),
            snapshot=history[-1],
            observables=self.observables,
            prior=self.prior,
            statistical_inefficiency=self.statistical_inefficiency,
            seed=self.settings.seed,
        )

    def summarize(self, history: Sequence[LiquidSnapshot], stop_reason: StopReason) -> Summary:
        snapshot = history[-1]
        return self.dataset.summarize(self.effective_frame_count) | {
            "molecules": self.mapping.molecule_count,
            "energy_unit": self.energy_unit,
            "cutoff_nm": self.form.cutoff,
            "three_body": self.three_body_mode,
            "three_body_strength": snapshot.parameters.three_body_strength,
            "map_width_nm": snapshot.map_width,
            "map_width_note": "The data bound the width only from above.",
            "iterations": len(history) - 1,
        }

    def describe_input(self) -> str:
        return self.dataset.format_summary(self.effective_frame_count)

    def check_size(self) -> None:
        atom_count = self.dataset.frames.n_atoms
        LIQUID_REQUIREMENTS.check_atom_count(atom_count)
        LIQUID_REQUIREMENTS.check_stored_frame_count(self.dataset.frame_count, atom_count, len(self.dataset.file_names))

    def _create_snapshot(self, estimate: Estimate, sampler: LiquidSampler) -> LiquidSnapshot:
        centers = sampler.latest_centers[:: 1 + self.sampled_bead_count // BEADS_PER_SKIPPED_SAMPLE]
        return LiquidSnapshot(
            estimate=estimate,
            map_width=sampler.compute_map_width(estimate.parameters),
            rdf=self.observables.compute_sample_distributions("rdf", centers).mean(axis=0),
            adf=self.observables.compute_sample_distributions("adf", centers).mean(axis=0),
            bead_positions=sampler.latest_beads[-1].copy(),
        )
