from typing import NamedTuple

import numpy as np
import pytest

from engine.features.internal import InternalCoordinates
from engine.geometry.dihedral_relaxation import relax_dihedrals
from engine.geometry.distances import compute_distances, compute_gyration_radii
from engine.geometry.restraints import GeometryRestraints
from tests.support.examples import load_example_frames


class Relaxation(NamedTuple):
    restraints: GeometryRestraints
    target_radii: np.ndarray
    initial_positions: np.ndarray
    final_positions: np.ndarray


@pytest.fixture(scope="module")
def relaxation():
    """Frames of a 15-residue chain, with noise added to their free dihedrals, before and after relaxation."""
    frames = load_example_frames("ala15", "training")
    coordinates = InternalCoordinates(frames.topology)
    restraints = GeometryRestraints.fit(frames.topology, frames.xyz)
    values = coordinates.compute_values(frames.xyz[::10]).astype(np.float32)
    mobility = coordinates.is_free_dihedral.astype(float)
    noise = np.random.default_rng(0).normal(0, 0.2, (len(values), len(mobility)))
    values[:, coordinates.is_periodic] += noise * mobility
    initial_positions = coordinates.build_positions(values)
    target_radii = compute_gyration_radii(frames.xyz[::10])
    relax_dihedrals(values, coordinates.zmatrix, mobility=mobility, restraints=restraints, target_radii=target_radii)
    return Relaxation(restraints, target_radii, initial_positions, coordinates.build_positions(values))


def test_relaxation_removes_overlaps(relaxation):
    assert np.median(relaxation.restraints.compute_max_overlaps(relaxation.initial_positions)) > 0.25
    assert np.median(relaxation.restraints.compute_max_overlaps(relaxation.final_positions)) < 0.1


def test_relaxation_converges_to_target_radii(relaxation):
    assert np.median(np.abs(compute_gyration_radii(relaxation.final_positions) - relaxation.target_radii)) < 0.01


def test_relaxation_preserves_bonds_and_angles(relaxation):
    pairs = relaxation.restraints.pairs
    expected = compute_distances(relaxation.initial_positions, pairs)
    np.testing.assert_allclose(compute_distances(relaxation.final_positions, pairs), expected, atol=1e-5)
