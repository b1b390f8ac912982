"""Amber NetCDF trajectories."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.core.paths import create_ascii_alias
from engine.core.types import Array
from engine.data.readers.base import (
    NM_PER_ANGSTROM,
    POSITION_SIZE,
    FrameBlock,
    FrameReader,
    convert_cells_to_boxes,
    create_span_reader,
)

if TYPE_CHECKING:
    from netCDF4 import Dataset


def open_netcdf(path: Path, resources: ExitStack) -> FrameReader:
    from netCDF4 import Dataset

    alias = resources.enter_context(create_ascii_alias(path))
    with Dataset(alias) as file:
        declared_count, atom_count, _ = file["coordinates"].shape
        frame_count = declared_count
        if file.file_format.startswith("NETCDF3"):
            frame_count = min(frame_count, path.stat().st_size // (POSITION_SIZE * atom_count))
        while frame_count and not _is_complete_frame(file, frame_count - 1):
            frame_count -= 1
        times = np.ma.filled(file["time"][:frame_count], np.nan) if "time" in file.variables else None

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        with Dataset(alias) as file:
            file.set_auto_mask(False)

            def read_span(start: int, stop: int) -> FrameBlock:
                positions = file["coordinates"][start:stop] * np.float32(NM_PER_ANGSTROM)
                if "cell_lengths" not in file.variables:
                    return FrameBlock(positions)
                lengths = NM_PER_ANGSTROM * file["cell_lengths"][start:stop]
                return FrameBlock(positions, convert_cells_to_boxes(lengths, file["cell_angles"][start:stop]))

            yield from create_span_reader(read_span, atom_count)(indices)

    return FrameReader(frame_count, read_blocks, times, is_truncated=frame_count < declared_count)


def _is_complete_frame(file: Dataset, index: int) -> bool:
    """The NetCDF library returns zeros for bytes past the end of the file, and fill values for unwritten ones."""
    for name in ("coordinates", "cell_lengths", "cell_angles"):
        if name in file.variables:
            first_value, last_value = (np.ma.filled(file[name][frame], 0).flat[-1] for frame in (0, index))
            if last_value == 0 and first_value != 0:
                return False
    return True
