"""A model is added from outside the package, with one module and one registration."""

import subprocess
import sys
from dataclasses import make_dataclass

import mdtraj as md
import numpy as np
import pytest
from scipy import stats

import engine
from engine.core.settings import ModelSettings
from engine.runs import model_registry
from tests.support.commands import run_command
from tests.support.plugin.gaussian import GaussianEstimator, GaussianSettings
from tests.support.plugin.installation import install_plugin
from tests.support.run_assertions import assert_same_run


@pytest.fixture
def gaussian_run(training, monkeypatch):
    monkeypatch.setattr(model_registry, "_registrations", dict(model_registry.get_registrations()))
    engine.register_model("gaussian", GaussianEstimator, GaussianSettings)
    return engine.fit(training, model="gaussian", replicate_count=5_000)


def test_registered_model_has_band_of_standard_error(gaussian_run, training):
    radii = md.compute_rg(training)
    band = gaussian_run.bands("mean_rg")
    half_width = stats.norm.ppf(0.95) * stats.sem(radii)
    assert band.upper[0] - radii.mean() == pytest.approx(half_width, rel=0.06)


def test_registered_model_writes_samples(gaussian_run, training, tmp_path):
    gaussian_run.sample(10_000, out=tmp_path / "samples.npy")
    assert np.load(tmp_path / "samples.npy").std() == pytest.approx(md.compute_rg(training).std(), rel=0.03)


def test_registered_model_save_load_round_trip(gaussian_run, tmp_path):
    gaussian_run.save(tmp_path / "fit.grain")
    assert_same_run(engine.load(tmp_path / "fit.grain"), gaussian_run)


def test_loading_unregistered_model_names_it(gaussian_run, tmp_path, monkeypatch):
    gaussian_run.save(tmp_path / "fit.grain")
    monkeypatch.delitem(model_registry._registrations, "gaussian")
    with pytest.raises(engine.InputError, match="'gaussian' is not registered"):
        engine.load(tmp_path / "fit.grain")


def test_built_in_name_is_rejected():
    with pytest.raises(engine.InputError, match="built-in"):
        engine.register_model("vae", GaussianEstimator, GaussianSettings)


def test_installed_model_gets_command_line_options(tmp_path, monkeypatch):
    install_plugin(tmp_path, monkeypatch)
    arguments = ["--model", "gaussian", "--replicate-count", 20, "--frames", 30, "--out", tmp_path / "fit.grain"]
    result = run_command("fit", engine.example(), *arguments)
    assert result.returncode == 0, result.stderr
    assert engine.info(tmp_path / "fit.grain")["settings"] == {"seed": 0, "replicate_count": 20}


def test_installed_observable_has_bands_in_command(run_path, tmp_path, monkeypatch):
    install_plugin(tmp_path, monkeypatch)
    result = run_command("bands", run_path, "end_to_end", "--out", tmp_path / "band.csv")
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "band.csv").read_text().startswith("end-to-end distance (nm),")


def test_listing_settings_imports_no_heavy_library():
    script = """
import sys
from engine.runs.model_registry import get_registrations
assert all(registration.get_declarations() for registration in get_registrations().values())
print(*{"mdtraj", "numba", "openmm", "pandas", "panel", "scipy", "torch"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


@pytest.mark.parametrize(
    ("annotations", "message"), [({"cache": dict}, "cannot hold"), ({"settings": ModelSettings}, "must declare")]
)
def test_model_that_could_not_be_saved_fails_before_training(gaussian_run, training, annotations, message):
    fields = [(name, annotation, None) for name, annotation in annotations.items()]
    estimator_type = make_dataclass("Unstorable", fields, bases=(GaussianEstimator,), frozen=True, kw_only=True)
    engine.register_model("unstorable", estimator_type, GaussianSettings)
    with pytest.raises(TypeError, match=message):
        engine.train(training, model="unstorable")
