"""On-the-fly coarse-graining of a density with two Gaussian modes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from engine.core.errors import require_choice
from engine.core.stopping import StopCode, StopReason, TrainingSteps
from engine.core.types import Summary
from engine.inference.mixture import GaussianMixture
from engine.models.estimator import FitInput, RefitArguments
from engine.models.learn.coordinate_estimator import CoordinateEstimator
from engine.models.learn.coordinate_model import MixtureModel
from engine.models.learn.coordinate_predictor import MixturePredictor
from engine.models.learn.energy_plane import compute_energy_plane
from engine.models.learn.importance_sample import ImportanceSample
from engine.models.learn.mixture_growth import RESIDUAL_STD_TOLERANCE, iterate_growth_steps
from engine.models.learn.settings import MixtureSettings
from engine.models.learn.snapshots import MixtureSnapshot
from engine.simulation.toy_potentials import TWO_GAUSSIANS, compute_two_gaussians_energy

SYSTEM_NAME = "two-gaussians"
BOUNDS = ((-1.0, 1.0), (-1.0, 1.0))
SNAPSHOT_SAMPLE_COUNT = 4_000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class MixtureEstimator(CoordinateEstimator[MixtureSnapshot, MixtureModel]):
    snapshot_type: ClassVar[type] = MixtureSnapshot
    model_type: ClassVar[type] = MixtureModel
    unsupported_exports: ClassVar[Mapping[str, str]] = dict.fromkeys(("torchscript", "plumed"), "It has no encoder.")

    settings: MixtureSettings

    @classmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        require_choice("system", str(fit_input.data), [SYSTEM_NAME])
        bounds = np.array(BOUNDS)
        start_point = TWO_GAUSSIANS.means[0]
        return cls(
            settings=MixtureSettings.from_options(fit_input.options),
            bounds=bounds,
            start_point=start_point,
            energy_plane=compute_energy_plane(compute_two_gaussians_energy, start_point, bounds),
        )

    def iterate_snapshots(
        self, history: Sequence[MixtureSnapshot], rng: np.random.Generator
    ) -> TrainingSteps[MixtureSnapshot]:
        snapshots: list[MixtureSnapshot] = []
        steps = iterate_growth_steps(
            lambda points: compute_two_gaussians_energy(points) / self.kt, self.start_point, self.bounds, rng
        )
        for step in steps:
            snapshot = MixtureSnapshot(
                model=step.mixture,
                # This sample serves only the bands, so its energy evaluations are not counted.
                sample=_draw_sample(step.mixture, rng),
                probe_points=step.probe_points,
                residual_std=step.residual_std,
                evaluation_count=step.evaluation_count,
                walker_positions=self._advance_walkers(compute_two_gaussians_energy, snapshots, step.evaluation_count),
            )
            snapshots.append(snapshot)
            yield snapshot
        if snapshots[-1].residual_std <= RESIDUAL_STD_TOLERANCE:
            return StopReason(StopCode.CONVERGED, "the biased surface is flat over the whole box")
        return StopReason(StopCode.STALLED, "no further component flattened the surface")

    def create_model(self, history: Sequence[MixtureSnapshot]) -> MixtureModel:
        return MixtureModel(history[-1].model)

    def create_predictor(self, history: Sequence[MixtureSnapshot], stop_reason: StopReason) -> MixturePredictor:
        return MixturePredictor(
            sample=history[-1].sample,
            temperature=self.settings.temperature,
            model=self.create_model(history),
            bounds=self.bounds,
            start_point=self.start_point,
            is_interrupted=stop_reason.is_interrupted,
        )

    def summarize(self, history: Sequence[MixtureSnapshot], stop_reason: StopReason) -> Summary:
        snapshot = history[-1]
        return super().summarize(history, stop_reason) | {
            "weights": snapshot.model.weights.tolist(),
            "means": snapshot.model.means.tolist(),
            "roughness_kt": snapshot.residual_std,
        }

    def describe_input(self) -> str:
        return "Two Gaussians · starting in one of them · no data"

    def get_refit_arguments(self) -> RefitArguments:
        return RefitArguments(SYSTEM_NAME, self.settings.to_options())


def _draw_sample(mixture: GaussianMixture, rng: np.random.Generator) -> ImportanceSample:
    features = mixture.sample_points(SNAPSHOT_SAMPLE_COUNT, rng)
    return ImportanceSample(
        points=np.empty((len(features), 0)),
        features=features,
        energies=compute_two_gaussians_energy(features),
        base_log_weights=-mixture.compute_log_density(features),
    )
