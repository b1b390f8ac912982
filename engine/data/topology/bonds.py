"""Checking the listed covalent bonds against the frames, and finding the missing ones."""

from dataclasses import dataclass

import numpy as np

from engine.core.types import Array
from engine.data.topology.atom_table import AtomTable
from engine.data.topology.neighbors import NeighborPairs, encode_pairs
from engine.data.topology.periodic_table import NONMETAL_RADII, get_radii
from engine.geometry import bond_graph

# Lengths relative to the sum of the two covalent radii.
MIN_RELATIVE_LENGTH = 0.65
MAX_RELATIVE_LENGTH = 1.45
MAX_RELATIVE_LENGTH_OF_FOUND_BOND = 1.2
MAX_RENAMED_HYDROGEN_FRACTION = 0.25
# An atom of unknown element must be bonded too, or it would be dropped as a free ion instead of being reported.
UNKNOWN_RADIUS_NM = 0.1


@dataclass(frozen=True, eq=False)
class BondAssignment:
    """Each field holds pairs of atom indices."""

    pairs: Array
    """All bonds."""
    added: Array
    opened: Array
    """Listed bonds between residues that are too long: gaps in a chain."""
    impossible: Array
    """Listed bonds that show that the frames do not fit the topology. They remain in `pairs`."""


def assign_bonds(
    atoms: AtomTable, symbols: Array, *, listed: Array, lengths: Array, neighbors: NeighborPairs
) -> BondAssignment:
    """`lengths` are those of the `listed` bonds, in nm."""
    radii = get_radii(symbols)
    is_hydrogen = np.isin(symbols, ("H", "D"))
    is_metal = ~np.isin(symbols, ("", *NONMETAL_RADII))
    relative_lengths = lengths / radii[listed].sum(axis=1)
    is_invalid = (relative_lengths < MIN_RELATIVE_LENGTH) | (relative_lengths > MAX_RELATIVE_LENGTH)
    is_invalid &= ~is_metal[listed].any(axis=1)
    valid = listed[~is_invalid]
    invalid = listed[is_invalid]

    is_in_one_residue = np.diff(atoms.residue_indices[neighbors.pairs], axis=1)[:, 0] == 0
    # The coordination of an ion is not a bond, but that of the iron in a haem is.
    is_allowed = is_in_one_residue | ~is_metal[neighbors.pairs].any(axis=1)
    is_allowed &= ~is_hydrogen[neighbors.pairs].all(axis=1)
    radii = np.nan_to_num(radii, nan=UNKNOWN_RADIUS_NM)
    found = _find_unlisted_bonds(neighbors, valid, is_allowed=is_allowed, radii=radii, is_hydrogen=is_hydrogen)
    bonds = np.vstack([valid, found])

    # A rigid angle is listed as a bond between its ends, as in rigid water.
    is_constraint = is_hydrogen[invalid].all(axis=1)
    if atoms.input_topology.has_force_field_bonds and len(invalid):
        graph = bond_graph.build_adjacency_matrix(valid, len(atoms))
        is_constraint |= (graph[invalid[:, 0]] * graph[invalid[:, 1]]).sum(axis=1) > 0
    invalid = invalid[~is_constraint]
    is_gap = np.diff(atoms.residue_indices[invalid], axis=1)[:, 0] != 0
    impossible = invalid[~is_gap]
    if not atoms.input_topology.has_force_field_bonds:
        # Conventions give a hydrogen's name to different sites: CHARMM's H2' is on O2', and the PDB's on C2'.
        found_in_residue = found[np.diff(atoms.residue_indices[found], axis=1)[:, 0] == 0]
        is_renamed = (is_hydrogen[impossible] & np.isin(impossible, found_in_residue)).any(axis=1)
        if is_renamed.sum() <= MAX_RENAMED_HYDROGEN_FRACTION * is_hydrogen[~atoms.is_water].sum():
            impossible = impossible[~is_renamed]
    # A template may list a wrong bond between two residues that another bond joins.
    joined_residues = encode_pairs(atoms.residue_indices[bonds], len(atoms))
    is_gap &= ~np.isin(encode_pairs(atoms.residue_indices[invalid], len(atoms)), joined_residues)
    return BondAssignment(
        pairs=np.vstack([bonds, impossible]), added=found, opened=invalid[is_gap], impossible=impossible
    )


def create_water_bonds(atoms: AtomTable, is_virtual: Array) -> Array:
    """From each hydrogen to the oxygen, which is the first atom of its residue."""
    indices = np.flatnonzero(atoms.is_water & ~is_virtual)
    oxygens = indices[np.searchsorted(atoms.residue_indices[indices], atoms.residue_indices[indices])]
    return np.column_stack([oxygens, indices])[oxygens != indices]


def _find_unlisted_bonds(
    neighbors: NeighborPairs, listed: Array, *, is_allowed: Array, radii: Array, is_hydrogen: Array
) -> Array:
    relative_lengths = neighbors.distances / radii[neighbors.pairs].sum(axis=1)
    is_found = is_allowed & (relative_lengths < MAX_RELATIVE_LENGTH_OF_FOUND_BOND)
    is_found &= ~np.isin(encode_pairs(neighbors.pairs, len(radii)), encode_pairs(listed, len(radii)))
    is_found &= ~(is_hydrogen[neighbors.pairs] & np.isin(neighbors.pairs, listed)).any(axis=1)
    pairs = neighbors.pairs[is_found][np.argsort(relative_lengths[is_found], kind="stable")]
    # A hydrogen gets only its shortest bond.
    hydrogens = np.where(is_hydrogen[pairs], pairs, -1).max(axis=1, initial=-1)
    is_kept = hydrogens < 0
    is_kept[np.unique(hydrogens, return_index=True)[1]] = True
    return np.unique(pairs[is_kept], axis=0)
