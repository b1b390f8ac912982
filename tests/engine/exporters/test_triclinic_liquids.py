"""Exports of liquids in rhombic dodecahedra and truncated octahedra."""

import shutil
import subprocess

import mdtraj as md
import numpy as np
import pytest

from tests.support.input_files import write_gro
from tests.support.water_runs import compute_openmm_energy, fit_initial_snapshot

BOX_ANGLES = [(60, 60, 90), (60, 60, 60), (70.528779, 109.471221, 70.528779), (109.471221,) * 3]


@pytest.fixture(scope="module", params=BOX_ANGLES, ids=str)
def box(request):
    return np.array(md.utils.lengths_and_angles_to_box_vectors(2.13, 2.13, 2.13, *request.param))


@pytest.fixture(scope="module")
def argon_run(box, tmp_path_factory):
    positions = np.argwhere(np.ones((5, 5, 5))) / 5 @ box + np.random.default_rng(0).normal(0, 0.03, (5, 125, 3))
    atoms = [(residue_number, "AR", "AR") for residue_number in range(1, 126)]
    topology_path = write_gro(tmp_path_factory.mktemp("argon") / "top.gro", atoms, positions[:1])
    frames = md.Trajectory(positions, md.load(topology_path).topology)
    frames.unitcell_vectors = np.tile(box, (5, 1, 1))
    return fit_initial_snapshot(frames, temperature=94)


@pytest.fixture(scope="module")
def lammps_directory(argon_run, tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("export") / "lammps"
    argon_run.export("lammps", output_directory)
    return output_directory


def test_mean_box_keeps_the_volume(argon_run, box):
    assert np.linalg.det(argon_run.model.mapping.mean_box) == pytest.approx(np.linalg.det(box), rel=1e-5)


def test_openmm_energy_matches_the_model(argon_run):
    samples = argon_run.sample_beads(1)
    energy = compute_openmm_energy(argon_run.openmm_system(), samples[0])
    assert energy == pytest.approx(argon_run.energy(samples).item(), rel=1e-3)


def test_lammps_data_file_has_the_mass(lammps_directory):
    assert "1 39.94" in (lammps_directory / "beads.data").read_text()


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS is not installed")
def test_lammps_runs_the_export(lammps_directory):
    command = ["lmp", "-in", "in.lammps", "-var", "steps", "100"]
    subprocess.run(command, cwd=lammps_directory, check=True, capture_output=True)
