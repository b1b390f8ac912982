import numpy as np
import pytest

from engine.simulation.alanine import build_capped_alanine
from engine.simulation.batch_energy import BatchEnergy
from engine.simulation.defaults import DEFAULT_FORCE_FIELD
from engine.simulation.force_field import create_system


@pytest.fixture(scope="module")
def positions():
    return build_capped_alanine().xyz + np.random.default_rng(0).normal(0, 0.003, (5, 22, 3))


@pytest.fixture(scope="module")
def energy():
    return BatchEnergy(create_system(build_capped_alanine().topology, DEFAULT_FORCE_FIELD))


def test_forces_match_finite_differences(energy, positions, rng):
    steps = 1e-6 * rng.standard_normal(positions.shape)
    forward = energy.compute_energies_and_forces(positions + steps).energies
    backward = energy.compute_energies_and_forces(positions - steps).energies
    forces = energy.compute_energies_and_forces(positions).forces
    np.testing.assert_allclose(-(forces * steps).sum(axis=(1, 2)), (forward - backward) / 2, rtol=1e-4)


def test_dihedral_energies_are_invariant_under_scaling(energy, positions):
    energies = energy.compute_dihedral_energies(positions)
    assert (energies > 0).all()
    np.testing.assert_allclose(energy.compute_dihedral_energies(1.2 * positions), energies)


def test_minimization_reaches_stationary_point(energy, positions):
    forces = energy.compute_energies_and_forces(energy.minimize_energy(positions[0])[None]).forces
    assert np.sqrt(np.mean(forces**2)) < 1
