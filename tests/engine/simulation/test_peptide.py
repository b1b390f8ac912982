import mdtraj as md
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from engine.simulation.peptide import build_capped_peptide
from engine.simulation.systems import HAIRPIN_SEQUENCE

# The center and its substituents, in descending Cahn-Ingold-Prelog priority. L is S at Cα, and L-threonine is 2S,3R.
ALPHA_CENTER = ("CA", "N", "C", "CB", "HA")
THREONINE_BETA_CENTER = ("CB", "OG1", "CA", "CG2", "HB")


@pytest.fixture(scope="module")
def peptide():
    return build_capped_peptide(HAIRPIN_SEQUENCE)


def compute_configuration(peptide, residue_index, atom_names):
    residue = peptide.topology.residue(residue_index)
    center, *substituents = peptide.xyz[0, [residue.atom(name).index for name in atom_names]]
    first, second, third, lowest = np.array(substituents) - center
    volume = np.linalg.det([first, second, third])
    assert volume * np.linalg.det([first, second, lowest]) < 0, "The center is not tetrahedral."
    return "S" if volume > 0 else "R"


def test_topology_is_capped_sequence(peptide):
    names = [residue.name for residue in peptide.topology.residues]
    assert names == ["ACE", "ALA", "VAL", "ALA", "PRO", "GLY", "ALA", "THR", "ALA", "NME"]
    assert peptide.n_atoms == 103


def test_only_proline_has_d_chirality(peptide):
    configurations = {index: compute_configuration(peptide, index, ALPHA_CENTER) for index in (1, 2, 3, 4, 6, 7, 8)}
    assert configurations == {1: "S", 2: "S", 3: "S", 4: "R", 6: "S", 7: "S", 8: "S"}


def test_threonine_beta_carbon_has_r_configuration(peptide):
    assert compute_configuration(peptide, 7, THREONINE_BETA_CENTER) == "R"


def test_peptide_bonds_are_trans(peptide):
    """O=C-N-Cα is 0° in a trans bond. In NME, the carbon that replaces Cα is named C."""
    select = peptide.topology.select
    atom_indices = np.column_stack(
        [select("name O"), select("name C")[:-1], select("name N"), select("name CA or (resname NME and name C)")]
    )
    assert len(atom_indices) == 9
    np.testing.assert_allclose(np.degrees(md.compute_dihedrals(peptide, atom_indices)), 0, atol=15)


def test_atoms_do_not_clash(peptide):
    """Beyond bonds and angles, no two atoms are closer than 0.2 nm."""
    adjacency = np.eye(peptide.n_atoms, dtype=bool)
    for first, second in peptide.topology.bonds:
        adjacency[first.index, second.index] = adjacency[second.index, first.index] = True
    distances = squareform(pdist(peptide.xyz[0]))
    assert distances[~(adjacency @ adjacency)].min() > 0.2
    assert distances[adjacency].max() < 0.16
