"""CHARMM and NAMD topologies."""

import re
from pathlib import Path

import mdtraj as md
import numpy as np

from engine.data.readers.base import InputTopology
from engine.data.readers.text import open_text, write_excerpt
from engine.data.topology.attributes import create_residue_number

# An atom's fields are: serial, segment, residue number, residue name, atom name, type, charge and mass.
RESIDUE_NUMBER_FIELD = 2
MASS_FIELD = 7


def read_psf(path: Path) -> InputTopology:
    """Read with mdtraj, and add the masses that it discards and the insertion codes that it rejects."""
    with open_text(path) as file:
        lines = file.readlines()
    start = 1 + ["!NATOM" in line for line in lines].index(True)
    atom_lines = slice(start, start + int(lines[start - 1].split()[0]))
    rows = [line.split() for line in lines[atom_lines]]
    labels = [row[RESIDUE_NUMBER_FIELD] for row in rows]
    # mdtraj gets an integer for each distinct label, and the labels are restored below.
    label_indices = {label: index for index, label in enumerate(dict.fromkeys(labels))}
    for row, label in zip(rows, labels, strict=True):
        row[RESIDUE_NUMBER_FIELD] = str(label_indices[label])
    lines[atom_lines] = [" ".join([*row, "\n"]) for row in rows]
    with write_excerpt(lines, ".psf") as excerpt:
        topology = md.load_psf(excerpt)
    for atom in topology.atoms:
        # mdtraj takes the element with the nearest mass, which is wrong for repartitioned and united-atom masses.
        atom.element = md.element.virtual
    for residue in topology.residues:
        number, insertion_code = re.findall(r"(-?\d+)(\D*)", labels[residue.atom(0).index])[0]
        residue.resSeq = create_residue_number(int(number), insertion_code)
    masses = np.array([row[MASS_FIELD] for row in rows], dtype=float)
    return InputTopology(topology, masses, has_force_field_bonds=True)
