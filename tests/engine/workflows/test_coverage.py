from dataclasses import replace

import pytest

from engine.workflows.coverage import run_coverage_experiment

TRIAL_COUNT = 8


@pytest.fixture(scope="module")
def experiment():
    return run_coverage_experiment(frame_count=20, trial_count=TRIAL_COUNT, seed=0)


def test_exact_magnetization_is_that_of_the_transfer_matrix(experiment):
    assert experiment.exact_magnetization == pytest.approx(0.295828, abs=1e-6)


def test_trials_have_independent_datasets(experiment):
    assert len({run.data.values.tobytes() for run in experiment.runs}) == TRIAL_COUNT


def test_intervals_at_a_high_level_cover_the_exact_value(experiment):
    assert experiment.compute_intervals(0.999).covering_count == TRIAL_COUNT


@pytest.mark.parametrize("magnetization", [-0.9, 0.9])
def test_intervals_do_not_cover_a_distant_value(experiment, magnetization):
    assert replace(experiment, exact_magnetization=magnetization).compute_intervals(0.9).covering_count == 0


def test_laplace_intervals_are_narrower_than_bootstrap_intervals(experiment):
    bootstrap = experiment.compute_intervals(0.9, "bootstrap")
    laplace = experiment.compute_intervals(0.9, "laplace")
    assert (laplace.upper - laplace.lower).mean() < (bootstrap.upper - bootstrap.lower).mean()
