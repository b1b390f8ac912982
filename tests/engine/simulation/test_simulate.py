import json

import numpy as np
import openmm
import pytest
from openmm import app

import engine
from engine import InputError
from engine.core.paths import get_record_sidecar_path
from engine.simulation import argon


def read_record(path):
    """Without the OpenMM version, which differs between installations."""
    record = json.loads(get_record_sidecar_path(path).read_text())
    record.pop("openmm", None)
    return record


def test_krypton_reproduces_bundled_table(tmp_path):
    engine.simulate("krypton", out=tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == engine.example("krypton").read_text()
    assert read_record(tmp_path / "table.csv") == read_record(engine.example("krypton"))


def test_ising_reproduces_bundled_spins(tmp_path):
    engine.simulate("ising", frames=50, seed=1, out=tmp_path / "spins.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "spins.npy"), np.load(engine.example("ising")))
    assert read_record(tmp_path / "spins.npy") == read_record(engine.example("ising"))


@pytest.fixture(scope="module")
def ala2_path(tmp_path_factory):
    return tmp_path_factory.mktemp("simulate") / "ala2.xtc"


@pytest.fixture(scope="module")
def ala2_trajectory(ala2_path):
    return engine.simulate("ala2", frames=2, seed=1, out=ala2_path)


@pytest.mark.usefixtures("ala2_trajectory")
def test_ala2_record_matches_bundled_record(ala2_path):
    expected = read_record(engine.example("ala2")) | {"frames": 2, "pme_cutoff_nm": None, "platform": None}
    assert read_record(ala2_path) == expected


def test_ala2_is_determined_by_seed(ala2_trajectory):
    np.testing.assert_array_equal(engine.simulate("ala2", frames=2, seed=1).xyz, ala2_trajectory.xyz)


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        ("gold", {}, "Unknown system 'gold'"),
        ("ala2", {"frames": 0}, "`frames` must be between 1 and 1,000,000"),
        ("ala2", {"seed": -1}, "`seed` must be between"),
        ("ala2", {"platform": "TPU"}, "`platform` 'TPU' is not available. Choose from: .*Reference"),
        ("argon", {"platform": "CPU"}, "`platform` does not apply to argon, only to ala2, ala15, hairpin, water"),
    ],
)
def test_invalid_arguments_raise_input_error(system, options, message):
    with pytest.raises(InputError, match=message):
        engine.simulate(system, **options)


def test_platform_without_device_raises_input_error(monkeypatch):
    def raise_device_error(*_):
        raise openmm.OpenMMException("No compatible device")

    monkeypatch.setattr(openmm, "Context", raise_device_error)
    with pytest.raises(InputError, match="cannot create a context: No compatible device"):
        engine.simulate("ala2", platform="CPU")


@pytest.mark.parametrize(("platform", "expected_name"), [(None, "CPU"), ("Reference", "Reference")])
def test_platform_is_used_and_recorded(platform, expected_name, tmp_path, monkeypatch):
    platform_names = []
    monkeypatch.setattr(
        app.Simulation, "step", lambda self, _: platform_names.append(self.context.getPlatform().getName())
    )
    monkeypatch.setattr(app.Simulation, "minimizeEnergy", lambda _: None)
    engine.simulate("hairpin", frames=1, seed=1, platform=platform, out=tmp_path / "hairpin.xtc")
    assert set(platform_names) == {expected_name}
    assert read_record(tmp_path / "hairpin.xtc")["platform"] == platform


@pytest.mark.parametrize("system", ["ala2", "ising", "argon"])
def test_output_extension_is_checked_before_simulating(system, tmp_path):
    with pytest.raises(InputError, match="extension must be"):
        engine.simulate(system, out=tmp_path / "result.png", progress=lambda *_: pytest.fail("The simulation started."))


def test_argon_table_and_record_have_bundled_layout(tmp_path, monkeypatch):
    monkeypatch.setattr(argon, "simulate_diffusion", lambda task: argon.DiffusionEstimate(0.01, 0.001))
    engine.simulate("argon", frames=250, out=tmp_path / "table.csv")
    table = np.loadtxt(tmp_path / "table.csv", dtype=str, delimiter=",")
    expected = np.loadtxt(engine.example("argon"), dtype=str, delimiter=",")
    np.testing.assert_array_equal(table[0], expected[0])
    np.testing.assert_array_equal(table[:, :3], expected[:, :3])
    assert read_record(tmp_path / "table.csv") == read_record(engine.example("argon"))
