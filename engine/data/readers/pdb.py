"""PDB files, whose models may be separated by MODEL, ENDMDL or, as VMD writes them, END."""

from collections.abc import Iterator
from pathlib import Path

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.data.readers.base import (
    NM_PER_ANGSTROM,
    FrameBlock,
    FrameReader,
    InputTopology,
    convert_cells_to_boxes,
    get_element,
)
from engine.data.readers.text import (
    Lines,
    Timestamp,
    open_text,
    open_text_frames,
    parse_fixed_width,
    parse_gromacs_title,
    write_excerpt,
)
from engine.data.topology.attributes import create_residue_number

ATOM_RECORDS = ("ATOM", "HETATM")
KEPT_RECORDS = (*ATOM_RECORDS, "TER", "CONECT", "CRYST1", "TITLE")
# The columns of an atom record.
NAME_COLUMNS = slice(12, 16)
ALTERNATE_LOCATION_COLUMN = 16
RESIDUE_ID_COLUMNS = slice(21, 27)
INSERTION_CODE_COLUMN = 26
POSITION_COLUMNS = slice(30, 54)
ELEMENT_COLUMNS = slice(76, 78)
COORDINATE_WIDTH = 8
MAX_TITLE_RECORD_COUNT = 4


def open_pdb(path: Path) -> FrameReader:
    with open_text(path) as file:
        first_model, _ = _read_model(file)
    first_cell = _parse_cell(first_model)
    record_count = sum(line.startswith(ATOM_RECORDS) for line in first_model)

    def read_frame(lines: Iterator[str]) -> Lines:
        model, is_terminated = _read_model(lines)
        model = [line for line in model if not line.startswith(("TER", "CONECT"))]
        if model and not is_terminated and sum(line.startswith(ATOM_RECORDS) for line in model) < record_count:
            raise EOFError
        return model

    def parse_frame(model: Lines) -> FrameBlock:
        coordinates = "".join(
            line[POSITION_COLUMNS] for line in _drop_alternate_locations(model) if line.startswith(ATOM_RECORDS)
        )
        positions = NM_PER_ANGSTROM * parse_fixed_width(coordinates, COORDINATE_WIDTH).reshape(1, -1, 3)
        cell = _parse_cell(model)
        cell = first_cell if cell is None else cell
        if cell is None:
            return FrameBlock(positions)
        return FrameBlock(positions, convert_cells_to_boxes(NM_PER_ANGSTROM * cell[None, :3], cell[None, 3:]))

    return open_text_frames(path, read_frame, parse_frame, _parse_timestamp)


def read_pdb_topology(path: Path) -> InputTopology:
    """Read the first model with mdtraj, and restore the file's element column and insertion codes."""
    with open_text(path) as file:
        model, _ = _read_model(file)
        model = _drop_alternate_locations(model)
        bond_records = [line for line in file if line.startswith("CONECT")]
    if not model:
        return InputTopology(md.Topology())
    with write_excerpt(model + bond_records, ".pdb") as excerpt:
        topology = md.load_pdb(excerpt).topology
    atom_records = [line for line in model if line.startswith(ATOM_RECORDS)]
    for atom, record in zip(topology.atoms, atom_records, strict=True):
        atom.element = get_element(record[ELEMENT_COLUMNS])
        if record[INSERTION_CODE_COLUMN].isalpha():
            atom.residue.resSeq = create_residue_number(atom.residue.resSeq, record[INSERTION_CODE_COLUMN])
    cell = _parse_cell(model)
    return InputTopology(topology, cell_angles=None if cell is None else tuple(cell[3:].tolist()))


def _read_model(lines: Iterator[str]) -> tuple[Lines, bool]:
    """The records of the next model, and whether another record terminated it."""
    model: Lines = []
    has_atoms = False
    for line in lines:
        if line.startswith(KEPT_RECORDS):
            model.append(line)
            has_atoms = has_atoms or line.startswith(ATOM_RECORDS)
        elif has_atoms and line.startswith(("END", "MODEL")):
            return model, True
    return model if has_atoms else [], False


def _drop_alternate_locations(model: Lines) -> Lines:
    """Keep the first location of each atom."""
    seen_atoms = set()
    kept = []
    for line in model:
        if not line.startswith(ATOM_RECORDS) or line[ALTERNATE_LOCATION_COLUMN] == " ":
            kept.append(line)
        elif (atom := line[NAME_COLUMNS] + line[RESIDUE_ID_COLUMNS]) not in seen_atoms:
            seen_atoms.add(atom)
            kept.append(f"{line[:ALTERNATE_LOCATION_COLUMN]} {line[ALTERNATE_LOCATION_COLUMN + 1 :]}")
    return kept


def _parse_cell(model: Lines) -> Array | None:
    """Lengths in Å and angles. A structure without a cell carries a placeholder of 1 Å."""
    record = next((line for line in model if line.startswith("CRYST1")), None)
    if record is None:
        return None
    cell = np.array(record.removeprefix("CRYST1").split()[:6], dtype=float)
    return cell if cell[:3].min() > 1 else None


def _parse_timestamp(model: Lines) -> Timestamp:
    return parse_gromacs_title("".join(line for line in model[:MAX_TITLE_RECORD_COUNT] if line.startswith("TITLE")))
