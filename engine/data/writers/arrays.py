"""Saving the samples of systems that have no atoms."""

from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from engine.core.atomic import check_output_path, write_atomically
from engine.core.errors import InputError
from engine.core.fingerprints import InputFingerprint, require_not_input
from engine.core.paths import get_extension
from engine.core.types import Array, FilePath


def check_array_path(path: FilePath, protected_inputs: Iterable[InputFingerprint] = ()) -> Path:
    target = check_output_path(path)
    require_not_input(target, protected_inputs)
    if get_extension(target) != ".npy":
        raise InputError(f"Cannot write {target}: this system has no atoms, so its extension must be .npy.")
    return target


def write_array(array: Array, path: FilePath) -> None:
    with write_atomically(check_array_path(path)) as temporary_path, temporary_path.open("wb") as file:
        # Given a real file, NumPy writes through C, which can hide a full disk.
        np.lib.format.write_array(SimpleNamespace(write=file.write), array, allow_pickle=False)
