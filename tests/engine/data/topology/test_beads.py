import pytest

from engine.geometry.bond_graph import get_bond_pairs, label_molecules
from tests.support.datasets import load_input
from tests.support.input_files import list_atoms, list_masses, write_gro, write_pdb, write_psf


def test_trace_is_not_bonded_across_missing_residues(chain, tmp_path):
    trace = chain.atom_slice(chain.topology.select("name CA and not resid 7 8"))
    for dataset in (
        load_input(write_gro(tmp_path / "trace.gro", list_atoms(trace), trace.xyz)),
        load_input(chain, select="name CA and not resid 7 8"),
    ):
        assert label_molecules(dataset.frames.topology).tolist() == [0] * 6 + [1] * 7


@pytest.mark.parametrize("bead_name", ["CA", "BB"])
def test_trace_keeps_nonstandard_residues(chain, tmp_path, bead_name):
    trace = chain.atom_slice(chain.topology.select("name CA"))
    atoms = [
        (number, {2: "NALA", 5: "HSD", 9: "LYSH"}.get(number, residue), bead_name)
        for number, residue, _ in list_atoms(trace)
    ]
    dataset = load_input(write_pdb(tmp_path / "trace.pdb", atoms, trace.xyz))
    assert get_bond_pairs(dataset.frames.topology).tolist() == [[index, index + 1] for index in range(14)]
    assert len(set(list_masses(dataset.frames))) == 1


def test_elastic_network_is_dropped(chain, tmp_path):
    trace = chain.atom_slice(chain.topology.select("name CA"))
    atoms = [(number, residue, "BB") for number, residue, _ in list_atoms(trace)]
    bonds = [(index, index + separation) for separation in (1, 2, 3, 4) for index in range(15 - separation)]
    frames = load_input(trace.xyz, write_psf(tmp_path / "beads.psf", atoms, [72] * 15, bonds)).frames
    assert (get_bond_pairs(frames.topology).tolist(), set(list_masses(frames))) == (list(map(list, bonds[:14])), {72})
