import mdtraj as md
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import engine
from benchmarks import scores
from engine import InputError
from tests.support.backbone import compute_backbone_angles
from tests.support.molecules import create_ethylbenzene


def test_samples_match_independent_simulation(run, reference):
    actual = scores.compute_scores(run.sample(10_000), reference)
    assert actual["rama_js"] < 0.06
    assert actual["rg_w1"] < 0.2
    assert actual["valid"] >= 0.99
    assert abs(actual["excess_kt"]) < 3


def test_same_seed_reproduces_fit_and_samples(run, training):
    np.testing.assert_array_equal(engine.fit(training, frames=200).sample(50, seed=3).xyz, run.sample(50, seed=3).xyz)


def test_different_seed_changes_samples(run):
    assert not np.allclose(run.sample(50, seed=4).xyz, run.sample(50, seed=3).xyz)


def test_encode_decode_round_trip_restores_backbone(run, reference):
    frames = reference[::50]
    errors = compute_backbone_angles(run.decode(run.encode(frames))) - compute_backbone_angles(frames)
    assert np.median(np.abs((errors + 180) % 360 - 180)) < 8


def test_encoding_is_invariant_to_rigid_motion(run, reference, rng):
    frames = reference[::50]
    moved_positions = frames.xyz @ Rotation.random(rng=rng).as_matrix() + 1
    np.testing.assert_allclose(run.encode(moved_positions), run.encode(frames), atol=1e-4)


def test_encode_accepts_single_structure(run, reference):
    frames = reference[::50]
    np.testing.assert_allclose(run.encode(frames.xyz[0]), run.encode(frames)[:1], atol=1e-9)


def test_decoded_draws_have_mean_and_std_of_bond_length(run):
    point = run.latent_space.max_density_point
    lengths = md.compute_distances(run.decode(point, draws=2000), [[8, 10]])
    assert lengths.mean() == pytest.approx(md.compute_distances(run.decode(point), [[8, 10]])[0, 0], abs=3e-4)
    assert lengths.std() == pytest.approx(md.compute_distances(run.data.frames, [[8, 10]]).std(), rel=0.15)


@pytest.mark.parametrize(
    "options",
    [{"dimensions": 1}, {"dimensions": 4}, {"coordinates": "cartesian", "noise": "independent", "repair": False}],
)
def test_non_default_settings_reproduce_radius_of_gyration(training, options):
    run = engine.fit(training, frames=150, max_kernels=8, **options)
    assert md.compute_rg(run.sample(3000)).mean() == pytest.approx(md.compute_rg(training).mean(), rel=0.015)
    band = run.bands("rg")
    assert (band.upper - band.lower).max() > 0


@pytest.fixture(scope="module")
def ethylbenzene_run():
    return engine.fit(create_ethylbenzene(150, has_bonds=False))


def test_ring_molecule_without_listed_bonds_gives_valid_samples(ethylbenzene_run):
    assert scores.compute_valid_fraction(ethylbenzene_run.sample(500), create_ethylbenzene(150)) > 0.99


def test_molecule_without_backbone_has_no_dihedral_observables(ethylbenzene_run):
    assert ethylbenzene_run.observables == ("rg", "rmsd", "bonds")
    with pytest.raises(InputError, match="no phi"):
        ethylbenzene_run.bands("phi")


def test_two_molecules_use_cartesian_coordinates(training):
    dimer = training[:60].stack(md.Trajectory(training.xyz[60:120] + 1.5, training.topology))
    assert engine.fit(dimer, max_kernels=2).info()["coordinates"] == "cartesian"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.decode([0.5, 1.2]), "unit box"),
        (lambda run: run.decode([0.5, np.nan]), "finite"),
        (lambda run: run.decode([0.5, 0.5, 0.5]), "shape"),
        (lambda run: run.sample(0), "between 1 and"),
        (lambda run: run.sample(3.0), "`count` must be an integer"),
        (lambda run: run.sample(3, seed=None), "`seed` must be an integer"),
        (lambda run: run.sample(10**12), "between 1 and"),
        (lambda run: run.sample(1, field=0.0), "`field` does not apply"),
        (lambda run: run.bands("phi", 90), "between 0 and 1"),
        (lambda run: run.bands("phi", temperature=300), "`temperature` does not apply"),
        (lambda run: run.openmm_variables(), "no differentiable encoder"),
        (lambda run: engine.fit(run.data.frames, kernels=3), "no setting `kernels`"),
        (lambda run: engine.fit(run.data.frames[[0] * 20]), "same structure"),
        (lambda run: engine.fit(run.data.frames[[0, 1] * 10]), "rank 1"),
    ],
)
def test_invalid_arguments_raise_input_error(run, call, message):
    with pytest.raises(InputError, match=message):
        call(run)
