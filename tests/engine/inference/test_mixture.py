import numpy as np
from scipy import stats

from engine.inference.gaussians import DiagonalGaussians
from engine.inference.mixture import GaussianMixture, initialize_mixture, refine_mixture

MIXTURE = GaussianMixture(
    weights=np.array([0.3, 0.7]),
    means=np.array([[-2.0, 0], [2, 1]]),
    covariances=np.array([[[1, 0.5], [0.5, 1]], np.eye(2) / 2]),
)


def compute_reference_log_density(points):
    densities = [
        stats.multivariate_normal(mean, covariance).pdf(points)
        for mean, covariance in zip(MIXTURE.means, MIXTURE.covariances, strict=True)
    ]
    return np.log(MIXTURE.weights @ densities)


def test_log_density_matches_scipy(rng):
    points = MIXTURE.sample_points(5_000, rng)
    np.testing.assert_allclose(MIXTURE.compute_log_density(points), compute_reference_log_density(points))


def test_fit_to_samples_recovers_density(rng):
    points = MIXTURE.sample_points(5_000, rng)
    weights = np.ones(len(points))
    initial_mixture = initialize_mixture(points, weights, component_count=3, member_count=4, rng=rng)
    exact_points = DiagonalGaussians(points, np.zeros_like(points))
    fitted = refine_mixture(initial_mixture, exact_points, weights, member_count=4, sweep_count=60)
    assert abs(np.mean(fitted.compute_log_density(points) - compute_reference_log_density(points))) < 0.01
