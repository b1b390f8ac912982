import numpy as np
import pytest

from engine.inference.bootstrap import draw_bootstrap_weights
from tests.support.time_series import simulate_ar1_series


@pytest.mark.parametrize("autocorrelation", [0.0, 0.5, 0.9])
def test_bootstrap_variance_of_mean_matches_ar1_closed_form(autocorrelation, rng):
    frame_count = 2_000
    series = simulate_ar1_series(autocorrelation, (frame_count, 60), rng)
    inefficiency = (1 + autocorrelation) / (1 - autocorrelation)
    means = np.array(
        [draw_bootstrap_weights(frame_count, inefficiency, rng) @ series / frame_count for _ in range(300)]
    )
    assert means.var(axis=0).mean() == pytest.approx(inefficiency / frame_count, rel=0.12)
