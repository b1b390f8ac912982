"""LAMMPS dumps and data files.

Dumps are parsed here, because mdtraj and MDAnalysis ignore the boundary flags, and fail on `ITEM: UNITS`,
`ITEM: TIME` and `abc origin`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

import numpy as np

from engine.core.errors import FileContentError
from engine.core.types import Array
from engine.data.readers.base import (
    NM_PER_ANGSTROM,
    FrameBlock,
    FrameReader,
    InputTopology,
    ResidueKey,
    create_topology,
)
from engine.data.readers.text import Lines, Timestamp, open_text, open_text_frames, read_lines
from engine.data.readers.universe import read_topology_with_mdanalysis

# For each unit style, its length unit in nm and its time unit in ps.
UNIT_STYLES = {
    "real": (0.1, 1e-3),
    "metal": (0.1, 1.0),
    "nano": (1.0, 1e3),
    "micro": (1e3, 1e6),
    "si": (1e9, 1e12),
    "cgs": (1e7, 1e12),
    "electron": (0.052917721, 1e-3),
}
# Da, attograms, picograms, grams and kilograms, in Da.
MASS_UNITS = (1.0, 6.02214076e5, 6.02214076e11, 6.02214076e23, 6.02214076e26)
MIN_HEAVIEST_MASS = 0.9
ATOM_STYLES = {
    "atomic": "id type x y z",
    "charge": "id type charge x y z",
    "full": "id resid type charge x y z",
    **dict.fromkeys(("bond", "angle", "molecular"), "id resid type x y z"),
}
MAX_HEADER_LINE_COUNT = 20


def open_dump(path: Path, length_unit: float | None) -> FrameReader:
    with open_text(path) as file:
        unit_style = _get_item(_read_frame(file), "UNITS")
    if unit_style == "lj" and length_unit is None:
        raise FileContentError("it is in reduced units. Give σ in nm with `length_unit`.")
    stated_length_unit, time_unit = UNIT_STYLES.get(unit_style or "", (NM_PER_ANGSTROM, np.nan))
    scale = length_unit or stated_length_unit

    def parse_timestamp(frame: Lines) -> Timestamp:
        return time_unit * float(_get_item(frame, "TIME") or "nan"), float(_get_item(frame, "TIMESTEP") or "nan")

    return open_text_frames(path, _read_frame, lambda frame: _parse_frame(frame, scale), parse_timestamp)


def read_dump_topology(path: Path) -> InputTopology:
    with open_text(path) as file:
        headings, rows = _split_atoms(_read_frame(file))
    table = np.array([row.split() for row in rows])
    columns = dict(zip(headings, table[np.argsort(table[:, headings.index("id")].astype(int))].T.tolist(), strict=True))
    names = columns.get("element") or columns.get("typelabel") or columns.get("type") or ["1"] * len(rows)
    symbols = columns.get("element", [""] * len(rows))
    molecule_ids = columns["mol"] if len(set(columns.get("mol", ())) - {"0"}) else columns["id"]
    topology = create_topology(names, symbols, [ResidueKey(None, "MOL", int(number)) for number in molecule_ids])
    masses = _convert_masses(np.array(columns["mass"], dtype=float)) if "mass" in columns else None
    return InputTopology(topology, masses, has_residue_names=False)


def read_data_topology(path: Path) -> InputTopology:
    input_topology = read_topology_with_mdanalysis(path, "DATA", atom_style=_detect_atom_style(path))
    return (
        input_topology
        if input_topology.masses is None
        else replace(input_topology, masses=_convert_masses(input_topology.masses))
    )


def _convert_masses(masses: Array) -> Array:
    """To Da. The mass units of LAMMPS differ by factors of 1,000 or more, so the heaviest particle identifies one."""
    return masses * next((unit for unit in MASS_UNITS if masses.max() * unit > MIN_HEAVIEST_MASS), 1.0)


def _detect_atom_style(path: Path) -> str:
    with open_text(path) as file:
        lines = (line for line in dropwhile(lambda line: not re.match(r"\s*Atoms\b", line), file) if line.strip())
        heading = next(lines, "")
        first_atom = next(lines, "").partition("#")[0].split()
    if not first_atom:
        raise ValueError("it has no Atoms section")
    _, _, comment = heading.partition("#")
    style = comment.strip()
    if style in ATOM_STYLES:
        return ATOM_STYLES[style]
    # Three image flags may follow the coordinates.
    column_count = len(first_atom) - 3 if len(first_atom) > 7 else len(first_atom)
    if column_count == 6:
        _, _, type_or_charge, *_ = first_atom
        return ATOM_STYLES["molecular" if type_or_charge.isdigit() and int(type_or_charge) else "charge"]
    return ATOM_STYLES["atomic" if column_count == 5 else "full"]


def _read_frame(lines: Iterator[str]) -> Lines:
    header: Lines = []
    for line in lines:
        if line.strip():
            header.append(line)
        if line.startswith("ITEM: ATOMS"):
            return header + read_lines(lines, int(_get_item(header, "NUMBER OF ATOMS") or ""))
        if len(header) > MAX_HEADER_LINE_COUNT:
            raise ValueError("a frame has no ITEM: ATOMS")
    if header:
        raise EOFError("it ends within a frame's header")
    return []


def _get_item(frame: Lines, name: str) -> str | None:
    """The value on the line after `ITEM: name`."""
    for index, line in enumerate(frame[:MAX_HEADER_LINE_COUNT]):
        if line.rstrip() == f"ITEM: {name}":
            return frame[index + 1].strip()
    return None


def _find_item_index(frame: Lines, name: str) -> int:
    return [line.startswith(f"ITEM: {name}") for line in frame[: MAX_HEADER_LINE_COUNT + 1]].index(True)


def _split_atoms(frame: Lines) -> tuple[list[str], Lines]:
    """The column headings, and one row per atom."""
    index = _find_item_index(frame, "ATOMS")
    headings = frame[index].split()[2:]
    if "id" not in headings:
        raise ValueError("a dump needs the column id")
    return headings, frame[index + 1 :]


def _parse_frame(frame: Lines, length_unit: float) -> FrameBlock:
    box, origin, is_periodic = _parse_box(frame)
    headings, rows = _split_atoms(frame)
    suffix = next((suffix for suffix in ("", "u", "s", "su") if f"x{suffix}" in headings), None)
    if suffix is None:
        raise ValueError("a dump needs positions as x, xu, xs or xsu")
    columns = [headings.index(name) for name in ("id", f"x{suffix}", f"y{suffix}", f"z{suffix}")]
    table = np.loadtxt(rows, usecols=columns, ndmin=2)
    positions = table[np.argsort(table[:, 0]), 1:]
    if "s" in suffix:
        positions = origin + positions @ box
    return FrameBlock(length_unit * positions[None], length_unit * np.where(is_periodic[:, None], box, 0)[None])


def _parse_box(frame: Lines) -> tuple[Array, Array, Array]:
    """The lattice vectors, the origin, and which directions are periodic."""
    index = _find_item_index(frame, "BOX BOUNDS")
    keywords = frame[index].split()[3:]
    flags = [keyword for keyword in keywords if re.fullmatch("[pfsm]{2}", keyword)] or ["pp"] * 3
    is_periodic = np.array(flags) == "pp"
    bounds = np.loadtxt(frame[index + 1 : index + 4])
    if "abc" in keywords:
        return bounds[:, :3], bounds[:, 3], is_periodic
    xy, xz, yz = bounds[:, 2] if bounds.shape[1] == 3 else (0.0, 0.0, 0.0)
    # For a tilted cell, the bounds are those of its axis-aligned bounding box.
    origin = bounds[:, 0] - [min(0, xy, xz, xy + xz), min(0, yz), 0]
    far_corner = bounds[:, 1] - [max(0, xy, xz, xy + xz), max(0, yz), 0]
    return np.diag(far_corner - origin) + np.array([[0, 0, 0], [xy, 0, 0], [xz, yz, 0]]), origin, is_periodic
