"""The data that several benchmarks use: from the directory of --data if there is one, and otherwise bundled."""

from pathlib import Path

import mdtraj as md
import numpy as np

import engine
from engine.core.paths import get_topology_sidecar_path

ENKEPHALIN_REPLICA_COUNT = 4


def load_example(system: str, part: str = "training") -> md.Trajectory:
    path = engine.example(system, part)
    return md.load(path, top=get_topology_sidecar_path(path))


def load_ala2_reference(data_directory: Path | None = None) -> md.Trajectory:
    if data_directory is None:
        return load_example("ala2", "reference")
    return md.load(data_directory / "ala2_reference.dcd", top=data_directory / "ala2.pdb")


def load_ala15_frames(data_directory: Path | None = None) -> md.Trajectory:
    if data_directory is None:
        return load_example("ala15")
    return md.load(data_directory / "ala15_published.dcd", top=data_directory / "ala15.pdb")


def load_enkephalin_frames(data_directory: Path) -> md.Trajectory:
    """All replicas as one time series. With their own times, a fit could discard them as overlapping restarts."""
    paths = [data_directory / f"enkephalin_replica{index + 1}.xtc" for index in range(ENKEPHALIN_REPLICA_COUNT)]
    frames = md.load(paths, top=data_directory / "enkephalin.pdb")
    frames.time = np.arange(len(frames)) * frames.timestep
    return frames
