import shutil
import subprocess

import numpy as np
import pytest

from engine import InputError
from tests.support.examples import load_example_frames
from tests.support.input_files import write_dump
from tests.support.water_runs import compute_rms, fit_initial_snapshot, fit_water


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
@pytest.mark.parametrize("options", [{"temperature": 300}, {"three_body": "off"}], ids=["three-body", "pairs"])
def test_lammps_reproduces_the_predicted_rdf(options, tmp_path):
    run = fit_water(**options)
    output_directory = tmp_path / "é x"
    run.export("lammps", output_directory, temperature=300)
    command = ["lmp", "-in", "in.lammps", "-var", "steps", "20000"]
    subprocess.run(command, cwd=output_directory, check=True, capture_output=True)
    _, _, rdf, _ = np.loadtxt(output_directory / "rdf.dat", skiprows=4, unpack=True)
    assert compute_rms(rdf - run.bands("rdf", bins=(0, run.model.form.cutoff, 140)).estimate) < 0.02


def test_missing_temperature_raises_input_error_and_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="Give the `temperature`"):
        fit_water().export("lammps", tmp_path / "lammps")
    assert not list(tmp_path.iterdir())


def test_unknown_mass_raises_input_error(tmp_path):
    oxygen_positions_angstrom = 10 * load_example_frames("water", "training").xyz[:5, ::3]
    path = write_dump(tmp_path / "run.dump", oxygen_positions_angstrom, "pp pp pp" + "\n0 14.546" * 3)
    run = fit_initial_snapshot(path, temperature=300)
    with pytest.raises(InputError, match=r"mass of .* is unknown"):
        run.export("lammps", tmp_path / "lammps")


def test_model_without_beads_raises_input_error(run, tmp_path):
    with pytest.raises(InputError, match="adaptive model has no 'lammps' export"):
        run.export("lammps", tmp_path / "lammps")
