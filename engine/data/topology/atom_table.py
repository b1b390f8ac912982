"""The per-atom attributes of a topology, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.data.readers.base import InputTopology

WATER_NAMES = {
    "HOH", "H2O", "SOL", "WAT", "TIP", "TIP2", "TIP3", "TIP4", "TIP5", "TP3",
    "T3P", "T4P", "T4E", "T5P", "SPC", "SPCE", "OPC", "SWM4", "DOD",
}  # fmt: skip
MAX_WATER_PARTICLE_COUNT = 7
BACKBONE_BEAD_NAMES = ("BB", "BAS", "CA")
CALCIUM_NAMES = ("CA", "ION", "MOL")


@dataclass(frozen=True, eq=False)
class AtomTable:
    input_topology: InputTopology
    names: Array
    stated_symbols: Array
    """An empty string where no element is stated."""
    residue_indices: Array
    residue_names: Array
    is_biopolymer: Array
    """Whether the atom's residue is a known amino acid, cap or nucleotide, or has a protein's backbone bead."""
    is_water: Array

    @classmethod
    def from_input(cls, input_topology: InputTopology) -> Self:
        names = []
        symbols = []
        residue_sizes = []
        residues = []
        is_water = []
        for residue in input_topology.topology.residues:
            atoms = list(residue.atoms)
            residue_atom_names = [atom.name for atom in atoms]
            names += residue_atom_names
            symbols += [atom.element.symbol if atom.element and atom.element.atomic_number else "" for atom in atoms]
            for size in _split_merged_residue(residue, residue_atom_names):
                residue_sizes.append(size)
                residues.append(residue)
                is_water.append(residue.name in WATER_NAMES and _has_water_names(residue_atom_names[:size]))
        # A topology that was built atom by atom need not list its atoms residue by residue.
        order = np.argsort([atom.index for atom in input_topology.topology.atoms], kind="stable")
        residue_indices = np.repeat(np.arange(len(residues)), residue_sizes)[order]
        return cls(
            input_topology=input_topology,
            names=np.array(names)[order],
            stated_symbols=np.array(symbols, dtype="U2")[order],
            residue_indices=residue_indices,
            residue_names=np.array([residue.name for residue in residues])[residue_indices],
            is_biopolymer=np.array(list(map(_is_biopolymer, residues)))[residue_indices],
            is_water=np.array(is_water)[residue_indices],
        )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def residue_sizes(self) -> Array:
        """For each atom, the number of particles in its residue."""
        return np.bincount(self.residue_indices)[self.residue_indices]

    def map_names(self, function: Callable[[str], object]) -> Array:
        """Evaluate a function of an atom name once per distinct name."""
        names, inverse = self._distinct_names
        return np.array([function(name) for name in names.tolist()])[inverse]

    def format_atoms(self, indices: Array | list[int]) -> str:
        if not self.input_topology.has_residue_names:
            return " – ".join(f"atom {index + 1} ({self.names[index]})" for index in indices)
        return " – ".join(str(self.input_topology.topology.atom(index)) for index in indices)

    @cached_property
    def _distinct_names(self) -> tuple[Array, Array]:
        return np.unique(self.names, return_inverse=True)


def _is_biopolymer(residue: md.core.topology.Residue) -> bool:
    if residue.is_protein or residue.is_nucleic or not residue.n_atoms:
        return residue.n_atoms > 0
    first_name = residue.atom(0).name
    is_alpha_carbon = first_name == "CA" and residue.n_atoms == 1 and not residue.name.upper().startswith(CALCIUM_NAMES)
    return is_alpha_carbon or first_name in ("BB", "BAS")


def _split_merged_residue(residue: md.core.topology.Residue, names: list[str]) -> list[int]:
    """The sizes of the residues in one. Formats without insertion codes merge ALA52 with a following ALA52A."""
    is_standard = residue.is_protein or residue.is_nucleic or residue.name in WATER_NAMES
    if not is_standard or not names or names.count(names[0]) == 1 or residue.name == "UNK":
        return [len(names)]
    starts = [index for index, name in enumerate(names) if name == names[0]]
    parts = [names[start:stop] for start, stop in pairwise([*starts, len(names)])]
    # Atoms that are named after their element alone repeat within one residue.
    has_unique_names = all(len(set(part)) == len(part) for part in parts) and len(parts[0]) == len(parts[-1])
    return list(map(len, parts)) if has_unique_names else [len(names)]


def _has_water_names(names: list[str]) -> bool:
    """SOL is also the PDB's code for sorbose."""
    return (
        len(names) <= MAX_WATER_PARTICLE_COUNT and names[0][:1] == "O" and not any(name[:1] in "CNSP" for name in names)
    )
