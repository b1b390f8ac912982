"""Predictions with the local decoder. A bootstrap reweights its local models, so nothing is refitted."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.parallel import divide_rounding_up
from engine.core.types import Array, Progress
from engine.inference.bootstrap import draw_bootstrap_weights
from engine.models.local.decoder import LocalDecoder
from engine.models.molecule.predictor import ESTIMATE_STREAM, POSTERIOR_STREAM, MoleculePredictor, WeightedSample
from engine.observables.evaluator import ObservableEvaluator, concatenate_values
from engine.observables.histograms import BasinHistogram, ObservableValues
from engine.uncertainty.options import PredictionOptions
from engine.uncertainty.prediction import Prediction

# More than for refits, since a replicate is cheap. With 48, the width of a band varies by about 6% between seeds.
REPLICATE_COUNT = 128


@dataclass(eq=False, kw_only=True, repr=False)
class LocalPredictor(MoleculePredictor):
    """The Laplace approximation still describes the parameters of p(z) and of the global decoder."""

    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction:
        prediction = super().predict(observable, options, progress)
        histogram = self.measured_dataset.create_histogram(observable, options.bins, options.residue)
        if options.is_laplace or not isinstance(histogram, BasinHistogram):
            return prediction
        effective_count = self.measured_dataset.dataset.compute_effective_frame_count(self.statistical_inefficiency)
        return replace(prediction, frame_resolution=1 / effective_count)

    def compute_preview(self) -> ObservableValues:
        """Decoded from p(z) itself, so that the preview shows how well this step fits the aggregated posterior."""
        rng = np.random.default_rng([self.seed, ESTIMATE_STREAM])
        points = self.model.sample_latent(self._preview_sample_count, rng)
        evaluator = self.measured_dataset.catalog.built_in
        batches = self.model.map_batches(
            lambda batch, batch_rng: evaluator.compute_values(self._decoder.sample_positions(batch, batch_rng)),
            points,
            rng,
        )
        return concatenate_values(batches)

    @property
    def _decoder(self) -> LocalDecoder:
        assert self.model.local_decoder is not None
        return self.model.local_decoder

    def _sample_from_subset(self, subset: Array, anchors: Array, rng: np.random.Generator) -> Array:
        return self._decoder.mixture.select_frames(subset).sample_positions(anchors, rng)

    def _get_member_samples(
        self, evaluator: ObservableEvaluator, is_laplace: bool, progress: Progress
    ) -> list[WeightedSample]:
        if is_laplace:
            return super()._get_member_samples(evaluator, is_laplace, progress)
        key = (is_laplace, evaluator)
        if key not in self._member_samples:
            self._member_samples[key] = self._reweight_perturbed_frames(evaluator, progress)
        return self._member_samples[key]

    def _reweight_perturbed_frames(self, evaluator: ObservableEvaluator, progress: Progress) -> list[WeightedSample]:
        """A sample takes its fragments from many frames, so weighting it by its anchor would understate the error."""
        dataset = self.measured_dataset.dataset
        rng = np.random.default_rng([self.seed, POSTERIOR_STREAM])
        repeat_count = divide_rounding_up(self._member_sample_count, dataset.frame_count)
        anchors = np.tile(np.arange(dataset.frame_count), repeat_count)
        models = self._decoder.mixture.models
        batch_count = len(self.model.split_into_batches(anchors))
        results = []
        for result in self.model.map_batches(
            lambda batch, batch_rng: evaluator.compute_values(models.perturb_frames(batch, batch_rng)), anchors, rng
        ):
            results.append(result)
            progress("Drawing from the posterior", len(results), batch_count)
        values = concatenate_values(results)
        samples = []
        for _ in range(REPLICATE_COUNT):
            weights = dataset.weights * draw_bootstrap_weights(dataset.frame_count, self.statistical_inefficiency, rng)
            samples.append(WeightedSample(values, weights[anchors], weights))
        return samples
