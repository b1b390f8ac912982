import mdtraj as md
import numpy as np
import pytest

from engine import InputError
from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule, wrap_atoms, write_mdcrd, write_prmtop
from tests.support.molecules import wrap_into_box
from tests.support.structures import create_dimer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
OCTAHEDRON = np.array(md.utils.lengths_and_angles_to_box_vectors(2.6, 2.6, 2.6, *[109.4712] * 3))


@pytest.mark.parametrize("source", ["pdb", "top", "six numbers"])
def test_octahedral_cell_angles_come_from_the_file_or_the_topology(frames, tmp_path, source):
    dimer = create_dimer(frames)
    cell_line = f"{26:8.3f}" * 3 + (f"{109.471:8.3f}" * 3 if source == "six numbers" else "") + "\n"
    path = write_mdcrd(tmp_path / "run.trj", wrap_atoms(dimer.xyz, OCTAHEDRON), cell_line)
    wrap_into_box(dimer[0], 2.6, angles=[109.47] * 3).save(str(tmp_path / "top.pdb"))
    write_prmtop(tmp_path / "top.top", dimer, 109.471219)
    assert_same_molecule(
        load_input(path, dimer.topology if source == "six numbers" else tmp_path / f"top.{source}"), dimer
    )


def test_unknown_cell_angles_raise_input_error(frames, tmp_path):
    dimer = create_dimer(frames)
    positions = dimer.xyz.copy()
    positions[::2, 22:] += OCTAHEDRON[2]
    with pytest.raises(InputError, match="no angles"):
        load_input(write_mdcrd(tmp_path / "run.mdcrd", positions, f"{26:8.3f}" * 3 + "\n"), dimer.topology)
