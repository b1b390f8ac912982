import numpy as np
import pytest

from engine import InputError
from engine.simulation.gas import compute_viscosity
from tests.support.calibration import KRYPTON_MOLAR_MASS, calibrate_krypton, start_krypton_training


@pytest.fixture(scope="module")
def customized_run():
    return calibrate_krypton(leave_out="Synthetic 2", priors={"epsilon": (150, 160)}, particles=300)


def test_leave_out_removes_group_case_insensitively(customized_run, krypton_run):
    all_labels = krypton_run.info()["models"]["hierarchical"]["groups"].keys()
    labels = customized_run.info()["models"]["hierarchical"]["groups"].keys()
    assert all_labels - labels == {"synthetic 2"}


def test_other_priors_keep_their_defaults(customized_run, krypton_run):
    assert customized_run.info()["priors"] == krypton_run.info()["priors"] | {"epsilon": "150:160"}


def test_custom_prior_bounds_posterior(customized_run):
    assert 150 < customized_run.info()["models"]["pooled"]["epsilon"] < 160


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"units": {"viscosity": "Pa s"}}, "Check the units"),
        ({"priors": {"noise": "-1:1"}}, "negative values"),
        ({"priors": {"depth": 1}}, "Unknown prior 'depth'"),
        ({"priors": {"epsilon": 180, "sigma": 0.36, "noise": 0.1}}, "nothing to calibrate"),
        ({"parameters": {"sigma": 0.36}}, "must name epsilon and then sigma"),
        ({"leave_out": "missing"}, "Unknown group 'missing'"),
        ({"group": "color"}, "No column .* is the group"),
    ],
)
def test_invalid_options_raise_input_error(options, message):
    with pytest.raises(InputError, match=message):
        calibrate_krypton(**options)


def test_predict_curve_evaluates_forward_model(krypton_run):
    curve = krypton_run.estimator.predict_curve(np.array([180, 0.36]))
    np.testing.assert_allclose(curve.values, compute_viscosity(180, 0.36, curve.abscissas, KRYPTON_MOLAR_MASS))


def test_potential_curve_has_minimum_of_lennard_jones(krypton_run):
    curve = krypton_run.estimator.compute_potential_curve(np.array([180, 0.36]))
    assert curve.values.min() == pytest.approx(-180, rel=0.005)
    assert curve.abscissas[curve.values.argmin()] == pytest.approx(2 ** (1 / 6) * 0.36, rel=0.01)


def test_absolute_residuals_are_differences():
    estimator = start_krypton_training(noise="absolute").result().estimator
    curve = estimator.predict_curve(estimator.pooled_estimate)
    np.testing.assert_allclose(estimator.compute_residuals(curve.abscissas, curve.values + 2), 2)


def test_relative_residuals_are_percentages():
    estimator = start_krypton_training(noise="relative").result().estimator
    curve = estimator.predict_curve(estimator.pooled_estimate)
    np.testing.assert_allclose(estimator.compute_residuals(curve.abscissas, 1.02 * curve.values), 2)
