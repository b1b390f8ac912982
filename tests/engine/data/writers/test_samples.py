import numpy as np
import pytest

from engine import InputError
from engine.core.fingerprints import compute_fingerprints
from engine.data.writers.frames import EXTENSIONS_WITH_TOPOLOGY, EXTENSIONS_WITHOUT_TOPOLOGY
from engine.data.writers.samples import check_samples_path, write_samples
from tests.support.datasets import load_input
from tests.support.input_files import assert_same_molecule

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


@pytest.mark.parametrize("extension", EXTENSIONS_WITH_TOPOLOGY + EXTENSIONS_WITHOUT_TOPOLOGY)
def test_frames_round_trip(frames, tmp_path, extension):
    write_samples(frames, tmp_path / f"new{extension}")
    assert_same_molecule(load_input(tmp_path / f"new{extension}"), frames)


def test_array_round_trip(tmp_path, rng):
    samples = rng.normal(size=(5, 2))
    write_samples(samples, tmp_path / "new.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "new.npy"), samples)


@pytest.mark.parametrize(("name", "has_atoms"), [("new.npy", True), ("new.xtc", False)])
def test_unsuitable_extension_raises_input_error(tmp_path, name, has_atoms):
    with pytest.raises(InputError, match="its extension must be"):
        check_samples_path(tmp_path / name, has_atoms)


@pytest.mark.parametrize(
    ("input_name", "output_name", "has_atoms"),
    [("a.npy", "a.npy", False), ("a.xtc", "a.xtc", True), ("a.xtc.pdb", "a.xtc", True)],
)
def test_protected_input_raises_input_error(tmp_path, input_name, output_name, has_atoms):
    (tmp_path / input_name).write_text("input")
    with pytest.raises(InputError, match="this run's input"):
        check_samples_path(tmp_path / output_name, has_atoms, compute_fingerprints([tmp_path / input_name]))
