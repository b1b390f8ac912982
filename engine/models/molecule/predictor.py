"""The distributions of a molecule's observables under a model that was fitted to frames."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.core.types import Array, Progress, ignore_progress
from engine.inference.weights import normalize_log_weights
from engine.models.molecule.decoder import FeatureModel, GlobalDecoder
from engine.models.molecule.model import POSITIONS_PER_BATCH, MoleculeModel
from engine.models.molecule.sample_check import SampleCheck, check_samples
from engine.observables.evaluator import ObservableEvaluator, concatenate_values
from engine.observables.histograms import ObservableValues
from engine.observables.measured_dataset import MeasuredDataset
from engine.uncertainty.ensemble import EnsembleMember, MemberFactory, ModelSampler, PosteriorEnsemble
from engine.uncertainty.options import PredictionOptions
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.predictor import Predictor

# Independent random streams of the run's seed.
ESTIMATE_STREAM = 1
POSTERIOR_STREAM = 2
CHECK_STREAM = 5
ESTIMATE_TO_MEMBER_SAMPLE_RATIO = 25


class CommonRandomNumbers(NamedTuple):
    """Every member decodes the same latent points with the same noise, so that only their parameters differ."""

    points: Array
    free_energies: Array
    """Under the fitted model, from which the points were drawn."""
    noise_seed: int


class WeightedSample(NamedTuple):
    """One member's structures, as observable values."""

    values: ObservableValues
    sample_weights: Array
    frame_weights: Array


@dataclass(eq=False, kw_only=True, repr=False)
class MoleculePredictor(Predictor):
    supported_options: ClassVar[frozenset[str]] = frozenset({"bins", "residue", "posterior"})

    model: MoleculeModel[Any]
    model_sampler: ModelSampler[FeatureModel]
    measured_dataset: MeasuredDataset
    statistical_inefficiency: float
    seed: int
    _ensembles: dict[bool, PosteriorEnsemble[FeatureModel]] = field(default_factory=dict)
    _member_samples: dict[tuple[bool, ObservableEvaluator], list[WeightedSample]] = field(default_factory=dict)
    _estimate_values: dict[ObservableEvaluator, ObservableValues] = field(default_factory=dict)

    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction:
        histogram = self.measured_dataset.create_histogram(observable, options.bins, options.residue)
        evaluator = self.measured_dataset.catalog.get_evaluator(observable)
        samples = self._get_member_samples(evaluator, options.is_laplace, progress)
        if evaluator not in self._estimate_values:
            self._estimate_values[evaluator] = self._measure_samples(evaluator, self._estimate_sample_count, progress)
        observed_draws = None
        if not options.is_laplace:
            compute_observed = partial(self.measured_dataset.compute_density, histogram)
            observed_draws = np.array([compute_observed(sample.frame_weights) for sample in samples])
        return Prediction(
            axes=histogram.axes,
            quantity=histogram.quantity,
            estimate=histogram.compute_density(self._estimate_values[evaluator]),
            draws=np.array([histogram.compute_density(sample.values, sample.sample_weights) for sample in samples]),
            observed=self.measured_dataset.compute_density(histogram),
            observed_draws=observed_draws,
            bounds=(0.0, histogram.max_value),
            is_histogram=True,
            is_repaired=self._is_costly,
        )

    def compute_preview(self) -> ObservableValues:
        """The built-in observables of a small sample."""
        return self._measure_samples(
            self.measured_dataset.catalog.built_in, self._preview_sample_count, ignore_progress
        )

    @cached_property
    def sample_check(self) -> SampleCheck | None:
        """None if there are too few frames to hold any out."""
        rng = np.random.default_rng([self.seed, CHECK_STREAM])
        return check_samples(self.measured_dataset.dataset, self.model.featurizer, self._sample_from_subset, rng)

    def _sample_from_subset(self, subset: Array, anchors: Array, rng: np.random.Generator) -> Array:
        """Implements `SubsetSampler`, by a refit in which the other frames have no weight."""
        weights = np.zeros(self.measured_dataset.dataset.frame_count)
        weights[subset] = self.measured_dataset.dataset.weights[subset]
        feature_model = self.model_sampler.refit_model(slice(None), weights / weights.mean(), rng)
        points = feature_model.sample_latent(len(anchors), rng)
        return GlobalDecoder(self.model.featurizer, feature_model).sample_positions(points, rng)

    @property
    def _is_costly(self) -> bool:
        return self.model.decoder.is_costly

    @property
    def _preview_sample_count(self) -> int:
        position_count = POSITIONS_PER_BATCH // 3 if self._is_costly else 5 * POSITIONS_PER_BATCH
        return int(np.clip(position_count // self.model.atom_count, 20, 10_000))

    @property
    def _member_sample_count(self) -> int:
        """Large enough that the Monte Carlo error stays well below the sampling error of the frames."""
        frame_count = min(self.measured_dataset.dataset.frame_count, 5_000)
        return int(np.clip(POSITIONS_PER_BATCH // self.model.atom_count, 4 * frame_count, 16 * frame_count + 2_000))

    @property
    def _estimate_sample_count(self) -> int:
        sample_count = ESTIMATE_TO_MEMBER_SAMPLE_RATIO * self._member_sample_count
        if not self._is_costly:
            return sample_count
        # A repaired or relaxed sample costs about fifty others.
        effective_count = self.measured_dataset.dataset.compute_effective_frame_count(self.statistical_inefficiency)
        return min(sample_count, max(6 * POSITIONS_PER_BATCH // self.model.atom_count, int(20 * effective_count)))

    def _measure_samples(
        self, evaluator: ObservableEvaluator, sample_count: int, progress: Progress
    ) -> ObservableValues:
        """Of structures from the fitted model, always with the same random numbers."""
        rng = np.random.default_rng([self.seed, ESTIMATE_STREAM])
        results = []
        completed_count = 0
        for count, values in self.model.map_sample_batches(
            lambda positions, _: (len(positions), evaluator.compute_values(positions)), sample_count, rng
        ):
            results.append(values)
            completed_count += count
            progress("Sampling the model", completed_count, sample_count)
        return concatenate_values(results)

    @cached_property
    def _common_random_numbers(self) -> CommonRandomNumbers:
        rng = np.random.default_rng([self.seed, POSTERIOR_STREAM])
        points = self.model.feature_model.sample_latent(self._member_sample_count, rng)
        return CommonRandomNumbers(points, self.model.compute_free_energy(points), int(rng.integers(2**63)))

    def _get_member_samples(
        self, evaluator: ObservableEvaluator, is_laplace: bool, progress: Progress
    ) -> list[WeightedSample]:
        if is_laplace not in self._ensembles:
            factory = MemberFactory(
                model_sampler=self.model_sampler,
                frame_weights=self.measured_dataset.dataset.weights,
                statistical_inefficiency=self.statistical_inefficiency,
                is_laplace=is_laplace,
            )
            self._ensembles[is_laplace] = PosteriorEnsemble(factory, [self.seed, POSTERIOR_STREAM])
        key = (is_laplace, evaluator)
        if key not in self._member_samples:
            measure = partial(_measure_member, self.model, evaluator, self._common_random_numbers)
            self._member_samples[key] = self._ensembles[is_laplace].map_members(measure, progress)
        return self._member_samples[key]


def _measure_member(
    fitted_model: MoleculeModel[Any],
    evaluator: ObservableEvaluator,
    common: CommonRandomNumbers,
    member: EnsembleMember[FeatureModel],
) -> WeightedSample:
    """With the global decoder and without repair, whose own randomness would hide the differences between members."""
    model = replace(fitted_model, feature_model=member.model, local_decoder=None)
    rng = np.random.default_rng(common.noise_seed)
    batches = model.split_into_batches(common.points)
    values = concatenate_values(evaluator.compute_values(model.decode_approximately(batch, rng)) for batch in batches)
    log_weights = common.free_energies - model.compute_free_energy(common.points)
    return WeightedSample(values, normalize_log_weights(log_weights).weights, member.frame_weights)
