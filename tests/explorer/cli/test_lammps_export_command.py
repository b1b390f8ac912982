import pytest

from tests.support.commands import run_command
from tests.support.water_runs import fit_water


def export_with_command(run, directory, *flags):
    run.save(directory / "fit.grain")
    return run_command("export", directory / "fit.grain", "--format", "lammps", "--out", directory / "é x", *flags)


def read_files(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}


def test_missing_temperature_names_the_flag(tmp_path):
    assert "--temperature" in export_with_command(fit_water(three_body="off"), tmp_path).stderr


@pytest.mark.parametrize("options", [{"temperature": 300}, {"three_body": "off"}], ids=["three-body", "pairs"])
def test_command_writes_the_same_files_as_the_python_call(options, tmp_path):
    run = fit_water(**options)
    assert export_with_command(run, tmp_path, "--temperature", 300).returncode == 0
    run.export("lammps", tmp_path / "expected", temperature=300)
    assert read_files(tmp_path / "é x") == read_files(tmp_path / "expected")
