import json

import mdtraj as md
import numpy as np
import pytest

import engine
from engine.observables.interactions import InteractionMeter
from tests.support.examples import load_example_frames


@pytest.fixture(scope="module")
def chain_frames():
    return load_example_frames("ala15", "training")[::3]


def test_local_decoder_passes(chain_frames):
    check = engine.fit(chain_frames).info()["sample_check"]
    assert check["passed"]
    assert check["held_out_frames"] == len(chain_frames) // 4
    assert json.loads(json.dumps(check)) == check


def test_global_decoder_fails_on_hydrogen_bonds(chain_frames):
    check = engine.fit(chain_frames, decoder="global", max_kernels=5).info()["sample_check"]
    assert not check["passed"]
    assert not check["hydrogen_bonds"]["passed"]
    counts = check["hydrogen_bonds_per_structure"]
    assert counts["samples"] < 0.9 * counts["training_frames"]


def test_held_out_frames_do_not_influence_the_samples(training):
    """Only the held-out blocks are in the α basin, so ψ has disjoint distributions in the two parts."""
    psi = np.degrees(md.compute_psi(training)[1][:, 0])
    is_held_out = np.arange(100) // 5 % 4 == 2
    indices = np.empty(100, dtype=int)
    indices[is_held_out] = np.flatnonzero(np.abs(psi + 40) < 30)[:25]
    indices[~is_held_out] = np.flatnonzero(psi > 120)[:75]
    frames = md.Trajectory(training.xyz[indices], training.topology)
    assert engine.fit(frames).info()["sample_check"]["dihedrals"]["sample_error"] > 0.99


def test_too_few_frames_have_no_check(training):
    assert engine.fit(training[:19]).info()["sample_check"] is None


def test_hydrogen_bond_probabilities_match_mdtraj(chain_frames):
    probabilities = InteractionMeter(chain_frames.topology, False).measure_profile(chain_frames.xyz).hydrogen_bonds
    hydrogens, oxygens = (chain_frames.topology.select(f"name {name}") for name in "HO")
    # N–H of residue i + 4, and C=O of residue i.
    pairs = np.column_stack([hydrogens[3:], oxygens[:-3]])
    expected = (md.compute_distances(chain_frames, pairs) < 0.26).mean(axis=0)
    assert expected.max() > 0.3
    np.testing.assert_allclose(probabilities[*pairs.T], expected)


def test_held_out_frames_without_weight_have_no_check(training):
    log_weights = np.where(np.arange(40) // 2 % 4 == 2, -50.0, 0.0)
    assert engine.fit(training[:40], log_weights=log_weights).info()["sample_check"] is None
