import mdtraj as md
import numpy as np
import pytest

import engine
from benchmarks import scores
from engine import InputError
from tests.support.rotamers import create_linear_molecule, measure_dihedrals


def compute_step_rmsds(frames):
    return np.array([md.rmsd(frames[index], frames[index + 1]).item() for index in range(len(frames) - 1)])


@pytest.fixture(scope="module")
def two_state_run():
    rng = np.random.default_rng(0)
    wells = np.array([[60, 60], [180, 180]])[rng.integers(2, size=200)]
    return engine.fit(create_linear_molecule("CCCCC", rng.normal(wells, 10)))


@pytest.fixture(scope="module")
def chain_path(chain_run):
    points = chain_run.model.training_points
    return chain_run.path(points[[points[:, 0].argmin(), points[:, 0].argmax()]])


@pytest.mark.parametrize("draws", [0, 1])
def test_decoded_structures_encode_to_their_points(chain_run, draws):
    points = chain_run.model.training_points[::5]
    errors = chain_run.encode(chain_run.decode(points, draws)) - points
    assert (np.sqrt(np.mean(errors**2, axis=0)) < 0.3 * points.std(axis=0)).all()


def test_decoded_structures_are_valid(chain_run, chain_frames, rng):
    assert scores.compute_valid_fraction(chain_run.decode(rng.random((60, 2))), chain_frames) == 1


def test_point_between_two_states_decodes_to_one_of_them(two_state_run):
    points = two_state_run.model.training_points
    line = np.linspace(points[points[:, 0].argmin()], points[points[:, 0].argmax()], 41)
    dihedrals = measure_dihedrals(two_state_run.decode(line, smooth=False), [[0, 1, 2, 3], [1, 2, 3, 4]]) % 360
    is_in_state = [(np.abs(dihedrals - well) < 35).all(axis=1) for well in (60, 180)]
    assert np.logical_or(*is_in_state).all()
    assert all(np.any(is_in_state, axis=1))


def test_film_is_continuous(chain_run, chain_path):
    film_steps = compute_step_rmsds(chain_run.decode(chain_path))
    assert film_steps.max() < 3 * np.median(film_steps)
    assert film_steps.max() < compute_step_rmsds(chain_run.decode(chain_path, smooth=False)).max() / 3


def test_film_connects_the_structures_of_its_ends(chain_run, chain_path):
    np.testing.assert_allclose(
        chain_run.decode(chain_path).xyz[[0, -1]], chain_run.decode(chain_path[[0, -1]]).xyz, atol=1e-3
    )


def test_film_is_valid(chain_run, chain_path, chain_frames):
    assert scores.compute_valid_fraction(chain_run.decode(chain_path), chain_frames) >= 0.98


def test_unevenly_spaced_points_are_decoded_independently(chain_run):
    points = chain_run.model.training_points[:12]
    np.testing.assert_array_equal(chain_run.decode(points).xyz[5], chain_run.decode(points[5]).xyz[0])


def test_film_refuses_draws(run):
    with pytest.raises(InputError, match="draws=0"):
        run.decode([[0.4, 0.4], [0.6, 0.6]], draws=2, smooth=True)
