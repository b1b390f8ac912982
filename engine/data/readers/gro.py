"""GROMACS GRO files, with one frame or many."""

from collections.abc import Iterator
from pathlib import Path

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.data.readers.base import FrameBlock, FrameReader, InputTopology
from engine.data.readers.text import (
    Lines,
    open_text,
    open_text_frames,
    parse_fixed_width,
    parse_gromacs_title,
    read_lines,
    write_excerpt,
)

COORDINATE_COLUMN = 20
# The index in the box line of each component of the lattice vectors.
BOX_INDICES = [[0, 3, 4], [5, 1, 6], [7, 8, 2]]


def open_gro(path: Path) -> FrameReader:
    return open_text_frames(path, _read_frame, _parse_frame, lambda frame: parse_gromacs_title(frame[0]))


def read_gro_topology(path: Path) -> InputTopology:
    with open_text(path) as file:
        frame = _read_frame(file)
    with write_excerpt(frame, ".gro") as excerpt, md.formats.GroTrajectoryFile(excerpt) as gro_file:
        topology = gro_file.topology
    # The format has no elements, and mdtraj takes the first letter of each name for one.
    for atom in topology.atoms:
        atom.element = md.element.virtual
    box = _parse_box(frame[-1])
    angles = md.utils.box_vectors_to_lengths_and_angles(*box)[3:] if np.diag(box).all() else None
    return InputTopology(topology, cell_angles=None if angles is None else tuple(map(float, angles)))


def _read_frame(lines: Iterator[str]) -> Lines:
    title = next(lines, "")
    count_line = next(lines, "")
    if not count_line.strip():
        if title.strip():
            raise EOFError("it ends after a title")
        return []
    return [title, count_line, *read_lines(lines, int(count_line) + 1)]


def _parse_frame(frame: Lines) -> FrameBlock:
    _, _, *atom_lines, box_line = frame
    # The precision is variable: the distance between two decimal points is the width of a field.
    first_point = atom_lines[0].index(".", COORDINATE_COLUMN)
    width = atom_lines[0].index(".", first_point + 1) - first_point
    coordinates = "".join(line[COORDINATE_COLUMN : COORDINATE_COLUMN + 3 * width] for line in atom_lines)
    return FrameBlock(parse_fixed_width(coordinates, width).reshape(1, -1, 3), _parse_box(box_line)[None])


def _parse_box(line: str) -> Array:
    values = np.array(line.split(), dtype=float)
    return np.pad(values, (0, 9 - len(values)))[BOX_INDICES]
