import mdtraj as md
import numpy as np
import pytest

from engine.observables.evaluator import ObservableCatalog
from engine.simulation.alanine import build_capped_alanine


@pytest.fixture(scope="module")
def values(training):
    return ObservableCatalog(training[0]).built_in.compute_values(training.xyz)


@pytest.mark.parametrize(("name", "compute_expected"), [("phi", md.compute_phi), ("psi", md.compute_psi)])
def test_backbone_dihedrals_match_mdtraj(training, values, name, compute_expected):
    _, expected = compute_expected(training)
    np.testing.assert_allclose(values[name], np.degrees(expected), atol=1e-3)


def test_rmsd_matches_mdtraj(training, values):
    expected = md.rmsd(training[:], training[0], atom_indices=training.topology.select("mass > 2"))
    np.testing.assert_allclose(values["rmsd"][:, 0], expected, atol=3e-4)


def test_radius_of_gyration_matches_inertia_tensor(training, values):
    traces = np.trace(md.compute_inertia_tensor(training), axis1=1, axis2=2)
    mass = sum(atom.element.mass for atom in training.topology.atoms)
    np.testing.assert_allclose(values["rg"][:, 0], np.sqrt(traces / (2 * mass)), atol=1e-5)


def test_residue_labels_list_only_residues_with_both_dihedrals():
    capped = build_capped_alanine(4, phi=-60, psi=-45)
    uncapped = capped.atom_slice(capped.topology.select("resname ALA"))
    assert ObservableCatalog(capped).residue_labels == ["ALA2", "ALA3", "ALA4", "ALA5"]
    assert ObservableCatalog(uncapped).residue_labels == ["ALA3", "ALA4"]
