"""Learning potentials, against quadrature and closed forms."""

import pickle
from itertools import islice

import numpy as np
import pytest
import torch

import engine
from engine import InputError
from tests.support.double_well import compute_probability, integrate_boltzmann_factor
from tests.support.run_assertions import assert_same_run

WELL_CENTERS = torch.tensor([[-3.0, 0, 0], [3, 2, 0], [0, -3, 2]])
WELL_POPULATIONS = torch.tensor([0.7, 0.25, 0.05])
WELL_VARIANCE = 0.25


def compute_triple_well_energy(points):
    squared_distances = (points[:, None] - WELL_CENTERS).square().sum(dim=2)
    return -(WELL_POPULATIONS.log() - squared_distances / (2 * WELL_VARIANCE)).logsumexp(dim=1)


@pytest.fixture(scope="module")
def triple_well_path(tmp_path_factory):
    return tmp_path_factory.mktemp("triple_well") / "run"


@pytest.fixture(scope="module")
def triple_well_run(triple_well_path):
    return engine.learn(compute_triple_well_energy, bounds=[(-5, 5)] * 3, rounds=5, out=triple_well_path)


@pytest.fixture(scope="module")
def loaded_triple_well_run(triple_well_run, triple_well_path):
    return engine.load(triple_well_path)


def test_samples_populate_minor_well(double_well_run):
    right_fraction = np.mean(double_well_run.sample(100_000)[:, 0] > 0)
    assert right_fraction == pytest.approx(compute_probability(low=0), rel=0.3)


def test_free_energy_difference_matches_quadrature(double_well_run):
    expected = np.log(compute_probability(high=0) / compute_probability(low=0))
    assert double_well_run.info()["free_energy_of_right_well_kt"] == pytest.approx(expected, abs=0.05)


def test_log_partition_function_matches_quadrature(double_well_run):
    expected = np.log(integrate_boltzmann_factor() * np.sqrt(2 * np.pi))
    assert double_well_run.info()["log_z"] == pytest.approx(expected, abs=0.01)


def test_elbo_is_below_log_partition_function(double_well_run):
    summary = double_well_run.info()
    assert summary["log_z_bound"] < summary["log_z"]


def test_latent_variable_is_monotonic_in_x1(double_well_run):
    assert min(double_well_run.info()["rank_correlation_with_x1_in_each_well"]) > 0.95


def test_temperature_decreases_monotonically(double_well_run):
    temperatures = [snapshot.kt for snapshot in double_well_run.history]
    assert temperatures == sorted(temperatures, reverse=True)
    assert temperatures[0] > 2


def test_metropolis_baseline_stays_in_initial_well(double_well_run):
    assert np.mean(double_well_run.history[-1].walker_positions[..., 0] > 0) < 0.01


def test_function_log_partition_function_matches_closed_form(triple_well_run):
    assert triple_well_run.info()["log_z"] == pytest.approx(1.5 * np.log(2 * np.pi * WELL_VARIANCE), abs=0.02)


def test_function_samples_match_well_populations(loaded_triple_well_run):
    samples = loaded_triple_well_run.sample(20_000)
    well_indices = np.linalg.norm(samples[:, None] - WELL_CENTERS.numpy(), axis=2).argmin(axis=1)
    np.testing.assert_allclose(np.bincount(well_indices) / len(samples), WELL_POPULATIONS, atol=0.015)


def test_single_coordinate_far_from_origin():
    run = engine.learn(lambda points: (points[:, 0] - 50) ** 2 / 8, bounds=[(40, 60)], rounds=3)
    assert run.info()["log_z"] == pytest.approx(np.log(2 * np.sqrt(2 * np.pi)), abs=0.01)


def test_resuming_loaded_function_run_requires_energy(loaded_triple_well_run):
    with pytest.raises(InputError, match="Pass it again"):
        engine.learn(loaded_triple_well_run, rounds=6)


def test_resuming_with_energy_adds_round(loaded_triple_well_run, triple_well_run):
    resumed_run = engine.learn(loaded_triple_well_run, rounds=6, energy=compute_triple_well_energy)
    assert len(resumed_run.history) == len(triple_well_run.history) + 1


def test_pickling_omits_energy_function(triple_well_run):
    assert pickle.loads(pickle.dumps(triple_well_run)).estimator.energy_function is None


def test_resumed_run_equals_uninterrupted_run(double_well_run, tmp_path):
    training = engine.train("double-well", model="potential", rounds=6)
    list(islice(training, len(double_well_run.history) - 2))
    training.result().save(tmp_path / "run")
    assert_same_run(engine.learn(tmp_path / "run", out=tmp_path / "run"), double_well_run)


def test_resuming_at_higher_temperature_matches_quadrature(double_well_run):
    summary = engine.learn(double_well_run, temperature=2.0, rounds=4).info()
    assert summary["share_of_samples_in_right_well"] == pytest.approx(compute_probability(low=0, kt=2), abs=0.01)


@pytest.mark.parametrize(
    ("name", "value"), [("barrier", 4), ("tilt", 0), ("dimensions", 2), ("bounds", [(0, 1), (0, 1)])]
)
def test_resuming_rejects_changed_potential(double_well_run, name, value):
    with pytest.raises(InputError, match=f"`{name}` cannot change"):
        engine.learn(double_well_run, **{name: value})


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("double-well", {"bounds": [(0, 1), (0, 1)]}, "`bounds` applies only to an energy function"),
        ("double-well", {"energy": torch.square}, "`energy` applies only to a run that is resumed"),
        ("double-well", {"dimensions": 3}, "`dimensions` must be between 1 and 2"),
        (torch.square, {"bounds": [(0, 1)], "tilt": 1}, "`tilt` applies only to the double well"),
        (torch.square, {}, "needs `bounds`"),
        (torch.square, {"bounds": (0, 1)}, "needs `bounds`"),
        (torch.square, {"bounds": [(1, 0)]}, "needs `bounds`"),
        (torch.square, {"bounds": [(0, 1), (0,)]}, "needs `bounds`"),
        (torch.square, {"bounds": [(0, np.inf)]}, "needs `bounds`"),
    ],
)
def test_invalid_options_raise_input_error(target, options, message):
    with pytest.raises(InputError, match=message):
        engine.learn(target, **options)
