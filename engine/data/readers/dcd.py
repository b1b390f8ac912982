"""DCD trajectories of CHARMM, NAMD, OpenMM and LAMMPS."""

import struct
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import mdtraj as md
import numpy as np

from engine.core.paths import create_ascii_alias
from engine.core.types import Array
from engine.data.progression import create_progression
from engine.data.readers.base import (
    NM_PER_ANGSTROM,
    POSITION_SIZE,
    FrameBlock,
    FrameReader,
    convert_cells_to_boxes,
    create_span_reader,
)

PS_PER_AKMA_TIME_UNIT = 0.04888821
# A Fortran record lies between two markers, each of which holds its size.
MARKER_SIZE = 4
VALUE_SIZE = 4
CELL_SIZE = 48
CONTROL_RECORD_SIZE = 92
# Other programs declare version 24, and store lengths and angles.
MIN_SHAPE_MATRIX_VERSION = 26


@dataclass(frozen=True)
class DcdHeader:
    byte_order: str
    size: int
    first_step: int
    step_interval: int
    fixed_atom_count: int
    time_step: float
    has_cell: bool
    version: int
    title: bytes
    atom_count: int

    def get_frame_offset(self, index: int) -> int:
        """Only the first frame stores the fixed atoms."""
        frame_size = 3 * _get_record_size(VALUE_SIZE * (self.atom_count - self.fixed_atom_count))
        if self.has_cell:
            frame_size += _get_record_size(CELL_SIZE)
        fixed_size = POSITION_SIZE * self.fixed_atom_count if index else 0
        return self.size + index * frame_size + fixed_size


def open_dcd(path: Path, resources: ExitStack) -> FrameReader:
    header = _read_header(path)
    # The header's own frame count is stale in the file of a killed or running job.
    frame_size = header.get_frame_offset(2) - header.get_frame_offset(1)
    later_frame_count, remainder = divmod(path.stat().st_size - header.get_frame_offset(1), frame_size)
    frame_count = max(later_frame_count + 1, 0)
    alias = resources.enter_context(create_ascii_alias(path))

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        with md.formats.DCDTrajectoryFile(alias) as file, path.open("rb") as raw_file:

            def read_span(start: int, stop: int) -> FrameBlock:
                file.seek(start)
                positions = file.read(stop - start)[0] * np.float32(NM_PER_ANGSTROM)
                if not header.has_cell:
                    return FrameBlock(positions)
                records = []
                for index in range(start, stop):
                    raw_file.seek(header.get_frame_offset(index) + MARKER_SIZE)
                    records.append(raw_file.read(CELL_SIZE))
                cells = np.frombuffer(b"".join(records), f"{header.byte_order}f8").reshape(-1, 6)
                return FrameBlock(positions, NM_PER_ANGSTROM * _convert_cell_records(cells, header.version))

            yield from create_span_reader(read_span, header.atom_count)(indices)

    times = steps = None
    # VMD and mdtraj write a placeholder time step of 1. LAMMPS writes it in a unit that the file does not name.
    is_placeholder = header.time_step == 1 and header.step_interval == 1
    if not is_placeholder and header.step_interval > 0 and header.version > 0:
        steps = create_progression(header.first_step, header.step_interval, frame_count)
        if header.time_step > 0 and b"LAMMPS" not in header.title:
            step_ps = float(f"{header.time_step * PS_PER_AKMA_TIME_UNIT:.6g}")
            times = create_progression(step_ps * header.first_step, step_ps * header.step_interval, frame_count)
    return FrameReader(frame_count, read_blocks, times, steps, is_truncated=remainder > 0)


def _read_header(path: Path) -> DcdHeader:
    with path.open("rb") as file:
        control = file.read(CONTROL_RECORD_SIZE)
        if not control[MARKER_SIZE:].startswith(b"CORD"):
            raise ValueError("it has no DCD header")
        byte_order = "<" if control[0] else ">"
        # The control record has 20 values of 4 bytes. These are the 2nd, 3rd, 9th, 10th, 11th and 20th.
        first_step, step_interval, fixed_atom_count, time_step, cell_flag, version = struct.unpack(
            f"{byte_order}12x2i20xifi32xi4x", control
        )
        (title_size,) = struct.unpack(f"{byte_order}i", file.read(MARKER_SIZE))
        title = file.read(title_size)
        (atom_count,) = struct.unpack(f"{byte_order}8xi4x", file.read(MARKER_SIZE + _get_record_size(VALUE_SIZE)))
        size = file.tell()
    if fixed_atom_count:
        # A further record lists the indices of the free atoms.
        size += _get_record_size(VALUE_SIZE * (atom_count - fixed_atom_count))
    return DcdHeader(
        byte_order=byte_order,
        size=size,
        first_step=first_step,
        step_interval=step_interval,
        fixed_atom_count=fixed_atom_count,
        time_step=time_step,
        # X-PLOR, version 0, stores the time step in double precision over this flag.
        has_cell=version > 0 and cell_flag != 0,
        version=version,
        title=title,
        atom_count=atom_count,
    )


def _get_record_size(content_size: int) -> int:
    return content_size + 2 * MARKER_SIZE


def _convert_cell_records(records: Array, version: int) -> Array:
    """A record is the lower triangle of CHARMM's symmetric shape matrix, or (a, γ, b, β, α, c) as angles or cosines."""
    angles = records[:, [4, 3, 1]]
    shape_matrices = records[:, [[0, 1, 3], [1, 2, 4], [3, 4, 5]]]
    has_cosines = (np.abs(angles) <= 1).all()
    has_degrees = ((angles > 0) & (angles < 180)).all()
    is_charmm = version >= MIN_SHAPE_MATRIX_VERSION and (np.linalg.eigvalsh(shape_matrices) > 0).all()
    if (is_charmm and not (angles == 90).any()) or not (has_cosines or has_degrees):
        return shape_matrices
    return convert_cells_to_boxes(records[:, [0, 2, 5]], np.degrees(np.arccos(angles)) if has_cosines else angles)
