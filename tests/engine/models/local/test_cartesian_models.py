"""Two molecules have no common Z-matrix, so they get the local models of a large protein."""

import mdtraj as md
import numpy as np
import pytest

import engine
from benchmarks import scores
from benchmarks.dihedral_scores import compute_total_variations
from tests.support.helix import simulate_cold_helix
from tests.support.structures import create_dimer


@pytest.fixture(scope="module")
def helix_pair():
    helix = simulate_cold_helix()[:]
    return create_dimer(helix.superpose(helix), offset=3.0)


@pytest.fixture(scope="module")
def pair_run(helix_pair):
    return engine.fit(helix_pair[::2], select="all")


@pytest.fixture(scope="module")
def pair_samples(pair_run):
    return pair_run.sample(60)


def test_samples_are_valid(pair_samples, helix_pair):
    assert scores.compute_valid_fraction(pair_samples, helix_pair) == 1


def test_samples_keep_hydrogen_bonds(pair_samples, helix_pair):
    actual, expected = (
        np.mean([len(bonds) for bonds in md.wernet_nilsson(frames, periodic=False)])
        for frames in (pair_samples, helix_pair[::2])
    )
    assert actual == pytest.approx(expected, rel=0.07)


def test_samples_are_new_structures(pair_samples, helix_pair):
    actual, expected = (
        np.median(scores.compute_nearest_rmsds(frames, helix_pair[::2])) for frames in (pair_samples, helix_pair[1::2])
    )
    assert actual > 0.5 * expected


def test_flexible_molecules_keep_their_wells(training):
    frames = create_dimer(training[:150], offset=1.5)
    samples = engine.fit(frames, select="all").sample(450)
    assert np.median(list(compute_total_variations(samples, frames).values())) < 0.1
    assert scores.compute_valid_fraction(samples, frames) >= 0.99
