"""PDBx/mmCIF files, which mdtraj reads whole."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import mdtraj as md

from engine.data.readers.base import FrameReader, InputTopology
from engine.data.readers.memory import open_trajectory
from engine.data.readers.text import Lines, open_text, write_excerpt
from engine.data.topology.attributes import create_residue_number


def open_cif(path: Path) -> FrameReader:
    trajectory, is_truncated = _load_models(path, max_model_count=None)
    return replace(open_trajectory(trajectory), is_truncated=is_truncated)


def read_cif_topology(path: Path) -> InputTopology:
    first_model, _ = _load_models(path, max_model_count=1)
    topology = first_model.topology
    for residue in topology.residues:
        # mdtraj stores the insertion code as the segment ID.
        residue.resSeq = create_residue_number(residue.resSeq, residue.segment_id)
        residue.segment_id = ""
    return InputTopology(topology)


def _load_models(path: Path, max_model_count: int | None) -> tuple[md.Trajectory, bool]:
    """The complete models, and whether an incomplete one follows them."""
    with open_text(path) as file:
        lines = file.readlines()
    models = _parse_model_numbers(lines)
    row_counts = Counter(models.values())
    complete_models = list(row_counts)
    is_truncated = len(row_counts) > 1 and row_counts[complete_models[-1]] < row_counts[complete_models[0]]
    if is_truncated:
        complete_models = [model for model in complete_models if row_counts[model] == row_counts[complete_models[0]]]
    kept_models = set(complete_models[:max_model_count])
    kept_lines = [line for index, line in enumerate(lines) if index not in models or models[index] in kept_models]
    with write_excerpt(kept_lines, ".cif") as excerpt:
        return md.load(excerpt), is_truncated


def _parse_model_numbers(lines: Lines) -> dict[int, str]:
    """The model of each atom row, by line index. A row that is cut off gets an empty string."""
    headings = [line.strip() for line in lines if line.startswith("_atom_site.")]
    if "_atom_site.pdbx_PDB_model_num" not in headings:
        return {}
    column = headings.index("_atom_site.pdbx_PDB_model_num")
    models = {}
    for index, line in enumerate(lines):
        is_last_row = index == len(lines) - 1 and index - 1 in models and line[0] in "AH"
        if line.startswith(("ATOM", "HETATM")) or is_last_row:
            fields = line.split()
            is_complete = len(fields) >= len(headings) or not is_last_row
            models[index] = fields[column] if is_complete and len(fields) > column else ""
    return models
