import struct

import numpy as np
import pytest
from scipy.linalg import polar

from tests.support.datasets import load_input
from tests.support.input_files import SKEWED_BOX, assert_same_molecule, wrap_atoms
from tests.support.structures import create_dimer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


@pytest.mark.parametrize(
    "box", [SKEWED_BOX, np.array([[2.4, 0, 0], [0.1, 2.2, 0], [0.1, 0.1, 2.1]]), np.diag([2.0, 2.2, 2.4])]
)
def test_charmm_shape_matrix_gives_the_cell(frames, tmp_path, box):
    shape_matrix = polar(box, side="left")[1]
    with (tmp_path / "run.dcd").open("wb") as file:

        def write_record(content):
            file.write(struct.pack("<i", len(content)) + content + struct.pack("<i", len(content)))

        write_record(b"CORD" + struct.pack("<9if10i", 0, 500, 500, *[0] * 6, 0.002 / 0.04888821, 1, *[0] * 8, 36))
        write_record(struct.pack("<i80s", 1, b"* title"))
        write_record(struct.pack("<i", 44))
        for positions in 10 * wrap_atoms(create_dimer(frames).xyz, shape_matrix):
            write_record((10 * shape_matrix)[np.tril_indices(3)].tobytes())
            for values in positions.T:
                write_record(values.astype("<f4").tobytes())
    dataset = load_input(tmp_path / "run.dcd", create_dimer(frames).topology)
    assert_same_molecule(dataset, create_dimer(frames))
    np.testing.assert_allclose(dataset.frames.unitcell_vectors[0], box, atol=1e-5)
    np.testing.assert_allclose(dataset.times, np.arange(1, 25))
