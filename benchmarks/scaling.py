"""Time and peak memory of each method on small and large inputs, in Python and as a command."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import mdtraj as md
import numpy as np

import engine
from benchmarks.common import GRAINSCOPE_COMMAND, measure_time, print_header, print_row
from benchmarks.inputs import load_ala2_reference, load_example
from engine.api.training import train_to_completion
from engine.core.types import ignore_progress
from engine.data.writers.tables import write_table
from engine.simulation.alanine import build_capped_alanine
from engine.simulation.gas import KRYPTON_MOLAR_MASS, generate_krypton_table

MOLECULE_MODELS = ("adaptive", "vae")
FRAME_COUNTS = (50, 1_000, 10_000, 100_000)
HELIX_RESIDUE_COUNTS = (29, 299)
HELIX_FRAME_COUNT = 50
BENDING_MODE_NUMBERS = (1, 2, 3)
BENDING_STD_NM = 0.05
ATOM_NOISE_STD_NM = 0.002
WATER_BOX_COUNTS = (1, 10)
WATER_FRAME_COUNT = 10
GROUP_COUNTS = (5, 50)
TEMPERATURE_COUNT = 10
SAMPLE_COUNT = 100
# A child's peak memory starts at its parent's size, so this small process is the parent.
LAUNCHER_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class ScalingInput(NamedTuple):
    title: str
    path: Path
    model_name: str
    options: dict[str, object]


class CommandCost(NamedTuple):
    seconds: float
    peak_memory_mb: int


def measure_command(*arguments: object) -> CommandCost:
    command = [sys.executable, "-S", "-c", LAUNCHER_SCRIPT, *GRAINSCOPE_COMMAND, *map(str, arguments)]
    with measure_time() as timing:
        peak_memory_kb = int(subprocess.check_output(command))
    return CommandCost(timing.seconds, round(peak_memory_kb / 1000))


def create_helix_frames(residue_count: int, rng: np.random.Generator) -> md.Trajectory:
    """An α helix with random amplitudes of three bending modes, and independent noise on each atom."""
    helix = build_capped_alanine(residue_count, phi=-60, psi=-45)
    mode_shapes = np.cos(np.outer(BENDING_MODE_NUMBERS, np.linspace(0, np.pi, helix.n_atoms)))
    amplitudes = rng.normal(0, BENDING_STD_NM, (HELIX_FRAME_COUNT, len(BENDING_MODE_NUMBERS), 3))
    displacements = np.einsum("fmk,ma->fak", amplitudes, mode_shapes)
    noise = rng.normal(0, ATOM_NOISE_STD_NM, displacements.shape)
    return md.Trajectory(helix.xyz + displacements + noise, helix.topology)


def create_tiled_water(box_count: int) -> md.Trajectory:
    """A supercell that is two boxes wide. `box_count` is 1 or even."""
    frames = load_example("water")[:WATER_FRAME_COUNT]
    supercell = frames
    for box_index in range(1, box_count):
        shift = np.array([box_index % 2, box_index // 2, 0]) * frames.unitcell_lengths[0]
        supercell = supercell.stack(md.Trajectory(frames.xyz + shift, frames.topology))
    boxes_per_axis = np.array([min(box_count, 2), max(box_count // 2, 1), 1])
    supercell.unitcell_vectors = frames.unitcell_vectors * boxes_per_axis[:, None]
    return supercell


def iterate_inputs(directory: Path, frame_counts: Sequence[int]) -> Iterator[ScalingInput]:
    """Each input overwrites the file of an earlier one."""
    rng = np.random.default_rng(0)
    pool = load_ala2_reference()
    frames_path = directory / "frames.h5"
    table_path = directory / "table.csv"
    for frame_count in frame_counts:
        pool[rng.integers(len(pool), size=frame_count)].save(str(frames_path))
        for model_name in MOLECULE_MODELS:
            title = f"{model_name}, {frame_count:,} frames"
            yield ScalingInput(title, frames_path, model_name, {"frames": frame_count})
    for residue_count in HELIX_RESIDUE_COUNTS:
        frames = create_helix_frames(residue_count, rng)
        frames.save(str(frames_path))
        for model_name in MOLECULE_MODELS:
            yield ScalingInput(f"{model_name}, {frames.n_atoms:,} atoms", frames_path, model_name, {})
    for box_count in WATER_BOX_COUNTS:
        frames = create_tiled_water(box_count)
        frames.save(str(frames_path))
        yield ScalingInput(f"liquid, {frames.n_residues:,} beads", frames_path, "liquid", {})
    for group_count in GROUP_COUNTS:
        write_table(generate_krypton_table(TEMPERATURE_COUNT, rng, group_count), table_path)
        options: dict[str, object] = {"property": "viscosity", "molar_mass": KRYPTON_MOLAR_MASS}
        yield ScalingInput(f"calibration, {group_count} groups", table_path, "calibration", options)


def report_input(case: ScalingInput, run_path: Path) -> None:
    with measure_time() as fit_timing:
        run = train_to_completion(case.path, case.model_name, case.options, out=None, progress=ignore_progress)
    with measure_time() as band_timing:
        run.bands(run.observables[0])
    with measure_time() as sample_timing:
        run.sample(SAMPLE_COUNT)

    command = ["calibrate"] if case.model_name == "calibration" else ["fit", "--model", case.model_name]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in case.options.items()]
    fit_cost = measure_command(*command, case.path, *flags, "--out", run_path)
    print_row(
        case.title,
        fit_timing.seconds,
        band_timing.seconds,
        sample_timing.seconds,
        fit_cost.seconds,
        fit_cost.peak_memory_mb,
        measure_command("info", run_path).seconds,
    )


def main() -> None:
    # This warm-up keeps imports and compilation out of the timings.
    engine.fit(engine.example("ala2"), model="vae", frames=50)
    print_header(
        "Input", "Fit (s)", "Bands (s)", f"{SAMPLE_COUNT} samples (s)", "Fit command (s)", "Its peak (MB)", "info (s)"
    )
    with tempfile.TemporaryDirectory() as directory:
        for case in iterate_inputs(Path(directory), FRAME_COUNTS):
            report_input(case, Path(directory, "run.grain"))
    print(f"\n--help: {measure_command('--help').seconds:.2f} s, on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
