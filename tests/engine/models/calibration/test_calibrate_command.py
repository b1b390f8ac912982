import json

import pytest

import engine
from tests.support.calibration import KRYPTON_MOLAR_MASS
from tests.support.commands import run_command
from tests.support.run_assertions import assert_same_run


@pytest.fixture(scope="module")
def command_run_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("calibration") / "run"
    options = ["--property", "viscosity", "--molar-mass", KRYPTON_MOLAR_MASS, "--out", path]
    result = run_command("calibrate", engine.example("krypton"), *options)
    assert result.returncode == 0, result.stderr
    return path


def test_command_matches_python_call(command_run_path, krypton_run):
    assert_same_run(engine.load(command_run_path), krypton_run)


def test_info_command_reports_evidence_and_parameters(command_run_path):
    models = json.loads(run_command("info", command_run_path, "--json").stdout)["models"]
    for name in ("pooled", "hierarchical"):
        assert models[name].keys() >= {"log_evidence", "epsilon", "sigma"}
