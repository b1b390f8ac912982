import numpy as np
import pytest
from scipy.optimize import least_squares

from engine.features.internal import InternalCoordinates
from engine.geometry.distances import compute_distances
from engine.models.local.contact_relaxation import ContactReferences, DihedralTree, restore_contacts
from engine.models.local.contact_rules import ContactRules
from engine.models.local.wells import BIN_COUNT
from tests.support.rotamers import create_linear_molecule

ATOM_COUNT = 10
PAIRS = np.array([[9, 0], [7, 1], [9, 3]])
WELL_STD = 0.2
DISTANCE_STD_NM = 0.02


@pytest.mark.parametrize("seed", range(4))
def test_result_is_the_least_squares_minimum(seed):
    rng = np.random.default_rng(seed)
    frame = create_linear_molecule("C" * ATOM_COUNT, rng.choice([-60.0, 60.0, 180.0], (1, ATOM_COUNT - 3)))
    zmatrix = InternalCoordinates(frame.topology).zmatrix
    columns = np.arange(zmatrix.coordinate_count)[zmatrix.dihedral_columns]
    frame_values = zmatrix.compute_values(frame.xyz)
    drawn = frame_values[0, columns] + rng.normal(0, WELL_STD, len(columns))

    def compute_residuals(dihedrals):
        values = frame_values.copy()
        values[0, columns] = dihedrals
        errors = compute_distances(zmatrix.build_positions(values), PAIRS) - compute_distances(frame.xyz, PAIRS)
        return np.r_[(dihedrals - drawn) / WELL_STD, errors[0] / DISTANCE_STD_NM]

    cutoffs = np.zeros((ATOM_COUNT, ATOM_COUNT), np.float32)
    cutoffs[*PAIRS.T] = 10
    samples = frame_values.astype(np.float32)
    samples[0, columns] = drawn
    restore_contacts(
        samples,
        np.ascontiguousarray(frame_values[:, columns], np.float32),
        ContactReferences(frame.xyz, frame.xyz, np.zeros(1)),
        DihedralTree.from_zmatrix(zmatrix, columns),
        np.full((len(columns), BIN_COUNT), WELL_STD),
        ContactRules(cutoffs, np.full_like(cutoffs, DISTANCE_STD_NM), np.zeros_like(cutoffs)),
    )
    minimum = least_squares(compute_residuals, frame_values[0, columns]).x
    actual_cost, drawn_cost, min_cost = (
        np.sum(compute_residuals(dihedrals) ** 2) for dihedrals in (samples[0, columns], drawn, minimum)
    )
    assert actual_cost - min_cost < 0.05 * (drawn_cost - min_cost)
