import pickle

import h5py
import numpy as np
import pytest

from engine import InputError
from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule


def test_attributes_are_not_unpickled(frames, tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "unpickled"), "w")

    frames.save(str(tmp_path / "frames.h5"))
    with h5py.File(tmp_path / "frames.h5", "r+") as file:
        for node in (file, file["coordinates"]):
            node.attrs["units"] = node.attrs["FILTERS"] = np.bytes_(pickle.dumps(Marker(), 0))
    assert_same_molecule(load_input(tmp_path / "frames.h5"), frames)
    assert not (tmp_path / "unpickled").exists()


def test_external_link_raises_input_error(frames, tmp_path):
    for name in ("linked.h5", "uploaded.h5"):
        frames.save(str(tmp_path / name))
    with h5py.File(tmp_path / "uploaded.h5", "r+") as file:
        del file["coordinates"]
        file["coordinates"] = h5py.ExternalLink(str(tmp_path / "linked.h5"), "coordinates")
    with pytest.raises(InputError, match="refers to other files"):
        load_input(tmp_path / "uploaded.h5")
