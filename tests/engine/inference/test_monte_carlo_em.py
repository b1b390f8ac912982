import numpy as np

from engine.inference.monte_carlo_em import iterate_estimates
from tests.support.latent_gaussian import LatentGaussianSampler, create_broad_prior


def fit_observations(observations, rng, *, is_sparse, averaging_step_count):
    observation_count, parameter_count = observations.shape
    *_, final_estimate = iterate_estimates(
        LatentGaussianSampler(observations, rng),
        create_broad_prior(parameter_count, is_sparse=is_sparse),
        np.zeros(parameter_count),
        np.ones(observation_count),
        max_energy_change=1,
        averaging_step_count=averaging_step_count,
    )
    return final_estimate


def test_estimate_matches_posterior_of_marginal_model(rng):
    observations = rng.normal([3.0, -1.0], np.sqrt(2), (100, 2))
    estimate = fit_observations(observations, rng, is_sparse=False, averaging_step_count=10)
    np.testing.assert_allclose(estimate.parameters, observations.mean(axis=0), atol=0.03)
    np.testing.assert_allclose(estimate.covariance, 2 / 100 * np.eye(2), atol=0.002)


def test_ard_prunes_insignificant_parameters(rng):
    observations = rng.normal(0, np.sqrt(2), (100, 3))
    observations += [2.0, 0.05, -0.03] - observations.mean(axis=0)
    estimate = fit_observations(observations, rng, is_sparse=True, averaging_step_count=12)
    assert estimate.is_pruned.tolist() == [False, True, True]
    np.testing.assert_allclose(estimate.parameters, [2, 0, 0], atol=0.03)
