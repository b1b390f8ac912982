import mdtraj as md
import numpy as np
import pytest


@pytest.fixture(scope="module")
def samples(water_run, water, tmp_path_factory):
    path = tmp_path_factory.mktemp("samples") / "water.dcd"
    water_run.sample(40, out=path)
    return md.load(path, top=water)


def test_sampled_molecules_are_whole(samples):
    bonds = [(first.index, second.index) for first, second in samples.topology.bonds]
    np.testing.assert_allclose(md.compute_distances(samples, bonds, periodic=False), 0.1, atol=0.002)


def test_samples_have_the_hydrogen_bonds_of_the_data(samples, water):
    pairs = water.topology.select_pairs("name O", "element H")
    _, actual = md.compute_rdf(samples, pairs, (0.15, 0.23), n_bins=1)
    _, expected = md.compute_rdf(water, pairs, (0.15, 0.23), n_bins=1)
    assert actual == pytest.approx(expected, rel=0.2)
