import mdtraj as md
import numpy as np
import pytest

from engine.simulation.alanine import build_capped_alanine


@pytest.fixture(scope="module")
def peptide():
    return build_capped_alanine(3, phi=-60, psi=-45)


@pytest.mark.parametrize(("compute_dihedrals", "expected_degrees"), [(md.compute_phi, -60), (md.compute_psi, -45)])
def test_backbone_has_requested_dihedrals(peptide, compute_dihedrals, expected_degrees):
    _, dihedrals = compute_dihedrals(peptide)
    np.testing.assert_allclose(np.degrees(dihedrals), expected_degrees, atol=0.1)


def test_residues_have_l_chirality(peptide):
    nitrogen, alpha_carbon, carbonyl_carbon, beta_carbon = (
        peptide.xyz[0, peptide.topology.select(f"resname ALA and name {name}")] for name in ("N", "CA", "C", "CB")
    )
    normals = np.cross(carbonyl_carbon - alpha_carbon, beta_carbon - alpha_carbon)
    assert (np.vecdot(nitrogen - alpha_carbon, normals) > 0).all()
