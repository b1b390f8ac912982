import numpy as np
import pytest

from engine.inference.time_series import compute_statistical_inefficiencies
from tests.support.time_series import simulate_ar1_series


@pytest.mark.parametrize("autocorrelation", [0.0, 0.5, 0.9])
def test_statistical_inefficiency_matches_ar1_closed_form(autocorrelation, rng):
    series = simulate_ar1_series(autocorrelation, (2_000, 60), rng)
    expected = (1 + autocorrelation) / (1 - autocorrelation)
    assert np.median(compute_statistical_inefficiencies(series)) == pytest.approx(expected, rel=0.12)


def test_constant_series_has_unit_statistical_inefficiency():
    assert compute_statistical_inefficiencies(np.ones((101, 2))).tolist() == [1, 1]
