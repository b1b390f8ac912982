"""Fitting the spins at one field, by the predictive model and by the relative-entropy baseline."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from engine.core.types import Array
from engine.inference.linear_response import LinearResponse
from engine.inference.monte_carlo_em import Estimate, ParameterPrior, iterate_estimates
from engine.inference.time_series import compute_statistical_inefficiencies
from engine.models.ising.block_maps import sample_majority_children
from engine.models.ising.coarse_ring import FIELD_TERM_INDEX, CoarseRing
from engine.models.ising.observables import MAGNETIZATION_COLUMN, compute_spin_observables
from engine.models.ising.parameters import (
    MIN_LOG_ODDS,
    IsingParameters,
    append_log_odds_prior,
    create_coefficient_prior,
)
from engine.models.ising.samplers import BernoulliSampler, MajoritySampler

# Keeps the initial field, arctanh(m), finite for fully magnetized data.
INITIAL_MAGNETIZATION_SHRINKAGE = 0.9
MAX_ENERGY_CHANGE_PER_SQRT_SITE = 0.3
AVERAGING_STEP_COUNT = 10
# The sample sizes for the predictions, relative to that of one EM step.
BASELINE_SAMPLE_FACTOR = 4
PREDICTION_SAMPLE_FACTOR = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class FieldFit:
    """The snapshot for one field. The last axis of each array is that of `compute_spin_observables`."""

    estimate: Estimate
    predicted: Array
    bootstrap_draws: Array
    observed: Array
    observed_draws: Array
    """The data under the weights of each of `bootstrap_draws`."""
    baseline: Array
    """The prediction of the relative-entropy method."""
    statistical_inefficiency: float
    """Of the magnetization."""
    laplace_draws: Array | None = None
    """None in run files that predate the Laplace posterior."""

    @property
    def parameters(self) -> IsingParameters:
        return IsingParameters.from_vector(self.estimate.parameters)

    def compute_p0_density(self, probabilities: Array) -> Array:
        """The posterior density of p₀ on [½, 1), from the truncated Gaussian posterior of its log-odds."""
        posterior = stats.norm(self.parameters.log_odds, IsingParameters.from_vector(self.estimate.std).log_odds)
        density = posterior.pdf(special.logit(probabilities)) / (probabilities * (1 - probabilities))
        return density / posterior.sf(MIN_LOG_ODDS)


def fit_field(ring: CoarseRing, fine_spins: Array, rng: np.random.Generator, *, has_ard: bool) -> FieldFit:
    """`fine_spins` has the shape (configurations, sites)."""
    observed = compute_spin_observables(fine_spins)
    inefficiency = compute_statistical_inefficiencies(observed[:, [MAGNETIZATION_COLUMN]]).item()
    weights = np.full(len(fine_spins), 1 / inefficiency)
    coefficient_prior = create_coefficient_prior(ring, has_ard)

    baseline_sampler = MajoritySampler(ring, fine_spins, rng)
    baseline_estimate = _estimate_parameters(baseline_sampler, coefficient_prior, fine_spins, weights)
    baseline_sampler.sample_count *= BASELINE_SAMPLE_FACTOR
    majorities = baseline_sampler.sample_coarse_spins(baseline_estimate.parameters)
    baseline = compute_spin_observables(sample_majority_children(majorities, baseline_sampler.ratio, rng))

    prior = append_log_odds_prior(coefficient_prior)
    sampler = BernoulliSampler(ring, fine_spins, rng)
    estimate = _estimate_parameters(sampler, prior, fine_spins, weights)
    sampler.sample_count *= PREDICTION_SAMPLE_FACTOR
    model_statistics = sampler.sample_model_statistics(estimate.parameters)
    data_statistics = sampler.sample_data_statistics(estimate.parameters)
    predicted = compute_spin_observables(sampler.latest_fine_spins)

    bootstrap = LinearResponse.from_bootstrap(
        model_statistics, data_statistics, prior=prior, weights=weights, statistical_inefficiency=inefficiency, rng=rng
    )
    laplace = LinearResponse.from_laplace(model_statistics, estimate, prior=prior, sample_count=weights.sum(), rng=rng)
    return FieldFit(
        estimate=estimate,
        predicted=predicted.mean(axis=0),
        bootstrap_draws=bootstrap.compute_replicate_means(predicted).astype(np.float32),
        observed=observed.mean(axis=0),
        observed_draws=(bootstrap.frame_weights @ observed).astype(np.float32),
        baseline=baseline.mean(axis=0),
        statistical_inefficiency=inefficiency,
        laplace_draws=laplace.compute_replicate_means(predicted).astype(np.float32),
    )


def _estimate_parameters(
    sampler: MajoritySampler | BernoulliSampler, prior: ParameterPrior, fine_spins: Array, weights: Array
) -> Estimate:
    initial_parameters = prior.mean.copy()
    initial_parameters[FIELD_TERM_INDEX] = np.arctanh(INITIAL_MAGNETIZATION_SHRINKAGE * fine_spins.mean())
    *_, final_estimate = iterate_estimates(
        sampler,
        prior,
        initial_parameters,
        weights,
        max_energy_change=MAX_ENERGY_CHANGE_PER_SQRT_SITE * np.sqrt(sampler.ring.site_count),
        averaging_step_count=AVERAGING_STEP_COUNT,
    )
    return final_estimate
