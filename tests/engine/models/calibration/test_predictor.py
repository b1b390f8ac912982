import numpy as np
import pytest

from engine import InputError
from tests.support.calibration import start_krypton_training


@pytest.fixture(scope="module")
def interrupted_run():
    """Stopped at the posterior of the pooled model, which is sampled first."""
    training = start_krypton_training(particles=200)
    while next(training).posterior is None:
        pass
    return training.result()


def test_band_covers_measurements(krypton_run):
    band = krypton_run.bands("viscosity")
    temperatures, values = krypton_run.estimator.problem.get_measurement_curve()
    lower = np.interp(temperatures, band.position, band.lower)
    upper = np.interp(temperatures, band.position, band.upper)
    assert ((lower < values) & (values < upper)).mean() > 0.9


def test_custom_bins_agree_with_stored_curves(krypton_run):
    default_band = krypton_run.bands("viscosity")
    band = krypton_run.bands("viscosity", bins=(500, 700, 4))
    np.testing.assert_allclose(band.position, [525, 575, 625, 675])
    expected = np.interp(band.position, default_band.position, default_band.estimate)
    np.testing.assert_allclose(band.estimate, expected, rtol=0.005)


def test_potential_depth_is_epsilon(krypton_run):
    epsilon = krypton_run.info()["models"]["hierarchical"]["epsilon"]
    assert krypton_run.bands("potential").estimate.min() == pytest.approx(-epsilon, rel=0.02)


def test_interrupted_run_summarizes_finished_candidates(interrupted_run):
    assert list(interrupted_run.info()["models"]) == ["pooled"]


def test_interrupted_run_predicts_with_finished_candidate(interrupted_run):
    band = interrupted_run.bands("viscosity-pooled")
    assert (band.lower < band.upper).all()


@pytest.mark.parametrize("observable", ["viscosity", "potential"])
def test_interrupted_run_rejects_band_of_unfinished_candidate(interrupted_run, observable):
    with pytest.raises(InputError, match="stopped before the hierarchical model"):
        interrupted_run.bands(observable)


def test_interrupted_run_rejects_sampling(interrupted_run):
    with pytest.raises(InputError, match="stopped before the hierarchical model"):
        interrupted_run.sample(1)
