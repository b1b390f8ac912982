import shutil
import subprocess

import MDAnalysis
import mdtraj as md
import numpy as np
import pytest

from engine import InputError
from engine.geometry.bond_graph import get_bond_pairs
from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule, list_masses, list_symbols
from tests.support.molecules import wrap_into_box

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


def test_mol2_records_are_frames(frames, tmp_path):
    types = {"H": "H", "C": "C.3", "N": "N.am", "O": "O.2"}
    bonds = get_bond_pairs(frames.topology) + 1
    with (tmp_path / "poses.mol2").open("w") as file:
        for positions in 10 * frames.xyz:
            file.write("@<TRIPOS>MOLECULE\npose\n22 21 1\nSMALL\nUSER_CHARGES\n\n@<TRIPOS>ATOM\n")
            for atom, (x, y, z) in zip(frames.topology.atoms, positions, strict=True):
                file.write(
                    f"{atom.index + 1} {atom.name} {x:.4f} {y:.4f} {z:.4f} {types[atom.element.symbol]} 1 LIG 0.0\n"
                )
            file.write("@<TRIPOS>BOND\n" + "".join(f"{n} {a} {b} 1\n" for n, (a, b) in enumerate(bonds, 1)))
    assert_same_molecule(load_input(tmp_path / "poses.mol2"), frames)
    (tmp_path / "poses.mol2").write_text((tmp_path / "poses.mol2").read_text()[:-500])
    assert_same_molecule(load_input(tmp_path / "poses.mol2"), frames[:-1])


@pytest.mark.skipif(not shutil.which("gmx"), reason="needs GROMACS")
@pytest.mark.parametrize("flags", [[], ["-heavyh"], ["-vsite", "hydrogens"]])
def test_gromacs_system_in_four_site_water_gives_its_solute(chain, tmp_path, flags):
    def run_gmx(*arguments):
        subprocess.run(["gmx", *arguments], cwd=tmp_path, check=True, capture_output=True)

    chain[0].atom_slice(chain.topology.select("resid 1 to 4")).save(str(tmp_path / "start.pdb"))
    (tmp_path / "md.mdp").write_text("integrator = steep\nnsteps = 12\nnstxout = 1\nconstraints = h-bonds\nemtol = 0\n")
    pdb = md.load(tmp_path / "start.pdb")
    terminal = chain.xyz[0, chain.topology.select("resid 5 and name N")]
    pdb.topology.add_atom("OXT", md.element.oxygen, pdb.topology.residue(3))
    md.Trajectory(np.vstack([pdb.xyz[0], terminal]), pdb.topology).save(str(tmp_path / "start.pdb"))
    run_gmx("pdb2gmx", "-f", "start.pdb", "-ff", "amber99sb", "-water", "tip4p", "-ignh", *flags)
    run_gmx("editconf", "-f", "conf.gro", "-bt", "dodecahedron", "-d", "1.0", "-o", "box.gro")
    run_gmx("solvate", "-cp", "box.gro", "-cs", "tip4p.gro", "-p", "topol.top", "-o", "solvated.gro")
    run_gmx("grompp", "-f", "md.mdp", "-c", "solvated.gro", "-o", "md.tpr", "-maxwarn", "2")
    run_gmx("mdrun", "-deffnm", "md", "-nt", "1", "-nsteps", "30")
    for topology in ("md.tpr", "solvated.gro"):
        solute = load_input(tmp_path / "md.trr", tmp_path / topology).frames
        assert (sorted(list_symbols(solute)), solute.topology.n_bonds) == (
            sorted("C" * 12 + "H" * 22 + "N" * 4 + "O" * 5),
            42,
        )
        assert list_masses(solute).sum() == pytest.approx(302.33, abs=0.01)
    with pytest.raises(InputError, match=r"give the \.tpr"):
        load_input(tmp_path / "md.trr", tmp_path / "topol.top")


@pytest.fixture
def universe(frames, top, tmp_path):
    boxed = wrap_into_box(frames, angles=(70, 80, 65))
    boxed.time = 5.0 * np.arange(24)
    boxed.save(str(tmp_path / "run.xtc"))
    return MDAnalysis.Universe(top, tmp_path / "run.xtc")


def test_universe_gives_frames_and_times(universe, frames):
    dataset = load_input(universe)
    assert_same_molecule(dataset, frames)
    np.testing.assert_array_equal(dataset.times, 5.0 * np.arange(24))


def test_current_frame_of_the_universe_is_restored(universe):
    universe.trajectory[3]
    load_input(universe)
    assert universe.trajectory.frame == 3


def test_atom_group_gives_its_atoms(universe, frames):
    expected = frames.atom_slice(frames.topology.select("mass > 2"))
    assert_same_molecule(load_input(universe.select_atoms("not element H")), expected)
