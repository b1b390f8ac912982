"""The latent variables describe the whole molecule, and their density gets no more kernels than it needs."""

import mdtraj as md
import numpy as np
import pytest
from scipy import stats

import engine
from tests.support.rotamers import create_linear_molecule


@pytest.mark.parametrize("model", ["adaptive", "vae"])
def test_variables_ignore_a_terminal_rotamer(model, rng):
    """Two bonds in the middle bend the chain. The last one has more variance, but moves only one atom."""
    dihedrals = rng.normal(180, 4, (300, 21))
    dihedrals[:, [7, 13]] += rng.normal(0, 35, (300, 2))
    is_flipped = rng.random(300) < 0.5
    dihedrals[:, -1] += np.where(is_flipped, 110, -110)
    frames = create_linear_molecule("C" * 24, dihedrals)
    points = engine.fit(frames, model=model).encode(frames)
    assert np.abs(np.corrcoef(points.T, is_flipped)[-1, :-1]).max() < 0.3
    assert abs(np.corrcoef(points[:, 0], md.compute_rg(frames))[0, 1]) > 0.8


def test_gaussian_cloud_gets_few_kernels_and_its_free_energy(rng):
    dihedrals = rng.normal([180, 60], [20, 12], (1_000, 2))
    frames = create_linear_molecule("CCCCC", dihedrals)
    run = engine.fit(frames)
    assert run.info()["kernels"] <= 8
    errors = run.free_energy(run.encode(frames)) + stats.norm.logpdf(dihedrals, [180, 60], [20, 12]).sum(axis=1)
    assert np.median(np.abs(errors - np.median(errors))) < 0.2
