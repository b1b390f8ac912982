"""`grainscope learn`, in a subprocess."""

import subprocess
import sys

import numpy as np
import pytest

import engine
from tests.support.commands import run_command

# Sends SIGTERM to its own process when the first round starts.
TERMINATING_SCRIPT = """
import runpy, signal
from engine.models.learn import tempering

select_next_kt = tempering.select_next_kt

def terminate_process(*arguments, **keywords):
    signal.raise_signal(signal.SIGTERM)
    return select_next_kt(*arguments, **keywords)

tempering.select_next_kt = terminate_process
runpy.run_module("explorer", run_name="__main__")
"""


def test_sigterm_saves_partial_run(tmp_path):
    command = [sys.executable, "-c", TERMINATING_SCRIPT, "learn", "double-well", "--out", tmp_path / "run"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 130
    assert "To resume: grainscope learn" in result.stderr
    assert engine.info(tmp_path / "run")["stopped_because"] == "it was stopped early"


def test_learned_run_can_be_sampled(tmp_path):
    assert run_command("learn", "two-gaussians", "--out", tmp_path / "run").returncode == 0
    assert run_command("sample", tmp_path / "run", "-n", 500, "--out", tmp_path / "samples.npy").returncode == 0
    assert np.mean(np.load(tmp_path / "samples.npy")[:, 0] > 0) == pytest.approx(0.5, abs=0.02)


def test_unknown_system_exits_with_status_2(tmp_path):
    result = run_command("learn", "triple-well", "--out", tmp_path / "run")
    assert result.returncode == 2
    assert "The systems are: double-well, two-gaussians" in result.stderr
