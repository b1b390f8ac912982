import numpy as np
import pytest

from engine import InputError
from engine.uncertainty.reweighting import has_sufficient_ess
from tests.support.double_well import compute_probability

BINS = (-4, 4, 16)
BIN_WIDTH = 0.5


@pytest.mark.parametrize("kt", [1.0, 0.7, 1.3])
def test_reweighted_band_covers_quadrature(double_well_run, kt):
    band = double_well_run.bands("x1", 0.99, bins=BINS, temperature=kt)
    probabilities = [
        compute_probability(center - BIN_WIDTH / 2, center + BIN_WIDTH / 2, kt) for center in band.position
    ]
    expected = np.array(probabilities) / BIN_WIDTH
    is_covered = (band.lower <= expected) & (expected <= band.upper)
    assert is_covered[expected > 1e-3].all()
    assert (band.upper > 0).all()
    assert (band.upper - band.lower)[expected.argmax()] < 0.05 * expected.max()


def test_density_is_normalized_over_samples_outside_bins(double_well_run):
    band = double_well_run.bands("x1", bins=(-2.5, 0, 5))
    assert band.estimate.sum() * BIN_WIDTH == pytest.approx(compute_probability(-2.5, 0), abs=0.01)


def test_heavy_tailed_weights_have_insufficient_ess(rng):
    assert not has_sufficient_ess(4 * rng.standard_normal(20_000))


def test_band_at_distant_temperature_raises_input_error(double_well_run):
    with pytest.raises(InputError, match="The effective sample size is"):
        double_well_run.bands("x1", temperature=0.002)
