"""Samples of the global decoder for a long chain and a folded helix, both of which require repair."""

import mdtraj as md
import numpy as np
import pytest

import engine
from benchmarks import scores
from engine import InputError
from tests.support.examples import load_example_frames
from tests.support.helix import simulate_cold_helix
from tests.support.molecules import create_ethylbenzene
from tests.support.run_assertions import assert_same_run


@pytest.fixture(scope="module")
def chain_frames():
    return load_example_frames("ala15", "training")


@pytest.fixture(scope="module")
def chain_run(chain_frames):
    return engine.fit(chain_frames[::2], decoder="global")


@pytest.fixture(scope="module")
def chain_samples(chain_run):
    return chain_run.sample(600)


@pytest.fixture(scope="module")
def held_out_scores(chain_samples, chain_frames):
    return scores.compute_scores(chain_samples, chain_frames[1::2])


@pytest.fixture(scope="module")
def helix_frames():
    return simulate_cold_helix()


@pytest.fixture(scope="module")
def helix_run(helix_frames):
    return engine.fit(helix_frames, decoder="global")


@pytest.fixture(scope="module")
def helix_samples(helix_run):
    return helix_run.sample(50)


def test_chain_samples_have_valid_geometry(held_out_scores):
    assert held_out_scores["valid"] >= 0.95


def test_chain_samples_match_held_out_distributions(held_out_scores):
    assert held_out_scores["rama_js"] < 0.08
    assert held_out_scores["rg_w1"] < 0.25
    assert held_out_scores["excess_kt"] < 60


def test_chain_samples_differ_from_training_frames(chain_samples, chain_frames):
    assert scores.compute_nearest_rmsds(chain_samples[:50], chain_frames[::2]).min() > 0.03


def test_chain_samples_without_repair_are_often_invalid(chain_frames):
    samples = engine.fit(chain_frames[::2], repair=False).sample(300)
    assert scores.compute_valid_fraction(samples, chain_frames) < 0.8


def test_chain_save_load_round_trip(chain_run, tmp_path):
    chain_run.save(tmp_path / "fit.grain")
    assert_same_run(engine.load(tmp_path / "fit.grain"), chain_run)


def test_relax_lowers_sample_energy_and_preserves_conformation(chain_run):
    samples = chain_run.sample(2)
    relaxed = engine.relax(samples)
    assert (scores.compute_energies(relaxed) < scores.compute_energies(samples) - 300).all()
    assert np.linalg.norm(relaxed.xyz - samples.xyz, axis=2).mean() < 0.06


def test_relax_rejects_molecule_without_force_field_parameters():
    with pytest.raises(InputError, match="does not cover"):
        engine.relax(create_ethylbenzene(1))


def test_folded_molecule_selects_cartesian_coordinates(helix_run):
    assert helix_run.info()["coordinates"] == "cartesian"


def test_folded_samples_have_valid_geometry(helix_run, helix_samples, helix_frames):
    assert scores.compute_valid_fraction(helix_samples, helix_frames) == 1
    assert helix_run.geometry(helix_samples)["bond_error"].max() < 0.015


def test_folded_samples_preserve_the_fold(helix_samples, helix_frames):
    # Hydrogens are excluded: samples have random methyl rotations, which the short simulation does not.
    heavy_atoms = helix_frames.topology.select("mass > 2")

    def compute_mean_rmsd(frames):
        # `md.rmsd` centers its arguments in place, so it is given copies.
        return md.rmsd(frames[:], helix_frames[:], frame=15, atom_indices=heavy_atoms).mean()

    assert compute_mean_rmsd(helix_samples) < 1.3 * compute_mean_rmsd(helix_frames)
