"""MDAnalysis objects, and the formats that MDAnalysis reads and mdtraj does not: TPR, LAMMPS data and MOL2."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from engine.core.types import Array
from engine.data.readers.base import (
    NM_PER_ANGSTROM,
    FrameBlock,
    FrameReader,
    InputTopology,
    ResidueKey,
    convert_cells_to_boxes,
    create_topology,
)
from engine.data.readers.dcd import PS_PER_AKMA_TIME_UNIT
from engine.data.readers.text import open_text, write_excerpt
from engine.data.topology.attributes import create_residue_number

if TYPE_CHECKING:
    from MDAnalysis import AtomGroup, Universe
    from MDAnalysis.coordinates.base import ProtoReader
    from MDAnalysis.coordinates.timestep import Timestep

type MdanalysisObject = Universe | AtomGroup

FORCE_FIELD_EXTENSIONS = (".tpr", ".psf", ".prmtop", ".parm7", ".top", ".data", ".itp")


def is_mdanalysis_object(source: object) -> TypeGuard[MdanalysisObject]:
    """By its attributes, since `isinstance` would need an import that takes about a second."""
    return hasattr(source, "universe") and hasattr(source, "atoms")


def open_atom_group(atoms: AtomGroup) -> FrameReader:
    trajectory = atoms.universe.trajectory
    atom_indices = atoms.ix.copy()

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        current_frame = trajectory.ts.frame
        try:
            for index in indices.tolist():
                yield _convert_timestep(trajectory[index], atom_indices)
        finally:
            # Indexing moves the user's reader, so this restores its frame.
            trajectory[current_frame]

    return FrameReader(len(trajectory), read_blocks, _read_times(trajectory))


def open_mol2(path: Path) -> FrameReader:
    from MDAnalysis.coordinates.MOL2 import MOL2Reader

    with open_text(path) as file, write_excerpt([line for line in file if line.strip()], ".mol2") as excerpt:
        trajectory = MOL2Reader(excerpt)
    last_record = "".join(trajectory.frames[-1]["lines"])
    is_truncated = "@<TRIPOS>BOND" in "".join(trajectory.frames[0]["lines"]) and "@<TRIPOS>BOND" not in last_record

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        return (_convert_timestep(trajectory[index], slice(None)) for index in indices.tolist())

    frame_count = len(trajectory) - 1 if is_truncated else len(trajectory)
    return FrameReader(frame_count, read_blocks, is_truncated=is_truncated)


def read_topology_with_mdanalysis(path: Path, format_name: str, **options: str) -> InputTopology:
    from MDAnalysis import Universe
    from MDAnalysis.topology.core import get_parser_for

    with get_parser_for(str(path), format_name)(str(path)) as parser:
        universe = Universe(parser.parse(**options), to_guess=())
    return convert_atom_group(universe.atoms, has_force_field_bonds=True)


def convert_atom_group(atoms: AtomGroup, has_force_field_bonds: bool | None = None) -> InputTopology:
    def get_attribute[Value](name: str, default: Value) -> list[Value]:
        return getattr(atoms, name).tolist() if hasattr(atoms, name) else [default] * len(atoms)

    if has_force_field_bonds is None:
        has_force_field_bonds = str(atoms.universe.filename).lower().endswith(FORCE_FIELD_EXTENSIONS)
    has_residue_names = hasattr(atoms, "resnames")
    names = get_attribute("names" if hasattr(atoms, "names") else "types", "X")
    chain_ids = [
        chain_id or None for chain_id in get_attribute("chainIDs" if hasattr(atoms, "chainIDs") else "segids", "")
    ]
    # MOL2 appends the residue number to the name of an amino acid.
    residue_names = [
        re.sub(r"^([A-Z]{3})\d{1,4}$", _strip_amino_acid_number, name) for name in get_attribute("resnames", "MOL")
    ]
    residue_indices = atoms.resindices.tolist()
    if not has_residue_names and atoms.n_residues == 1:
        residue_indices = list(range(len(atoms)))
    residue_keys = list(map(ResidueKey, chain_ids, residue_names, residue_indices, strict=True))
    topology = create_topology(names, get_attribute("elements", ""), residue_keys)
    residue_numbers = get_attribute("resids", 1)
    insertion_codes = get_attribute("icodes", "")
    for residue in topology.residues:
        first_atom = residue.atom(0).index
        residue.resSeq = create_residue_number(residue_numbers[first_atom], insertion_codes[first_atom])
    if hasattr(atoms, "bonds") and len(atoms.bonds):
        index_in_group = np.full(len(atoms.universe.atoms), -1)
        index_in_group[atoms.ix] = np.arange(len(atoms))
        bonds = index_in_group[atoms.bonds.indices]
        for first, second in bonds[(bonds >= 0).all(axis=1)].tolist():
            topology.add_bond(topology.atom(first), topology.atom(second))
    # For other formats, MDAnalysis guesses the masses from the atom names.
    masses = atoms.masses if has_force_field_bonds and hasattr(atoms, "masses") else None
    return InputTopology(
        topology, masses, has_force_field_bonds=has_force_field_bonds, has_residue_names=has_residue_names
    )


def _strip_amino_acid_number(match: re.Match[str]) -> str:
    from MDAnalysis.lib.util import inverse_aa_codes

    return match[1] if match[1] in inverse_aa_codes else match[0]


def _convert_timestep(timestep: Timestep, atom_indices: Array | slice) -> FrameBlock:
    positions = np.float32(NM_PER_ANGSTROM) * timestep.positions[None, atom_indices]
    if timestep.dimensions is None:
        return FrameBlock(positions)
    cell = timestep.dimensions[None]
    return FrameBlock(positions, convert_cells_to_boxes(NM_PER_ANGSTROM * cell[:, :3], cell[:, 3:]))


def _read_times(trajectory: ProtoReader) -> Array | None:
    """The times of a uniformly sampled trajectory, from its first and last frame; otherwise from all frames."""
    current_frame = trajectory.ts.frame
    if not {"time", "dt"} & trajectory.ts.data.keys() or len(trajectory) < 2:
        return None
    times = np.linspace(trajectory[0].time, trajectory[-1].time, len(trajectory))
    if not np.isclose(times[1] - times[0], trajectory[1].time - times[0], rtol=1e-3):
        times = np.array([timestep.time for timestep in trajectory])
    trajectory[current_frame]
    # VMD and mdtraj give a DCD file the placeholder time step of one AKMA unit.
    return None if np.isclose(times[1] - times[0], PS_PER_AKMA_TIME_UNIT) else times
