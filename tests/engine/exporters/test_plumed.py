"""The exported input, evaluated by `plumed driver`, against the run's own `encode`."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from engine import InputError
from tests.support.encoder_exports import (
    BOXES,
    MOLECULE_CASES,
    fit_molecule_case,
    fit_periodic_case,
    fit_published_case,
)

PLUMED = os.environ.get("PLUMED") or shutil.which("plumed")
requires_plumed = pytest.mark.skipif(not PLUMED, reason="needs PLUMED")


def evaluate_with_plumed(run, positions, *, box, length_unit, directory):
    """Include the export in an input that sets its own units. Returns (frames, variables)."""
    run.export("plumed", directory / "cv.dat")
    (directory / "plumed.dat").write_text(f"UNITS LENGTH={length_unit} ENERGY=kcal/mol\nINCLUDE FILE=cv.dat\n")
    with (directory / "frames.xyz").open("w") as file:
        for frame in positions.astype(float):
            rows = (f"X {x:.8f} {y:.8f} {z:.8f}" for x, y, z in frame)
            print(len(frame), " ".join(map(str, box.ravel())), *rows, sep="\n", file=file)
    subprocess.run([PLUMED, "driver", "--ixyz", "frames.xyz"], cwd=directory, check=True, capture_output=True)
    _times, *variables = np.loadtxt(directory / "COLVAR", unpack=True)
    return np.column_stack(variables)


@requires_plumed
@pytest.mark.parametrize("length_unit", ["nm", "A", "Bohr", "0.37"])
@pytest.mark.parametrize("case_name", MOLECULE_CASES)
def test_wrapped_molecule_matches_encode_in_any_unit(case_name, length_unit, tmp_path):
    run, positions, expected = fit_molecule_case(case_name)
    values = evaluate_with_plumed(run, positions % 4, box=4 * np.eye(3), length_unit=length_unit, directory=tmp_path)
    np.testing.assert_allclose(values, expected, atol=1e-4)


@requires_plumed
@pytest.mark.parametrize("box_name", BOXES)
def test_periodic_molecules_match_encode(box_name, tmp_path):
    run, positions, expected = fit_periodic_case(box_name)
    values = evaluate_with_plumed(run, positions, box=BOXES[box_name], length_unit="A", directory=tmp_path)
    np.testing.assert_allclose(values, expected, atol=1e-4)


def test_published_preset_is_rejected_without_output(tmp_path):
    with pytest.raises(InputError, match="superposed positions"):
        fit_published_case().run.export("plumed", tmp_path / "plumed.dat")
    assert not (tmp_path / "plumed.dat").exists()
