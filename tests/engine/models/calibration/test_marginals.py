import numpy as np
import pytest
from scipy import stats

from engine.models.calibration.marginals import compute_credible_ellipse, compute_marginal_histograms


def test_ellipse_of_gaussian_has_chi_squared_radius(rng):
    mean = np.array([3, -1])
    covariance = np.array([[4, 1.5], [1.5, 1]])
    offsets = compute_credible_ellipse(rng.multivariate_normal(mean, covariance, 50_000), 0.9) - mean
    squared_distances = np.vecdot(offsets @ np.linalg.inv(covariance), offsets)
    np.testing.assert_allclose(squared_distances, stats.chi2(2).ppf(0.9), rtol=0.05)


def test_histogram_range_is_central_99_percent(rng):
    histograms = compute_marginal_histograms(rng.uniform(0, 10, (50_000, 1)), bin_count=4)
    assert histograms.lower.item() == pytest.approx(0.05, abs=0.01)
    assert histograms.upper.item() == pytest.approx(9.95, abs=0.01)
    np.testing.assert_allclose(histograms.relative_counts, 1, atol=0.05)


def test_constant_column_falls_in_first_bin():
    histograms = compute_marginal_histograms(np.ones((10, 1)), bin_count=3)
    np.testing.assert_array_equal(histograms.relative_counts, [[1, 0, 0]])
