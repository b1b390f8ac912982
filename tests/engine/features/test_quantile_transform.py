import numpy as np
import pytest
from scipy import stats

from engine.features.quantile_transform import fit_quantiles, map_from_normal_scores, map_to_normal_scores


@pytest.fixture
def bimodal_values(rng):
    return rng.normal(rng.choice([-1.0, 2.0], 2000, p=[0.3, 0.7]), 0.2)[:, None]


@pytest.fixture
def quantiles(bimodal_values):
    return fit_quantiles(bimodal_values, max_scales=np.array([0.35]))


def test_scores_are_standard_normal(bimodal_values, quantiles):
    assert stats.kstest(map_to_normal_scores(bimodal_values, quantiles)[:, 0], "norm").pvalue > 0.05


def test_normal_score_round_trip(bimodal_values, quantiles):
    scores = map_to_normal_scores(bimodal_values, quantiles)
    np.testing.assert_allclose(map_from_normal_scores(scores, quantiles), bimodal_values, atol=1e-9)


def test_normal_noise_reproduces_both_modes(quantiles, rng):
    samples = map_from_normal_scores(rng.standard_normal((20_000, 1)), quantiles)
    assert (samples < 0.5).mean() == pytest.approx(0.3, abs=0.03)
    assert (np.abs(samples - 0.5) < 0.6).mean() < 0.02
