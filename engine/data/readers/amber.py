"""Amber topologies and ASCII trajectories."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice, takewhile
from pathlib import Path

import mdtraj as md
import numpy as np

from engine.core.errors import FileContentError
from engine.core.parallel import divide_rounding_up
from engine.core.types import Array
from engine.data.readers.base import NM_PER_ANGSTROM, FrameBlock, FrameReader, InputTopology, convert_cells_to_boxes
from engine.data.readers.text import Lines, open_text, open_text_frames, parse_fixed_width, read_lines

FIELDS_PER_LINE = 10
FIELD_WIDTH = 8
OCTAHEDRON_ANGLE = 109.47
OCTAHEDRON_ANGLE_TOLERANCE = 0.1
NUMBER = re.compile(r"-?\d*\.\d+")
# Numbers with decimal points, or the start of one at the end of the file.
COORDINATE_LINE = re.compile(r"[\s\d*-]*\.[\s\d.*-]*| *-?\d+")


def read_prmtop(path: Path) -> InputTopology:
    """Read with mdtraj, and add the masses and the cell angle that it discards."""
    with open_text(path) as file:
        if not file.readline().startswith("%"):
            raise FileContentError("it is not an Amber topology. For GROMACS, give the .tpr file instead of the .top.")
    topology = md.load_prmtop(str(path))
    if not len(_read_section(path, "ATOMIC_NUMBER")):
        for atom in topology.atoms:
            atom.element = md.element.virtual
    box_dimensions = _read_section(path, "BOX_DIMENSIONS")
    cell_angles = _infer_cell_angles(float(box_dimensions[0])) if len(box_dimensions) else None
    return InputTopology(topology, _read_section(path, "MASS"), has_force_field_bonds=True, cell_angles=cell_angles)


def open_mdcrd(path: Path, atom_counts: tuple[int, ...], cell_angles: tuple[float, ...] | None) -> FrameReader:
    """The line after a frame's coordinates may hold the cell: three lengths, and perhaps three angles."""
    atom_count = next((count for count in atom_counts if _has_atom_count(path, count)), atom_counts[0])
    coordinate_line_count = _count_coordinate_lines(atom_count)
    with open_text(path) as file:
        first_lines = list(islice(_skip_titles(file), coordinate_line_count + 1))
    first_cell = NUMBER.findall(first_lines[-1]) if len(first_lines) > coordinate_line_count else []
    has_cell = len(first_cell) in (3, 6)

    def read_frame(lines: Iterator[str]) -> Lines:
        first_line = next(_skip_titles(lines), None)
        if first_line is None:
            return []
        return [first_line, *read_lines(lines, coordinate_line_count if has_cell else coordinate_line_count - 1)]

    def parse_frame(frame: Lines) -> FrameBlock:
        values = parse_fixed_width("".join(line.rstrip() for line in frame[:coordinate_line_count]), FIELD_WIDTH)
        if len(values) != 3 * atom_count:
            raise FileContentError(f"its frames do not hold the topology's {atom_count:,} atoms.")
        positions = NM_PER_ANGSTROM * values.reshape(1, -1, 3)
        if not has_cell:
            return FrameBlock(positions)
        cell = np.array([NUMBER.findall(frame[-1])], dtype=float)
        angles = cell[:, 3:] if cell.size == 6 else np.array([cell_angles or (90, 90, 90)])
        return FrameBlock(positions, convert_cells_to_boxes(NM_PER_ANGSTROM * cell[:, :3], angles))

    has_assumed_angles = cell_angles is None and len(first_cell) == 3 and len(set(first_cell)) == 1
    return replace(open_text_frames(path, read_frame, parse_frame), has_assumed_angles=has_assumed_angles)


def _infer_cell_angles(beta: float) -> tuple[float, float, float]:
    """Only β is stored. That of a truncated octahedron is also α and γ; 60° stands for a rhombic dodecahedron."""
    if abs(beta - OCTAHEDRON_ANGLE) < OCTAHEDRON_ANGLE_TOLERANCE:
        return beta, beta, beta
    return (60.0, 60.0, 90.0) if beta == 60 else (90.0, beta, 90.0)


def _count_coordinate_lines(atom_count: int) -> int:
    return divide_rounding_up(3 * atom_count, FIELDS_PER_LINE)


def _has_atom_count(path: Path, atom_count: int) -> bool:
    """The format does not state the atom count, but a frame of that many atoms must end with a line."""
    with open_text(path) as file:
        lines = islice(_skip_titles(file), _count_coordinate_lines(atom_count))
        return sum(len(line.rstrip()) for line in lines) == 3 * atom_count * FIELD_WIDTH


def _skip_titles(lines: Iterator[str]) -> Iterator[str]:
    """Skip the file's title, or the line that replica exchange writes before each frame."""
    return dropwhile(lambda line: not COORDINATE_LINE.fullmatch(line), lines)


def _read_section(path: Path, flag: str) -> Array:
    with open_text(path) as file:
        lines = islice(dropwhile(lambda line: line.rstrip() != f"%FLAG {flag}", file), 1, None)
        section = takewhile(lambda line: not line.startswith("%FLAG"), lines)
        return np.array("".join(line for line in section if not line.startswith("%")).split(), dtype=float)
