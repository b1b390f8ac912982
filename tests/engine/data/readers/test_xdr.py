import MDAnalysis
import numpy as np
import pytest

from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


def test_trr_records_without_positions_are_skipped(frames, top, tmp_path):
    with MDAnalysis.lib.formats.libmdaxdr.TRRFile(str(tmp_path / "run.trr"), "w") as file:
        for step in range(48):
            positions = frames.xyz[step // 2] if step % 2 else None
            file.write(positions, np.ones((22, 3), np.float32), None, 5 * np.eye(3), 10 * step, 0.5 * step, 0, 22)
    dataset = load_input(tmp_path / "run.trr", top)
    assert_same_molecule(dataset, frames)
    np.testing.assert_allclose(dataset.times, 0.5 + np.arange(24))
