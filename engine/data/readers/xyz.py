"""XYZ files, including the extended format with `Lattice=`, `pbc=` and `Properties=`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from engine.data.readers.base import (
    NM_PER_ANGSTROM,
    FrameBlock,
    FrameReader,
    InputTopology,
    ResidueKey,
    create_topology,
)
from engine.data.readers.text import Lines, Timestamp, open_text, open_text_frames, read_lines, search_number

KEY_VALUE_PAIR = re.compile(r'(\w+)\s*=\s*(?:"([^"]*)"|\{([^}]*)\}|(\S+))')
CP2K_TIME_FS = re.compile(r"\bi =\s*\d+, time =\s*([\d.]+)")
FS_PER_PS = 1000
STEP = re.compile(r"(?:\bi =|\bTimestep:|\bstep=)\s*(\d+)", re.IGNORECASE)


def open_xyz(path: Path) -> FrameReader:
    return open_text_frames(path, _read_frame, _parse_frame, _parse_timestamp)


def read_xyz_topology(path: Path) -> InputTopology:
    with open_text(path) as file:
        frame = _read_frame(file)
    columns = _locate_properties(_parse_comment(frame[0]))
    rows = [line.split() for line in frame[1:]]
    names = [row[columns.get("species", 0)] for row in rows]
    masses = np.array([row[columns["masses"]] for row in rows], dtype=float) if "masses" in columns else None
    topology = create_topology(names, names, [ResidueKey(None, "MOL", index + 1) for index in range(len(names))])
    return InputTopology(topology, masses, has_residue_names=False)


def _read_frame(lines: Iterator[str]) -> Lines:
    """The comment line and the atoms."""
    count_line = next((line for line in lines if line.strip()), None)
    return [] if count_line is None else read_lines(lines, int(count_line) + 1)


def _parse_frame(frame: Lines) -> FrameBlock:
    comment = _parse_comment(frame[0])
    first_column = _locate_properties(comment).get("pos", 1)
    positions = np.loadtxt(frame[1:], usecols=range(first_column, first_column + 3), ndmin=2)
    boxes = None
    if "lattice" in comment:
        boxes = NM_PER_ANGSTROM * np.array(comment["lattice"].replace(",", " ").split(), dtype=float).reshape(1, 3, 3)
        flags = re.findall(r"\w+", comment.get("pbc", ""))
        boxes[0, [axis for axis, flag in enumerate(flags) if flag[0] in "Ff0"]] = 0
    return FrameBlock(NM_PER_ANGSTROM * positions[None], boxes)


def _parse_timestamp(frame: Lines) -> Timestamp:
    """The unit of `Time=` differs between programs, so only CP2K's time is used."""
    return search_number(CP2K_TIME_FS, frame[0]) / FS_PER_PS, search_number(STEP, frame[0])


def _parse_comment(line: str) -> dict[str, str]:
    return {key.lower(): "".join(values) for key, *values in KEY_VALUE_PAIR.findall(line)}


def _locate_properties(comment: dict[str, str]) -> dict[str, int]:
    """The first column of each NAME:TYPE:WIDTH triple."""
    fields = comment.get("properties", "").split(":")
    columns = {}
    column = 0
    for name, width in zip(fields[::3], fields[2::3], strict=False):
        columns[name.lower()] = column
        column += int(width)
    return columns
