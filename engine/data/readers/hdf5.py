"""mdtraj's HDF5 format, read with h5py. mdtraj's own reader uses PyTables, which unpickles attributes."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.errors import FileContentError
from engine.core.types import Array
from engine.data.readers.base import (
    FrameBlock,
    FrameReader,
    InputTopology,
    convert_cells_to_boxes,
    create_span_reader,
)
from engine.data.topology.record import decode_topology

if TYPE_CHECKING:
    import h5py


def open_hdf5(path: Path, resources: ExitStack) -> FrameReader:
    readable_path = _pad_if_truncated(path, resources)
    with _open_file(readable_path) as file:
        declared_count, atom_count, _ = file["coordinates"].shape
        # Chunks that were never written take no space, so a small file can declare any number of frames.
        if declared_count > readable_path.stat().st_size:
            raise ValueError(f"it declares {declared_count:,} frames")
        frame_count = declared_count if readable_path == path else _count_readable_frames(file)
        times = None
        # The times may be absent, or in the part that was cut off.
        with suppress(KeyError, OSError):
            times = file["time"][:frame_count]

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        with _open_file(readable_path) as file:
            yield from create_span_reader(lambda start, stop: _read_span(file, start, stop), atom_count)(indices)

    return FrameReader(frame_count, read_blocks, times, is_truncated=frame_count < declared_count)


def read_hdf5_topology(path: Path) -> InputTopology:
    with ExitStack() as resources, _open_file(_pad_if_truncated(path, resources)) as file:
        return InputTopology(decode_topology(json.loads(file["topology"][0])))


def _read_span(file: h5py.File, start: int, stop: int) -> FrameBlock:
    boxes = None
    if "cell_lengths" in file:
        boxes = convert_cells_to_boxes(file["cell_lengths"][start:stop], file["cell_angles"][start:stop])
    return FrameBlock(file["coordinates"][start:stop], boxes)


@contextmanager
def _open_file(path: Path) -> Iterator[h5py.File]:
    import h5py

    with h5py.File(path, "r") as file:
        # An uploaded file must not be able to read other files of this machine.
        for name in file:
            is_hard_link = isinstance(file.get(name, getlink=True), h5py.HardLink)
            if not is_hard_link or any(getattr(file.get(name), flag, None) for flag in ("external", "is_virtual")):
                raise FileContentError("it refers to other files.")
        yield file


def _pad_if_truncated(path: Path, resources: ExitStack) -> Path:
    """HDF5 refuses a file that is shorter than its superblock says, so such a file is read from a padded copy."""
    import h5py

    try:
        h5py.File(path, "r").close()
    except OSError as error:
        if not (match := re.search(r"truncated file.*stored_eof = (\d+)", str(error))):
            raise
        padded_path = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="grainscope-")), path.name)
        shutil.copyfile(path, padded_path)
        os.truncate(padded_path, int(match[1]))
        return padded_path
    return path


def _count_readable_frames(file: h5py.File) -> int:
    """In the padding, a compressed chunk fails to decode and an uncompressed one holds zeros."""
    for index in range(len(file["coordinates"])):
        try:
            block = _read_span(file, index, index + 1)
        except OSError:
            return index
        if block.positions[0, -1, -1] == 0:
            return index
    return len(file["coordinates"])
