"""Time and memory of loading 2 GB trajectories, compared with another checkout of Grainscope."""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import mdtraj as md
import numpy as np

import engine
from benchmarks.common import measure_time, print_header, print_row
from benchmarks.inputs import load_ala2_reference
from engine.core.constants import ANGSTROM_PER_NM
from engine.core.paths import get_topology_sidecar_path

FILE_SIZE = 2 * 10**9
SOLVATED_FRAME_COUNT = 200
WATER_BOX_EDGE_NM = 1.4546
WATER_BOXES_PER_AXIS = 3
PEPTIDE_CENTER_NM = 5.5
BOX_EDGE_NM = 7.0
REPEAT_COUNT = 3
# It runs in either checkout. In older ones, the second parameter of `load_dataset` is the topology.
# It reports its own peak, because the peak that a parent gets includes the parent's memory at the fork.
LOADING_SCRIPT = """
import os, sys
from engine.data.loading import load_dataset
trajectory_path, topology_path = sys.argv[1:]
if os.path.exists("engine/data/options.py"):
    from engine.data.options import LoadingOptions
    load_dataset(trajectory_path, LoadingOptions(top=topology_path))
else:
    load_dataset(trajectory_path, topology_path)
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0], file=sys.stderr)
"""


class LoadingCost(NamedTuple):
    seconds: float
    peak_memory_mb: float


def add_solvent(frames: md.Trajectory) -> md.Trajectory:
    """The peptide beside 2,700 waters, in a periodic box."""
    water = md.load(get_topology_sidecar_path(engine.example("water")))
    solvent, *water_boxes = (
        md.Trajectory(water.xyz + WATER_BOX_EDGE_NM * np.array(cell_index), water.topology)
        for cell_index in itertools.product(range(WATER_BOXES_PER_AXIS), repeat=3)
    )
    for water_box in water_boxes:
        solvent = solvent.stack(water_box)
    peptide_positions = frames.xyz - frames.xyz.mean(axis=1, keepdims=True) + PEPTIDE_CENTER_NM
    return md.Trajectory(
        np.hstack([peptide_positions, np.repeat(solvent.xyz, len(frames), axis=0)]),
        frames.topology.join(solvent.topology),
        unitcell_lengths=np.full((len(frames), 3), BOX_EDGE_NM),
        unitcell_angles=np.full((len(frames), 3), 90.0),
    )


def write_repeated_frames(frames: md.Trajectory, path: Path) -> int:
    """Until the file has `FILE_SIZE` bytes, with ascending times. Returns the number of frames."""
    frame_count = 0
    with md.open(str(path), "w") as file:
        while frame_count == 0 or path.stat().st_size < FILE_SIZE:
            if path.suffix == ".xtc":
                file.write(frames.xyz, time=frame_count + np.arange(len(frames)), box=frames.unitcell_vectors)
            else:
                box_lengths = ANGSTROM_PER_NM * frames.unitcell_lengths
                file.write(ANGSTROM_PER_NM * frames.xyz, box_lengths, frames.unitcell_angles)
            frame_count += len(frames)
    return frame_count


def measure_loading(checkout: Path, trajectory_path: Path, topology_path: Path) -> LoadingCost:
    """The median cost of a process that imports the loader and loads once."""

    def run_process() -> LoadingCost:
        command = [sys.executable, "-c", LOADING_SCRIPT, str(trajectory_path), str(topology_path)]
        with measure_time() as timing:
            result = subprocess.run(command, cwd=checkout, capture_output=True, check=True)
        *_, peak_memory_kb = result.stderr.split()
        return LoadingCost(timing.seconds, int(peak_memory_kb) / 1000)

    # The first run compiles kernels and fills the page cache.
    run_process()
    return LoadingCost(*np.median([run_process() for _ in range(REPEAT_COUNT)], axis=0))


def report_loading(baseline_checkout: Path, directory: Path) -> None:
    peptide = load_ala2_reference()
    solvated = add_solvent(peptide[:SOLVATED_FRAME_COUNT])
    topology_path = directory / "top.gro"
    print_header("Input", "Frames", "Time (s)", "Ratio", "Memory (MB)", "Ratio")
    for file_name, frames in (("solvated.dcd", solvated), ("solvated.xtc", solvated), ("peptide.xtc", peptide)):
        trajectory_path = directory / file_name
        frames[0].save(str(topology_path))
        frame_count = write_repeated_frames(frames, trajectory_path)
        cost = measure_loading(Path.cwd(), trajectory_path, topology_path)
        baseline = measure_loading(baseline_checkout, trajectory_path, topology_path)
        time_ratio = cost.seconds / baseline.seconds
        memory_ratio = cost.peak_memory_mb / baseline.peak_memory_mb
        print_row(file_name, frame_count, cost.seconds, time_ratio, round(cost.peak_memory_mb), memory_ratio)
        trajectory_path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path, help="A checkout of the release to compare with.")
    with tempfile.TemporaryDirectory() as directory:
        report_loading(parser.parse_args().baseline, Path(directory))


if __name__ == "__main__":
    main()
