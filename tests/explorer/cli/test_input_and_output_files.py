import subprocess
import sys

import numpy as np
import pytest

import engine
from tests.support.commands import run_command
from tests.support.datasets import save_part
from tests.support.input_files import list_symbols, save_with_times
from tests.support.structures import create_perchlorate_file


def test_begin_and_end_are_inclusive_and_saved(training, tmp_path):
    training[0].save(str(tmp_path / "top.pdb"))
    arguments = save_part(tmp_path, training, 0, 100), "--top", tmp_path / "top.pdb", "--out", tmp_path / "fit"
    assert run_command("fit", *arguments, "--begin", 1.1, "--end", 4.3).returncode == 0
    dataset = engine.load(tmp_path / "fit").data
    assert dataset.frame_indices.tolist() == list(range(11, 44))
    np.testing.assert_allclose(dataset.times, 0.1 * np.arange(11, 44), rtol=1e-6)


def test_element_flag_overrides_an_element(tmp_path):
    path = create_perchlorate_file(tmp_path)
    assert run_command("fit", path, "--element", "CL=Cl", "--dimensions", 1, "--out", tmp_path / "fit").returncode == 0
    assert list_symbols(engine.load(tmp_path / "fit").data.frames) == ["Cl", *"OOOO"]


def test_summary_notes_name_the_flag(tmp_path):
    result = run_command("fit", create_perchlorate_file(tmp_path), "--dimensions", 1, "--out", tmp_path / "fit")
    assert "--element" in result.stdout


def test_add_to_gives_the_fit_to_all_frames(training, tmp_path):
    path = tmp_path / "fit.grain"
    engine.fit(training[:100], dimensions=1, out=path)
    training[100:200].save(str(tmp_path / "more.dcd"))
    result = run_command("fit", tmp_path / "more.dcd", "--add-to", path, "--out", path)
    assert result.returncode == 0, result.stderr
    expected = engine.fit(training[:200], dimensions=1).info()["log_evidence"]
    assert engine.load(path).info()["log_evidence"] == pytest.approx(expected, rel=1e-4)


def test_sample_does_not_replace_an_input(frames, top, tmp_path):
    path = save_with_times(tmp_path / "own.xtc", frames, np.arange(24))
    content = path.read_bytes()
    engine.fit(path, top=top, max_kernels=1, out=tmp_path / "own.grain")
    result = run_command("sample", tmp_path / "own.grain", "--out", path)
    assert result.returncode == 2
    assert "this run's input own.xtc" in result.stderr
    assert path.read_bytes() == content


def test_failed_write_exits_with_status_2(run_path, tmp_path):
    command = 'ulimit -f 100; exec "$0" -m explorer sample "$1" --out "$2"'
    result = subprocess.run(
        ["bash", "-c", command, sys.executable, run_path, tmp_path / "new.h5"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())
