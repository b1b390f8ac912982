"""Saving structures, so that a failed write never replaces a file."""

import errno
import gzip
import os
from collections.abc import Buffer, Callable, Iterable
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import mdtraj as md
import numpy as np

from engine.core.atomic import check_output_path, write_atomically
from engine.core.constants import ANGSTROM_PER_NM
from engine.core.errors import InputError
from engine.core.fingerprints import InputFingerprint, require_not_input
from engine.core.paths import create_ascii_alias, get_extension, get_topology_sidecar_path
from engine.core.types import Array, FilePath
from engine.data.readers import registry
from engine.data.readers.base import ReaderOptions
from engine.data.topology.attributes import get_insertion_code
from engine.data.writers.containers import encode_hdf5, encode_netcdf

EXTENSIONS_WITH_TOPOLOGY = (".pdb", ".pdb.gz", ".cif", ".cif.gz", ".gro", ".h5")
EXTENSIONS_WITHOUT_TOPOLOGY = (
    ".xtc", ".trr", ".dcd", ".nc", ".netcdf", ".ncdf", ".crd", ".mdcrd", ".xyz", ".xyz.gz", ".lammpstrj",
)  # fmt: skip
IN_MEMORY_ENCODERS: dict[str, Callable[[md.Trajectory], Buffer]] = {
    ".h5": encode_hdf5,
    **dict.fromkeys((".nc", ".netcdf", ".ncdf"), encode_netcdf),
}
# mdtraj writes these through C code that ignores write errors.
VERIFIED_EXTENSIONS = (".xtc", ".trr", ".dcd")
# The offsets at which a DCD header holds its numbers of frames and of steps.
DCD_COUNT_OFFSETS = (8, 20)
PROBE_WRITE_SIZE = 1 << 16


def check_frames_path(path: FilePath, protected_inputs: Iterable[InputFingerprint] = ()) -> Path:
    target = check_output_path(path)
    extensions = EXTENSIONS_WITH_TOPOLOGY + EXTENSIONS_WITHOUT_TOPOLOGY
    if get_extension(target) not in extensions:
        raise InputError(f"Cannot write {target}: its extension must be one of {', '.join(extensions)}.")
    fingerprints = tuple(protected_inputs)
    for output_path in _list_output_paths(target):
        require_not_input(check_output_path(output_path), fingerprints)
    return target


def write_frames(frames: md.Trajectory, path: FilePath) -> None:
    """A format without a topology gets a PDB file beside it. Neither file is replaced until both are written."""
    target = check_frames_path(path)
    is_triclinic = frames.unitcell_angles is not None and (frames.unitcell_angles != 90).any()
    if is_triclinic and get_extension(target) in (".crd", ".mdcrd"):
        raise InputError(f"Cannot write {target}: the format has no triclinic box. Use .nc instead.")
    with ExitStack() as pending_writes:
        for output_path, content in zip(_list_output_paths(target), (frames, frames[0]), strict=False):
            _write_file(content, pending_writes.enter_context(write_atomically(output_path)))


def _list_output_paths(path: Path) -> list[Path]:
    return [path, get_topology_sidecar_path(path)] if get_extension(path) in EXTENSIONS_WITHOUT_TOPOLOGY else [path]


def _write_file(frames: md.Trajectory, path: Path) -> None:
    extension = get_extension(path)
    if extension in IN_MEMORY_ENCODERS:
        path.write_bytes(IN_MEMORY_ENCODERS[extension](frames))
    elif extension in VERIFIED_EXTENSIONS:
        _write_verified(frames, path)
    elif extension == ".lammpstrj" and frames.unitcell_lengths is None:
        # A dump must have a box. This one is too wide for any atom to meet another's image.
        edges = np.full((len(frames), 3), 4 * np.abs(frames.xyz).max() + 2)
        angles = np.full_like(edges, 90)
        boxed = md.Trajectory(frames.xyz, frames.topology, unitcell_lengths=edges, unitcell_angles=angles)
        boxed.save(str(path))
    else:
        frames.save(str(path))
        if extension in (".pdb", ".pdb.gz"):
            _restore_residue_labels(path, frames.topology)


def _write_verified(frames: md.Trajectory, path: Path) -> None:
    """Raises `OSError` unless the file holds every frame."""
    try:
        with create_ascii_alias(path) as alias:
            if get_extension(path) == ".dcd" and frames.unitcell_lengths is None:
                frames[0].save(alias)
                _append_to_dcd(path, frames.xyz[1:])
            else:
                frames.save(alias)
        with ExitStack() as resources:
            reader = registry.open_trajectory_file(path, (frames.n_atoms,), ReaderOptions(), resources)
        is_complete = reader.frame_count == len(frames) and not reader.is_truncated
    except Exception:  # mdtraj raises TypeError, among others, for a failed write.
        is_complete = False
    if not is_complete:
        # The library does not report the cause, but a further write raises it, if it persists.
        with path.open("ab") as file:
            file.write(bytes(PROBE_WRITE_SIZE))
        raise OSError(errno.EIO, "the file was written incompletely")


def _append_to_dcd(path: Path, positions: Array) -> None:
    """Append to a file of one frame. mdtraj rewrites the header after every frame, which is ten times slower."""
    atom_count = positions.shape[1]
    # Each axis of a frame is a Fortran record, in Å, between two counts of its bytes.
    records = np.empty((len(positions), 3, atom_count + 2), np.float32)
    records.view(np.int32)[..., [0, -1]] = 4 * atom_count
    np.multiply(positions.mT, ANGSTROM_PER_NM, out=records[..., 1:-1])
    with path.open("rb+") as file:
        file.seek(0, os.SEEK_END)
        file.write(records.data)
        for offset in DCD_COUNT_OFFSETS:
            file.seek(offset)
            file.write(np.int32(len(positions) + 1).tobytes())


def _restore_residue_labels(path: Path, topology: md.Topology) -> None:
    """mdtraj's PDB writer omits insertion codes, and the fourth letter of a residue name."""
    if not any(get_insertion_code(residue) or len(residue.name) > 3 for residue in topology.residues):
        return
    open_file = gzip.open if path.suffix == ".gz" else open
    original_path = path.rename(path.with_name(f"original-{path.name}"))
    residues = cycle(atom.residue for atom in topology.atoms)
    with open_file(original_path, "rt") as source, open_file(path, "wt") as target:
        for line in source:
            if line.startswith("ATOM"):
                residue = next(residues)
                line = f"{line[:20]}{residue.name[3:4]:1}{line[21:26]}{get_insertion_code(residue):1.1}{line[27:]}"
            target.write(line)
