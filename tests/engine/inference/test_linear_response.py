import numpy as np
import pytest

from engine.inference.linear_response import LinearResponse
from engine.inference.monte_carlo_em import Estimate
from tests.support.latent_gaussian import LatentGaussianSampler, create_broad_prior


def test_bootstrap_response_matches_bootstrap_of_mean(rng):
    observations = rng.normal(1, np.sqrt(2), (100, 1))
    sampler = LatentGaussianSampler(observations, rng)
    optimum = observations.mean(axis=0)
    model_statistics = sampler.sample_model_statistics(optimum)
    response = LinearResponse.from_bootstrap(
        model_statistics,
        sampler.sample_data_statistics(optimum),
        prior=create_broad_prior(1, is_sparse=False),
        weights=np.ones(100),
        statistical_inefficiency=1.0,
        rng=rng,
    )
    expected_means = (response.frame_weights @ observations).ravel()
    assert np.corrcoef(response.parameter_shifts.ravel(), expected_means)[0, 1] > 0.97
    assert response.compute_replicate_means(-model_statistics).std() == pytest.approx(expected_means.std(), rel=0.1)


def test_laplace_response_varies_only_unpruned_parameters(rng):
    estimate = Estimate(np.zeros(2), np.eye(2), is_pruned=np.array([False, True]))
    response = LinearResponse.from_laplace(
        rng.standard_normal((4_000, 2)),
        estimate,
        prior=create_broad_prior(2, is_sparse=True),
        sample_count=100,
        rng=rng,
    )
    np.testing.assert_allclose(response.parameter_shifts.std(axis=0), [1 / np.sqrt(100), 0], rtol=0.15, atol=1e-5)
