import json

import numpy as np
import pytest

import engine
from tests.support.commands import run_command


@pytest.fixture(scope="module")
def sweep_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("ising")
    run_command("simulate", "ising", "--frames", 10, "--out", directory / "spins.npy")
    path = directory / "fit.grain"
    assert run_command("fit", directory / "spins.npy", "--model", "ising", "--ratio", 8, "--out", path).returncode == 0
    return path


def test_bands_writes_the_magnetization_at_each_field(sweep_path, tmp_path):
    run_command("bands", sweep_path, "magnetization", "--out", tmp_path / "m.csv")
    fields, estimate, _, _ = np.loadtxt(tmp_path / "m.csv", delimiter=",", skiprows=1, unpack=True)
    expected = json.loads(sweep_path.with_name("spins.npy.json").read_text())["curves"]["magnetisation"]
    np.testing.assert_allclose(fields, np.linspace(-4, 4, 41))
    assert np.sqrt(np.mean((estimate - expected) ** 2)) < 0.06


def test_sample_at_a_field_matches_the_python_call(sweep_path, tmp_path):
    run_command("sample", sweep_path, "-n", 7, "--field", 4, "--out", tmp_path / "samples.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "samples.npy"), engine.load(sweep_path).sample(7, field=4))
