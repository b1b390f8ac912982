import numpy as np
from scipy import optimize

from engine.inference.moment_matching import match_moments


def test_coefficients_match_scipy_minimizer(rng):
    features = rng.random((3, 50))
    target_moments = np.array([0.4, 0.55, 0.5])
    sample_count = 30
    prior_precision = 0.1

    def compute_negative_log_posterior(theta):
        log_normalizer = np.log(np.exp(-theta @ features).sum())
        return sample_count * (theta @ target_moments + log_normalizer) + prior_precision * theta @ theta / 2

    fit = match_moments(
        features,
        log_weights=np.zeros(50),
        target_moments=target_moments,
        sample_count=sample_count,
        prior_precision=prior_precision,
        initial_coefficients=np.zeros(3),
    )
    expected = optimize.minimize(compute_negative_log_posterior, np.zeros(3)).x
    np.testing.assert_allclose(fit.coefficients, expected, atol=1e-4)
