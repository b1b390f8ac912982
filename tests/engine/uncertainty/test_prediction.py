import numpy as np
from scipy import stats

from engine.core.quantities import Quantity
from engine.observables.axes import Axis
from engine.uncertainty.prediction import Prediction


def compute_band(estimate, **fields):
    axes = (Axis(Quantity("x"), np.arange(len(estimate))),)
    return Prediction(axes=axes, quantity=Quantity("y"), estimate=estimate, **fields).compute_band(0.9)


def test_normal_draws_give_normal_interval(rng):
    band = compute_band(np.zeros(3), draws=rng.normal(0, 2, (20_000, 3)), bounds=(-np.inf, np.inf))
    np.testing.assert_allclose(band.upper, 2 * stats.norm.ppf(0.95), rtol=0.02)


def test_band_covers_truth_despite_biased_overconfident_model(rng):
    truth = np.full(30, 2.0)
    observed = truth + rng.normal(0, 0.05, 30)
    draws = rng.normal(1, 0.001, (100, 30))
    observed_draws = observed + rng.normal(0, 0.05, (100, 30))
    band = compute_band(np.ones(30), draws=draws, observed=observed, observed_draws=observed_draws)
    assert (band.upper > truth).mean() > 0.9


def test_band_covers_peak_of_oversmoothed_histogram(rng):
    """The frames are standard normal, and the model is certain of a distribution 1.4 times as wide."""
    frame_count = 60
    edges = np.linspace(-6, 6, 49)
    truth, model = (np.diff(stats.norm.cdf(edges, scale=scale)) for scale in (1, 1.4))
    is_covered = []
    for _ in range(200):
        indicators = np.eye(48)[np.digitize(rng.normal(size=frame_count), edges) - 1]
        weights = rng.dirichlet(np.ones(frame_count), 48)
        band = compute_band(
            model,
            draws=np.tile(model, (48, 1)),
            observed=indicators.mean(axis=0),
            observed_draws=weights @ indicators,
            is_histogram=True,
        )
        is_covered.append(((band.lower <= truth) & (truth <= band.upper))[22:26])
    assert 0.85 <= np.mean(is_covered) <= 0.97


def test_band_covers_truth_where_repair_shifted_estimate(rng):
    truth = np.full(30, 2.0)
    estimate = truth.copy()
    estimate[10] += 0.2
    is_covered = []
    for noise in rng.normal(0, 0.1, (100, 49, 30)):
        draws = truth + rng.normal(0, 0.01, (48, 30))
        observed = truth + noise[0]
        band = compute_band(
            estimate, draws=draws, observed=observed, observed_draws=observed + noise[1:], is_repaired=True
        )
        is_covered.append(band.lower[10] < truth[10])
    assert np.mean(is_covered) >= 0.85
