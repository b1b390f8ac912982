"""Samples keep the wells, the hydrogen bonds and the energies of their frames, and are new structures."""

import mdtraj as md
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import engine
from benchmarks import peptide_scores, scores
from benchmarks.dihedral_scores import compute_total_variations
from tests.support.helix import simulate_cold_helix
from tests.support.molecules import create_topology
from tests.support.rotamers import create_linear_molecule, measure_dihedrals

WELL_STD_DEG = 12


@pytest.fixture(scope="module")
def chain_samples(chain_run):
    return chain_run.sample(900)


@pytest.fixture(scope="module")
def chain_scores(chain_samples, chain_frames):
    """Of the samples and of the training frames, against the held-out frames."""
    training = chain_frames[::2]
    held_out = peptide_scores.compute_statistics(chain_frames[1::2], training)
    return [
        peptide_scores.compare_statistics(peptide_scores.compute_statistics(frames, training), held_out)
        for frames in (chain_samples, training)
    ]


def create_alcohol(hydroxyl_wells, probabilities, rng, frame_count=600):
    """Propanol's heavy atoms and its hydroxyl hydrogen. The latent variables do not follow that hydrogen."""
    heavy_dihedrals = rng.choice([-60, 60, 180], frame_count)
    hydroxyl_dihedrals = rng.choice(hydroxyl_wells, frame_count, p=probabilities)
    return create_linear_molecule("CCCOH", rng.normal(np.c_[heavy_dihedrals, hydroxyl_dihedrals], WELL_STD_DEG))


def test_chain_keeps_hydrogen_bonds(chain_scores):
    actual, expected = chain_scores
    assert actual["hbond_ratio"] == pytest.approx(expected["hbond_ratio"], rel=0.07)


@pytest.mark.parametrize("score", ["contact_rmse", "dssp_mae", "residue_js"])
def test_chain_is_as_near_to_held_out_frames_as_its_training_frames(chain_scores, score):
    actual, expected = chain_scores
    assert actual[score] <= 1.1 * expected[score] + 0.005


def test_chain_samples_are_new_structures(chain_scores):
    assert 0.5 <= chain_scores[0]["nearest_ratio"] <= 1.3


def test_chain_samples_are_valid(chain_samples, chain_frames):
    assert scores.compute_valid_fraction(chain_samples, chain_frames) >= 0.99


def test_chain_samples_have_thermal_energies(chain_samples, chain_frames):
    assert abs(scores.compute_scores(chain_samples[:300], chain_frames[::2])["excess_kt"]) < 0.08 * chain_frames.n_atoms


def test_cold_helix_keeps_its_fluctuations():
    frames = simulate_cold_helix()
    samples = engine.fit(frames).sample(60)
    heavy_atoms = frames.topology.select("mass > 2")
    actual, expected = (md.rmsd(each[:], frames[:], 15, atom_indices=heavy_atoms).mean() for each in (samples, frames))
    assert 0.8 * expected < actual < 1.3 * expected
    assert scores.compute_valid_fraction(samples, frames) == 1


@pytest.mark.parametrize("model", ["adaptive", "vae"])
def test_hydroxyl_keeps_both_wells_and_its_barrier(model, rng):
    frames = create_alcohol([-45, 75], [0.6, 0.4], rng)
    (dihedrals,) = measure_dihedrals(engine.fit(frames, model=model).sample(6_000), [[1, 2, 3, 4]]).T
    edges = np.arange(-180, 181, 30)
    expected = np.diff(0.6 * stats.norm.cdf(edges, -45, WELL_STD_DEG) + 0.4 * stats.norm.cdf(edges, 75, WELL_STD_DEG))
    assert np.abs(np.histogram(dihedrals, edges)[0] / len(dihedrals) - expected).sum() / 2 < 0.06
    assert np.mean(np.abs(dihedrals - 15) < 10) < 0.002


@settings(max_examples=6)
@given(population=st.floats(0.02, 0.98), seed=st.integers(0, 2**32 - 1))
def test_well_populations_equal_weighted_counts(population, seed):
    rng = np.random.default_rng(seed)
    frames = create_alcohol([-70, 70], [population, 1 - population], rng, frame_count=150)
    log_weights = rng.normal(size=len(frames))
    samples = engine.fit(frames, log_weights=log_weights, max_kernels=0).sample(5_000)
    expected = np.average(measure_dihedrals(frames, [[1, 2, 3, 4]])[:, 0] < 0, weights=np.exp(log_weights))
    assert np.mean(measure_dihedrals(samples, [[1, 2, 3, 4]]) < 0) == pytest.approx(expected, abs=0.003)


def test_correlated_wells_are_not_recombined(rng):
    wells = np.array([[60, 180, 60], [180, 60, -60]])[rng.integers(2, size=300)]
    samples = engine.fit(create_linear_molecule("CCCCCC", rng.normal(wells, 10))).sample(2_000)
    first, _, last = measure_dihedrals(samples, np.arange(3)[:, None] + np.arange(4)).T
    assert np.array_equal(np.abs(first) < 120, last > 0)


def test_ring_keeps_both_puckers(rng):
    """An envelope of five atoms, whose first atom lies above or below the plane of the others."""
    angles = np.arange(5) * 2 * np.pi / 5
    positions = np.tile(0.128 * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(5)]), (400, 1, 1))
    positions[:, 0, 0] = 0.112
    positions[:, 0, 2] = rng.choice([-0.055, 0.055], len(positions), p=[0.3, 0.7])
    topology = create_topology("CCCCC", [(atom, (atom + 1) % 5) for atom in range(5)])
    frames = md.Trajectory(positions + rng.normal(0, 0.002, positions.shape), topology)
    samples = engine.fit(frames).sample(2_000)
    assert max(compute_total_variations(samples, frames).values()) < 0.05
    assert np.abs(measure_dihedrals(samples, [[0, 1, 2, 3]])).min() > 8
    assert scores.compute_valid_fraction(samples, frames) > 0.99


def test_macrocycle_stays_closed(rng):
    angles = np.arange(16) * 2 * np.pi / 16
    crown = np.column_stack([0.32 * np.cos(angles), 0.32 * np.sin(angles), 0.043 * (-1) ** np.arange(16)])
    bending = rng.normal(0, 0.04, (80, 1, 2)) @ np.array([np.cos(2 * angles), np.sin(2 * angles)])
    positions = crown + bending.mT * [0, 0, 1] + rng.normal(0, 0.001, (80, 16, 3))
    frames = md.Trajectory(positions, create_topology("C" * 16, [(atom, (atom + 1) % 16) for atom in range(16)]))
    samples = engine.fit(frames).sample(200)
    bonds = [(first.index, second.index) for first, second in frames.topology.bonds]
    actual, expected = (md.compute_distances(each, bonds) for each in (samples, frames))
    np.testing.assert_allclose(actual.mean(axis=0), expected.mean(axis=0), atol=0.003)
    assert np.median([md.rmsd(frames[:], sample).min() for sample in samples[:40]]) > 0.005
