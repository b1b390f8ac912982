"""A simulation that oversamples the α basin, reweighted through the command's flags."""

import numpy as np
import pytest

import engine
from tests.support.commands import run_command
from tests.support.datasets import load_input
from tests.support.structures import is_alpha_basin

KT = 0.0083144626 * 330
ALPHA_ENHANCEMENT = 6.0


@pytest.fixture(scope="module")
def biased_frames(reference):
    factors = compute_bias_factors(reference)
    return reference[np.random.default_rng(0).choice(len(reference), 800, p=factors / factors.sum())]


@pytest.fixture(scope="module")
def fit_arguments(biased_frames, tmp_path_factory):
    """All but the temperature, the unit and the output."""
    directory = tmp_path_factory.mktemp("biased")
    biased_frames.save(str(directory / "biased.h5"))
    biases = -KT * np.log(compute_bias_factors(biased_frames))
    rows = "".join(f" {time}.0 0.5 {bias:.6f}\n" for time, bias in enumerate(biases))
    (directory / "COLVAR").write_text("#! FIELDS time d1 opes.bias\n#! SET min_d1 0\n" + rows)
    return "fit", directory / "biased.h5", "--columns", directory / "COLVAR", "--log-weights", "opes.bias"


@pytest.fixture(scope="module")
def reweighted_run(fit_arguments, tmp_path_factory):
    path = tmp_path_factory.mktemp("reweighted") / "fit.grain"
    result = run_command(*fit_arguments, "--bias-temperature", 330, "--bias-unit", "kJ/mol", "--out", path)
    assert result.returncode == 0, result.stderr
    return engine.load(path)


def compute_bias_factors(frames):
    return np.where(is_alpha_basin(frames), ALPHA_ENHANCEMENT, 1.0)


def test_missing_temperature_names_the_flag(fit_arguments, tmp_path):
    assert "--bias-temperature" in run_command(*fit_arguments, "--out", tmp_path / "fit.grain").stderr


def test_band_covers_the_unbiased_population(reweighted_run, reference):
    expected = is_alpha_basin(reference).mean()
    band = reweighted_run.bands("basins")
    assert is_alpha_basin(reweighted_run.data.frames).mean() > 3 * expected
    assert band.lower[0] < expected < band.upper[0] < 1.3 * expected


def test_samples_have_the_unbiased_population(reweighted_run, reference):
    assert is_alpha_basin(reweighted_run.sample(20_000)).mean() == pytest.approx(
        is_alpha_basin(reference).mean(), abs=0.025
    )


def test_effective_frames_are_the_ess_of_the_weights(reweighted_run, biased_frames):
    weights = 1 / compute_bias_factors(biased_frames)
    assert reweighted_run.info()["effective_frames"] == pytest.approx(weights.sum() ** 2 / (weights**2).sum(), rel=0.2)


def test_shifted_log_weights_give_the_weights_of_the_bias(reweighted_run, biased_frames):
    dataset = load_input(biased_frames, log_weights=700 - np.log(compute_bias_factors(biased_frames)))
    np.testing.assert_allclose(dataset.weights, reweighted_run.data.weights, rtol=1e-5)
