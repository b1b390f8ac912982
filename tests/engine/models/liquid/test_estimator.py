from dataclasses import replace

import mdtraj as md
import numpy as np
import pytest

import engine
from engine import InputError
from tests.support.run_assertions import assert_same_run
from tests.support.water_runs import compute_rms, load_reference_curve


@pytest.fixture(scope="module")
def sines_run(water):
    return engine.fit(water, model="liquid", basis="sines", three_body="fixed", temperature=300)


@pytest.fixture(scope="module")
def loaded_run(water_run, tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "water.grain"
    water_run.save(path)
    return engine.load(path)


def test_learned_three_body_strength_is_near_that_of_the_thesis(water_run):
    assert water_run.info()["three_body_strength"] == pytest.approx(0.96, abs=0.1)


def test_stop_reason_is_converged(water_run):
    assert water_run.info()["stop_reason"] == "converged"


def test_ard_prunes_sines(sines_run):
    assert sines_run.history[-1].estimate.is_pruned.sum() >= 3


def test_fixed_three_body_strength_stays_at_one(sines_run):
    assert sines_run.info()["three_body_strength"] == pytest.approx(1, abs=1e-4)


def test_sine_basis_reproduces_the_rdf(sines_run):
    assert compute_rms(sines_run.bands("rdf", bins=(0, 0.725, 145)).estimate - load_reference_curve("rdf")) < 0.03


def test_temperature_is_read_from_the_simulation_record():
    assert engine.train(engine.example("water"), model="liquid", frames=5).result().settings.temperature == 300


def test_save_load_round_trip(water_run, loaded_run):
    assert_same_run(loaded_run, water_run)


def test_loaded_run_gives_the_same_samples(water_run, loaded_run):
    np.testing.assert_array_equal(loaded_run.sample_beads(2), replace(water_run).sample_beads(2))


@pytest.mark.parametrize(
    ("transform", "message"),
    [
        (lambda frames: md.Trajectory(frames.xyz, frames.topology), "needs a periodic box"),
        (lambda frames: frames.atom_slice(range(298)), r"mixture: 99 × HOH \(3 atoms\), 1 × HOH \(1 atoms\)"),
    ],
)
def test_invalid_frames_raise_input_error(water, transform, message):
    with pytest.raises(InputError, match=message):
        engine.fit(transform(water[:6]), model="liquid")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": 0.8}, r"beyond half the smallest box, 0\.727"),
        ({"cutoff": 0.1}, "`cutoff` must be between"),
        ({"select": "resid < 5"}, "at least 30 molecules"),
        ({"temperature": -3}, "`temperature` must be a positive number"),
        ({"three_body": "fixed"}, "needs the frames' `temperature`"),
        ({"basis": "wavelets"}, "Unknown `basis`"),
    ],
)
def test_invalid_options_raise_input_error(water, options, message):
    with pytest.raises(InputError, match=message):
        engine.fit(water[:6], model="liquid", **options)
