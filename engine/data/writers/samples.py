"""Saving the samples of any model: frames for a system of atoms, and an array for any other."""

from collections.abc import Iterable
from pathlib import Path

import mdtraj as md

from engine.core.fingerprints import InputFingerprint
from engine.core.types import Array, FilePath
from engine.data.writers.arrays import check_array_path, write_array
from engine.data.writers.frames import check_frames_path, write_frames


def check_samples_path(path: FilePath, has_atoms: bool, protected_inputs: Iterable[InputFingerprint] = ()) -> Path:
    """Reject, before sampling, a path that is not writable, has an unsuitable extension, or is a protected input."""
    check_path = check_frames_path if has_atoms else check_array_path
    return check_path(path, protected_inputs)


def write_samples(samples: md.Trajectory | Array, path: FilePath) -> None:
    if isinstance(samples, md.Trajectory):
        write_frames(samples, path)
    else:
        write_array(samples, path)
