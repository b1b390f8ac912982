import numpy as np
import pytest

from tests.support.datasets import load_input
from tests.support.input_files import list_atoms, write_gro


def test_primed_name_needs_no_quotes(frames, tmp_path):
    atoms = [
        (number, residue, "C1'" if name in ("CH3", "CA", "C") else name) for number, residue, name in list_atoms(frames)
    ]
    assert load_input(write_gro(tmp_path / "frames.gro", atoms, frames.xyz), select="name C1'").frames.n_atoms == 5


@pytest.mark.parametrize("selection", ["protein", "backbone", "sidechain", "protein and name CA"])
def test_protein_keywords_match_nonstandard_amino_acids(chain, tmp_path, selection):
    atoms = [(number, "HID" if number in (5, 6) else residue, name) for number, residue, name in list_atoms(chain)]
    dataset = load_input(write_gro(tmp_path / "chain.gro", atoms, chain.xyz), select=selection)
    np.testing.assert_array_equal(dataset.input_atom_indices, chain.topology.select(selection))
