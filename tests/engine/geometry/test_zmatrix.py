import mdtraj as md
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.features.internal import InternalCoordinates
from engine.simulation.alanine import build_capped_alanine


@pytest.fixture(scope="module")
def zmatrix(training):
    return InternalCoordinates(training.topology).zmatrix


def test_columns_partition_the_values(zmatrix):
    assert zmatrix.bond_columns == slice(0, 21)
    assert zmatrix.angle_columns == slice(21, 41)
    assert zmatrix.dihedral_columns == slice(41, 60)


def test_bonds_match_mdtraj(zmatrix, training):
    frames = training[:50]
    bonds = zmatrix.compute_values(frames.xyz)[:, zmatrix.bond_columns]
    np.testing.assert_allclose(bonds, md.compute_distances(frames, zmatrix.bond_atoms), atol=1e-6)


def test_angles_match_mdtraj(zmatrix, training):
    frames = training[:50]
    angles = zmatrix.compute_values(frames.xyz)[:, zmatrix.angle_columns]
    np.testing.assert_allclose(angles, md.compute_angles(frames, zmatrix.angle_atoms), atol=1e-5)


def test_dihedrals_match_mdtraj(zmatrix, training):
    frames = training[:50]
    dihedrals = zmatrix.compute_values(frames.xyz)[:, zmatrix.dihedral_columns]
    expected = md.compute_dihedrals(frames, zmatrix.dihedral_atoms)
    np.testing.assert_allclose(np.exp(1j * dihedrals), np.exp(1j * expected), atol=1e-5)


def test_get_dihedral_atoms_takes_value_columns(zmatrix):
    np.testing.assert_array_equal(zmatrix.get_dihedral_atoms(np.array([41, 59])), zmatrix.table[[3, 21]])


def test_build_positions_rejects_too_few_columns(zmatrix):
    with pytest.raises(ValueError, match="59 columns, but 22 atoms need 60"):
        zmatrix.build_positions(np.ones((1, 59)))


@given(seed=st.integers(0, 1000))
def test_backpropagated_gradient_matches_finite_differences(seed):
    rng = np.random.default_rng(seed)
    structure = build_capped_alanine()
    zmatrix = InternalCoordinates(structure.topology).zmatrix
    values = zmatrix.compute_values(structure.xyz) + rng.normal(0, 0.02, (1, 60))
    position_gradient = rng.normal(size=(1, 22, 3))
    step = 1e-6 * rng.normal(size=60)
    central_difference = zmatrix.build_positions(values + step) - zmatrix.build_positions(values - step)
    (value_gradient,) = zmatrix.backpropagate_gradient(position_gradient, zmatrix.build_positions(values))
    assert value_gradient @ step == pytest.approx((central_difference * position_gradient).sum() / 2, abs=1e-11)
