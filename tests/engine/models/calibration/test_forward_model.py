"""Calibrating a user's function, which is neither saved nor pickled with the run."""

import pickle

import numpy as np
import pytest

import engine
from engine import InputError

GROUP_COUNT = 6
ROWS_PER_GROUP = 8
LINE_TABLE = {"x": [1, 2, 3], "value": [1.1, 1.9, 3.0]}


def evaluate_parabola(a, b, c, x):
    return a + b * x + c * x**2


def generate_parabola_data():
    """Each group's true parameters, and the table."""
    rng = np.random.default_rng(0)
    group_parameters = [1, -2, 3] + 0.3 * rng.standard_normal((GROUP_COUNT, 3))
    labels = np.repeat(range(GROUP_COUNT), ROWS_PER_GROUP)
    x = np.tile(np.linspace(-1, 1, ROWS_PER_GROUP), GROUP_COUNT)
    y = evaluate_parabola(*group_parameters[labels].T, x) + 0.02 * rng.standard_normal(len(x))
    return group_parameters, {"lab": labels, "x": x, "y": y}


TRUE_GROUP_PARAMETERS, PARABOLA_TABLE = generate_parabola_data()


@pytest.fixture(scope="module")
def loaded_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("calibration") / "run"
    parameters = dict.fromkeys("abc", 0)
    engine.calibrate(
        PARABOLA_TABLE, forward=evaluate_parabola, parameters=parameters, measured="y", particles=500, out=path
    )
    return engine.load(path)


def test_three_parameters_are_recovered_for_each_group(loaded_run):
    draws = loaded_run.model.posteriors["hierarchical"].group_parameters
    np.testing.assert_allclose(draws.mean(axis=0), TRUE_GROUP_PARAMETERS, atol=0.06)


def test_loaded_run_predicts_on_default_grid(loaded_run):
    expected = evaluate_parabola(*TRUE_GROUP_PARAMETERS.T, x=1).mean()
    assert loaded_run.bands("y").estimate[-1] == pytest.approx(expected, abs=0.15)


def test_loaded_run_samples_parameters(loaded_run):
    assert loaded_run.sample(5).shape == (5, 3)


def test_loaded_run_rejects_custom_bins(loaded_run):
    with pytest.raises(InputError, match="does not hold its forward model"):
        loaded_run.bands("y", bins=(0, 2, 4))


def test_run_with_local_function_can_be_pickled():
    run = engine.calibrate(LINE_TABLE, forward=lambda slope, x: slope * x, parameters={"slope": 1}, particles=200)
    run.bands("value", bins=(0, 2, 4))
    unpickled_run = pickle.loads(pickle.dumps(run))
    np.testing.assert_array_equal(unpickled_run.bands("value").upper, run.bands("value").upper)


@pytest.mark.parametrize(
    ("forward", "parameters", "message"),
    [
        (lambda slope, x: slope * x, None, "Give either"),
        (lambda slope, x: slope * x, {"offset": 1}, "no argument 'offset'"),
        (lambda noise, x: noise * x, {"noise": 1}, "'noise' in `parameters` is reserved"),
        (lambda slope, x: x, {"slope": 1}, "must return an array of shape"),
        (lambda slope, x: np.log(slope) * x, {"slope": -1}, "not finite at the initial values"),
    ],
    ids=["no parameters", "unknown parameter", "reserved name", "wrong shape", "not finite"],
)
def test_invalid_forward_model_raises_input_error(forward, parameters, message):
    with pytest.raises(InputError, match=message):
        engine.calibrate(LINE_TABLE, forward=forward, parameters=parameters)
