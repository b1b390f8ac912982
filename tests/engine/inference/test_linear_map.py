import numpy as np
import pytest
from scipy import sparse, stats

from engine.inference import linear_map as linear_map_module
from engine.inference.linear_map import select_preceding_neighbors
from engine.inference.linear_map_fit import MapStatistics

FEATURE_COUNT = 6
LOADINGS = np.array([[3.0, 0], [1, -2], [-2, 1], [2, 2], [-1, 3], [1, 1]])
COUPLING = 0.6
NOISE_STD = 0.2


def fit_chain_map(dimensions):
    """Fit a map to synthetic features, each of which depends on the preceding one."""
    rng = np.random.default_rng(0)
    centered_points = rng.uniform(-0.5, 0.5, (2_000, dimensions))
    features = centered_points @ LOADINGS[:, :dimensions].T + rng.normal(0, NOISE_STD, (2_000, FEATURE_COUNT))
    for index in range(1, FEATURE_COUNT):
        features[:, index] += COUPLING * features[:, index - 1]
    neighbors = np.array([FEATURE_COUNT, *range(FEATURE_COUNT - 1)])[:, None]
    statistics = MapStatistics(features, np.ones(len(features)), neighbors, dimensions)
    linear_map = None
    for _ in range(10):
        linear_map = statistics.fit_map(centered_points, centered_points.T @ centered_points, linear_map).linear_map
    return linear_map


@pytest.fixture(scope="module")
def linear_map():
    return fit_chain_map(dimensions=2)


def test_fit_recovers_generating_parameters(linear_map):
    np.testing.assert_allclose(linear_map.loadings, LOADINGS, atol=0.2)
    np.testing.assert_allclose(np.sqrt(linear_map.noise_variances), NOISE_STD, rtol=0.05)


@pytest.mark.parametrize("dimensions", [0, 2])
def test_log_density_matches_distribution_of_samples(dimensions, rng):
    linear_map = fit_chain_map(dimensions)
    points = np.full((FEATURE_COUNT, dimensions), 0.3)
    means = linear_map.decode(points)
    covariance_factor = linear_map.decode(points, np.eye(FEATURE_COUNT)) - means
    samples = linear_map.decode(points, rng.standard_normal(means.shape))
    expected = stats.multivariate_normal(means[0], covariance_factor.T @ covariance_factor).logpdf(samples)
    np.testing.assert_allclose(linear_map.compute_log_density(points, samples), expected, rtol=1e-6)


def test_sparse_decoding_matches_dense_decoding(linear_map, rng, monkeypatch):
    points = rng.random((5, 2))
    noise = rng.standard_normal((5, FEATURE_COUNT))
    expected = linear_map.decode(points, noise)
    monkeypatch.setattr(linear_map_module, "MAX_DENSE_FEATURE_COUNT", 0)
    np.testing.assert_allclose(linear_map.decode(points, noise), expected)


def test_posterior_draws_have_loading_covariance(linear_map, rng):
    loadings = np.array([linear_map.draw_from_posterior(rng).loadings[0] for _ in range(3_000)])
    expected = linear_map.loading_covariance[0]
    np.testing.assert_allclose(np.cov(loadings.T), expected, atol=0.1 * expected.max())


def test_neighbors_precede_feature_in_order_of_similarity():
    similarity = sparse.csr_array([[9, 1, 1, 2], [1, 9, 0, 1], [1, 0, 9, 3], [2, 1, 3, 9]])
    assert select_preceding_neighbors(similarity, 2).tolist() == [[4, 4], [0, 4], [0, 4], [2, 0]]
