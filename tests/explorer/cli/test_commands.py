import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import mdtraj as md
import numpy as np
import pytest

import engine
from benchmarks import scores
from tests.support.commands import run_command
from tests.support.in_process_commands import invoke_command

SIMULATED_FRAME_COUNT = 30


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("commands")


@pytest.fixture(scope="module")
def fit_result(training, directory):
    training.save(str(directory / "frames.dcd"))
    training[0].save(str(directory / "top.pdb"))
    options = ["--top", directory / "top.pdb", "--frames", 200, "--out", directory / "fit.grain"]
    return run_command("fit", directory / "frames.dcd", *options)


@pytest.fixture(scope="module")
def fit_path(fit_result, directory):
    return directory / "fit.grain"


@pytest.fixture(scope="module")
def simulation_path(directory):
    path = directory / "md.dcd"
    result = run_command("simulate", "ala2", "--frames", SIMULATED_FRAME_COUNT, "--seed", 7, "--out", path)
    assert result.returncode == 0, result.stderr
    return path


def test_fit_succeeds_without_diagnostics(fit_result):
    assert fit_result.returncode == 0
    assert fit_result.stderr == ""


def test_output_of_c_readers_is_suppressed(fit_result):
    assert "dcdplugin" not in fit_result.stdout


def test_fit_matches_python(fit_path, run):
    assert json.loads(run_command("info", fit_path, "--json").stdout)["kernels"] == run.info()["kernels"]


def test_fit_and_info_print_sample_check(fit_result, fit_path, run, capsys):
    sample_error, training_error, _ = run.sample_check.comparisons["dihedrals"]
    for output in (fit_result.stdout, invoke_command(capsys, "info", fit_path).out):
        assert "samples match 50 held-out frames" in output
        errors = re.search(r"dihedrals +passed: error (\S+) \(training frames (\S+)\)", output).groups()
        assert [float(text) for text in errors] == pytest.approx([sample_error, training_error], abs=0.006)


def test_info_accepts_run_file_without_sample_check(capsys):
    output = invoke_command(capsys, "info", Path(__file__).parents[2] / "released" / "adaptive-1.grain").out
    assert "adaptive" in output
    assert "sample check" not in output


def test_sample_matches_python(fit_path, training, tmp_path):
    run_command("sample", fit_path, "-n", 30, "--seed", 5, "--out", tmp_path / "new.dcd")
    expected = engine.load(fit_path).sample(30, seed=5)
    np.testing.assert_allclose(md.load(tmp_path / "new.dcd", top=training).xyz, expected.xyz, atol=1e-6)


def test_bands_match_python(fit_path, tmp_path):
    path = tmp_path / "phi.csv"
    run_command("bands", fit_path, "phi", "--level", 0.8, "--bins", -180, 180, 12, "--out", path)
    band = engine.load(fit_path).bands("phi", 0.8, bins=(-180, 180, 12))
    assert path.read_text().startswith("phi (deg),estimate (1/deg),lower (1/deg),upper (1/deg)\n")
    expected = [np.arange(-165, 180, 30), band.estimate, band.lower, band.upper]
    np.testing.assert_allclose(np.loadtxt(path, delimiter=",", skiprows=1).T, expected, rtol=1e-6)


def test_compare_prints_differences_and_overlaps(tmp_path, capsys):
    spins = engine.simulate("ising", frames=10)[:2]
    for ratio in (2, 4):
        engine.fit(spins, model="ising", ratio=ratio, out=tmp_path / f"{ratio}.grain")
    output = invoke_command(capsys, "compare", tmp_path / "2.grain", tmp_path / "4.grain", "--level", 0.5).out
    assert "2, 4" in output
    assert "bands overlap" in output


def test_simulate_records_its_settings(simulation_path):
    record = json.loads(simulation_path.with_name("md.dcd.json").read_text())
    assert record["temperature_k"] == 330
    assert record["seed"] == 7
    assert record["force_field"][0] == "amber96.xml"


def test_simulate_samples_the_bundled_ensemble(simulation_path, reference):
    frames = md.load(simulation_path, top=simulation_path.with_name("md.dcd.pdb"))
    assert len(frames) == SIMULATED_FRAME_COUNT
    assert abs(scores.compute_scores(frames, reference)["excess_kt"]) < 3


def test_simulated_trajectory_is_fitted_without_top(simulation_path):
    assert engine.fit(simulation_path).info()["frames"] == SIMULATED_FRAME_COUNT


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit {directory}/absent.xtc --out {out}", "no such file"),
        ("fit {directory}/invalid.xtc --top {directory}/one.pdb --out {out}", "invalid.xtc"),
        ("fit {directory}/invalid.xtc --out {out}", "--top"),
        ("fit {directory}/one.pdb --out {out}", "Too few frames"),
        ("fit {directory}/nan.dcd --top {directory}/one.pdb --out {out}", "NaN"),
        ("fit {out} --out {out}", "also an input"),
        ("fit {directory}/one.pdb --out {directory}/absent/fit.grain", "does not exist"),
        ("sample {directory}/invalid.xtc --out {out}", "damaged"),
        ("bands {run} color --out {out}", "Unknown observable"),
        ("bands {run} phi --out {run}", "also an input"),
        ("info {directory}/invalid.xtc", "damaged"),
        ("serve {directory}/invalid.xtc", "damaged"),
        ("simulate gold --out {out}", "Unknown system"),
    ],
)
def test_invalid_input_prints_one_line_and_keeps_the_output(command, message, training, run_path, tmp_path):
    output_path = tmp_path / "existing.pdb"
    output_path.write_text("existing")
    (tmp_path / "invalid.xtc").write_bytes(bytes(range(256)))
    training[0].save(str(tmp_path / "one.pdb"))
    md.Trajectory(training.xyz[:20] * np.nan, training.topology).save(str(tmp_path / "nan.dcd"))
    result = run_command(*[each.format(directory=tmp_path, out=output_path, run=run_path) for each in command.split()])
    assert result.returncode == 2
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert message in result.stderr
    assert output_path.read_text() == "existing"


def test_port_in_use_is_reported():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run_command("serve", "--no-browser", "--port", listener.getsockname()[1])
    assert result.returncode == 2
    assert "Cannot listen" in result.stderr


@pytest.mark.parametrize(
    ("code", "forbidden_modules"),
    [
        ("import explorer.cli.commands", {"numpy", "panel"}),
        ("import engine; engine.info", {"mdtraj", "numba", "scipy"}),
        ("import engine; engine.fit(engine.example(), frames=20)", {"panel", "bokeh", "holoviews", "torch"}),
    ],
)
def test_heavy_libraries_are_imported_lazily(code, forbidden_modules):
    modules = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert forbidden_modules.isdisjoint(modules.split())


@pytest.mark.parametrize(
    ("command", "forbidden_modules"),
    [
        ("--help", {"numpy", "engine.runs.model_registry"}),
        ("fit --help", {"mdtraj", "numba", "openmm", "panel", "scipy", "torch"}),
        ("info {run}", {"mdtraj", "numba", "scipy", "engine.runs.model_registry"}),
    ],
)
def test_help_and_info_import_no_heavy_library(command, forbidden_modules, run_path):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import explorer.__main__"
    arguments = [each.format(run=run_path) for each in command.split()]
    modules = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).splitlines()[-1].split()
    assert "explorer.cli.commands" in modules
    assert forbidden_modules.isdisjoint(modules)
