import pickle

import mdtraj as md
import numpy as np
import pytest

from engine.data.topology.record import decode_topology, encode_topology
from engine.data.writers.frames import write_frames
from engine.geometry.bond_graph import get_bond_pairs
from engine.observables.backbone import Phi, Psi
from tests.support.datasets import load_input
from tests.support.input_files import list_atoms, list_masses, list_symbols, write_gro, write_pdb, write_psf, write_xyz


@pytest.fixture(params=["pdb", "psf"])
def frames_with_insertion_codes(request, chain, tmp_path):
    labels = {6: "5A", 7: "5B"}
    atoms = [(labels.get(number, number), residue, name) for number, residue, name in list_atoms(chain)]
    write_pdb(tmp_path / "top.pdb", atoms, chain.xyz[:1])
    write_psf(tmp_path / "top.psf", atoms, list_masses(chain), get_bond_pairs(chain.topology))
    return load_input(chain.xyz, tmp_path / f"top.{request.param}").frames


def test_insertion_codes_survive_encoding_and_pickling(frames_with_insertion_codes):
    topology = pickle.loads(pickle.dumps(decode_topology(encode_topology(frames_with_insertion_codes.topology))))
    assert list(map(str, topology.residues))[4:7] == ["ALA5", "ALA5A", "ALA5B"]


@pytest.mark.parametrize("extension", ["pdb", "gro", "h5"])
def test_written_file_keeps_inserted_residues_apart(frames_with_insertion_codes, tmp_path, extension):
    write_frames(frames_with_insertion_codes, tmp_path / f"new.{extension}")
    assert load_input(tmp_path / f"new.{extension}").frames.n_residues == 17


def test_written_pdb_file_keeps_insertion_codes(frames_with_insertion_codes, tmp_path):
    write_frames(frames_with_insertion_codes, tmp_path / "new.pdb")
    assert "ALA5B" in Phi(load_input(tmp_path / "new.pdb").frames[0]).residue_labels


def test_chains_of_a_gro_file_have_distinct_labels(frames, tmp_path):
    path = write_gro(tmp_path / "dimer.gro", 2 * list_atoms(frames), np.hstack([frames.xyz, frames.xyz + 1]))
    assert Phi(load_input(path).frames[0]).residue_labels == ["1:ALA2", "2:ALA2"]


def test_single_residue_peptide_has_a_label_for_each_dihedral(chain, tmp_path):
    dataset = load_input(write_xyz(tmp_path / "chain.xyz", list_symbols(chain), chain.xyz))
    psi = Psi(dataset.frames[0])
    assert len(set(psi.residue_labels)) == 15
    np.testing.assert_allclose(psi.compute_values(chain), np.degrees(md.compute_psi(chain)[1]), atol=1e-3)
