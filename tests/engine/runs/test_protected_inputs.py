from dataclasses import replace

import MDAnalysis
import numpy as np
import pytest

import engine
from engine import InputError
from tests.support.input_files import save_with_times

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


@pytest.fixture
def file_run(frames, tmp_path):
    save_with_times(tmp_path / "own.xtc", frames, np.arange(24))
    frames[0].save(str(tmp_path / "start.dcd.pdb"))
    np.savetxt(tmp_path / "weights.csv", np.linspace(0, 1, 24))
    options = {"top": tmp_path / "start.dcd.pdb", "log_weights": tmp_path / "weights.csv", "max_kernels": 1}
    engine.fit(tmp_path / "own.xtc", out=tmp_path / "own.grain", **options)
    return engine.load(tmp_path / "own.grain")


def test_no_output_replaces_an_input(file_run, training, tmp_path):
    contents = {path: path.read_bytes() for path in tmp_path.iterdir()}
    extended = engine.fit(training[100:120], add_to=file_run)
    for write in (
        lambda: file_run.sample(5, out=tmp_path / "start.dcd.pdb"),
        lambda: file_run.sample(5, out=tmp_path / "start.dcd"),
        lambda: file_run.bands("phi").save(tmp_path / "weights.csv"),
        lambda: file_run.export("html", tmp_path / "own.xtc"),
        lambda: extended.save(tmp_path / "own.xtc"),
        lambda: engine.fit(training[100:120], add_to=file_run, out=tmp_path / "weights.csv"),
        lambda: replace(file_run, inputs=()).sample(5, out=tmp_path / "own.xtc"),
    ):
        with pytest.raises(InputError, match="this run's input"):
            write()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == contents


def test_moved_and_grown_input_is_protected(file_run, tmp_path):
    moved = (tmp_path / "own.xtc").rename(tmp_path / "moved.xtc")
    moved.write_bytes(2 * moved.read_bytes())
    with pytest.raises(InputError, match=r"input own\.xtc"):
        file_run.sample(5, out=moved)


def test_other_file_with_the_name_of_an_input_is_replaced(file_run, tmp_path):
    (tmp_path / "own.xtc").rename(tmp_path / "moved.xtc")
    for sample_count in (30, 40):
        file_run.sample(sample_count, out=tmp_path / "own.xtc")
    assert len(file_run.encode(tmp_path / "own.xtc")) == 40


def test_files_of_a_universe_are_protected(frames, top, tmp_path):
    frames.save(str(tmp_path / "run.dcd"))
    run = engine.fit(MDAnalysis.Universe(top, tmp_path / "run.dcd"), max_kernels=1)
    for path in (top, tmp_path / "run.dcd"):
        with pytest.raises(InputError, match="this run's input"):
            run.sample(5, out=path)
