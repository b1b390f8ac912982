"""Predictions for a liquid, by linear response from one long simulation of the fitted model."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from engine.core.quantities import Quantity
from engine.core.types import Array, Bins, Progress
from engine.forcefields.parameters import PAIR_COEFFICIENT_SLICE
from engine.inference.linear_response import LinearResponse
from engine.inference.monte_carlo_em import ParameterPrior
from engine.models.liquid.model import LiquidModel
from engine.models.liquid.observables import DISTRIBUTION_QUANTITIES, LiquidObservables
from engine.models.liquid.sampler import LiquidSampler, get_sampled_bead_count
from engine.models.liquid.snapshot import LiquidSnapshot
from engine.observables.axes import Axis
from engine.uncertainty.options import PredictionOptions
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.predictor import Predictor

# An independent random stream of the run's seed.
POSTERIOR_STREAM = 2
SAMPLES_PER_ROUND = 400
# The simulation grows with the data, so that its Monte Carlo error stays below their sampling error.
FRAMES_PER_ROUND = 8
MIN_ROUND_COUNT = 6
MAX_ROUND_COUNT = 25


class PosteriorSample(NamedTuple):
    centers: Array
    """Centers of mass under the fitted model, of shape (samples, beads, 3). The responses reweight them."""
    bootstrap: LinearResponse
    laplace: LinearResponse


@dataclass(eq=False, kw_only=True, repr=False)
class LiquidPredictor(Predictor):
    supported_options: ClassVar[frozenset[str]] = frozenset({"bins", "posterior"})

    model: LiquidModel
    snapshot: LiquidSnapshot
    """The one that `model` was built from."""
    observables: LiquidObservables
    prior: ParameterPrior
    statistical_inefficiency: float
    seed: int
    _posterior_sample: PosteriorSample | None = None

    def predict(self, observable: str, options: PredictionOptions, progress: Progress) -> Prediction:
        bins = self.observables.resolve_bins(observable, options.bins)
        if self._posterior_sample is None:
            self._posterior_sample = self._sample_posterior(progress)
        sample = self._posterior_sample
        response = sample.laplace if options.is_laplace else sample.bootstrap
        if observable == "potential":
            return self._predict_potential(self.observables.create_axis(observable, bins), response)
        return self._predict_distribution(observable, bins, sample.centers, response, is_laplace=options.is_laplace)

    def _predict_potential(self, axis: Axis, response: LinearResponse) -> Prediction:
        estimate = self.model.compute_pair_potential(axis.positions)
        coefficient_shifts = self.model.thermal_energy * response.parameter_shifts[:, PAIR_COEFFICIENT_SLICE]
        return Prediction(
            axes=(axis,),
            quantity=Quantity("u(r)", self.model.energy_unit),
            estimate=estimate,
            draws=estimate + coefficient_shifts @ self.model.form.compute_basis(axis.positions).T,
            bounds=(-np.inf, np.inf),
        )

    def _predict_distribution(
        self, distribution: str, bins: Bins, centers: Array, response: LinearResponse, *, is_laplace: bool
    ) -> Prediction:
        sample_values = self.observables.compute_sample_distributions(distribution, centers, bins)
        frame_values = self.observables.compute_frame_distributions(distribution, bins)
        return Prediction(
            axes=(self.observables.create_axis(distribution, bins),),
            quantity=DISTRIBUTION_QUANTITIES[distribution],
            estimate=sample_values.mean(axis=0),
            draws=response.compute_replicate_means(sample_values),
            observed=self.observables.average_over_frames(frame_values),
            observed_draws=None if is_laplace else response.frame_weights @ frame_values,
        )

    def _sample_posterior(self, progress: Progress) -> PosteriorSample:
        mapping = self.model.mapping
        parameters = self.model.parameters
        frame_weights = self.observables.frame_weights
        rng = np.random.default_rng([self.seed, POSTERIOR_STREAM])
        sampler = LiquidSampler(
            self.model.form, mapping, rng, sample_count=SAMPLES_PER_ROUND, start_positions=self.snapshot.bead_positions
        )
        sampler.chains.equilibrate(parameters)

        # The amount of data, in frames of the size that is sampled.
        equivalent_frame_count = len(frame_weights) * mapping.molecule_count / get_sampled_bead_count(mapping)
        round_count = int(np.clip(equivalent_frame_count / FRAMES_PER_ROUND, MIN_ROUND_COUNT, MAX_ROUND_COUNT))
        statistic_batches = []
        center_batches = []
        for round_index in range(round_count):
            progress("Sampling the model", round_index, round_count)
            statistic_batches.append(sampler.sample_model_statistics(parameters))
            center_batches.append(sampler.latest_centers.astype(np.float32))
        model_statistics = np.concatenate(statistic_batches)

        bootstrap = LinearResponse.from_bootstrap(
            model_statistics,
            sampler.sample_data_statistics(parameters),
            prior=self.prior,
            weights=frame_weights,
            statistical_inefficiency=self.statistical_inefficiency,
            rng=rng,
        )
        laplace = LinearResponse.from_laplace(
            model_statistics,
            self.snapshot.estimate,
            prior=self.prior,
            sample_count=equivalent_frame_count / self.statistical_inefficiency,
            rng=rng,
        )
        return PosteriorSample(centers=np.concatenate(center_batches), bootstrap=bootstrap, laplace=laplace)
