"""From a topology as read and a few frames, to the elements, masses and bonds of every particle."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.readers.base import FrameBlock, InputTopology, get_element
from engine.data.topology import beads
from engine.data.topology.atom_table import AtomTable
from engine.data.topology.bonds import BondAssignment, assign_bonds, create_water_bonds
from engine.data.topology.elements import ElementAssignment, assign_elements, identify_lone_particle
from engine.data.topology.masses import restore_masses
from engine.data.topology.neighbors import NeighborPairs, compute_median_distances
from engine.data.topology.overrides import parse_overrides
from engine.data.topology.periodic_table import MIN_MASS_DIFFERENCE, get_letters, list_elements_by_mass
from engine.data.topology.validation import check_length_unit
from engine.data.topology.virtual_sites import find_virtual_sites
from engine.geometry.bond_graph import get_bond_pairs

NEIGHBOR_CUTOFF_NM = 0.3
# In Da. A heavier particle of a trace is a bead that stands for its residue.
MAX_TRACE_ATOM_MASS = 32
CHAIN_FORMING_ELEMENTS = ("", "C", "N", "O", "P", "S")


@dataclass(frozen=True, eq=False)
class PerceivedSystem:
    atoms: AtomTable
    elements: ElementAssignment
    masses: Array
    """In Da, and 0 where unknown."""
    is_virtual: Array
    is_isolated: Array
    """Whether a particle is a bead, an ion or a noble gas, and so has no covalent bonds."""
    bonds: BondAssignment


def perceive_system(
    input_topology: InputTopology, frames: FrameBlock, elements: Mapping[str, str | float]
) -> PerceivedSystem:
    """Water is recognized by name and left out of the neighbor search, so that solvent costs little."""
    atoms = AtomTable.from_input(input_topology)
    overrides = parse_overrides(atoms, elements)
    listed_bonds = get_bond_pairs(input_topology.topology)
    listed_bonds = listed_bonds[~atoms.is_water[listed_bonds].all(axis=1)]
    check_length_unit(atoms, frames, listed_bonds)
    neighbors = NeighborPairs.from_frames(frames, np.flatnonzero(~atoms.is_water), NEIGHBOR_CUTOFF_NM)

    is_virtual = np.where(overrides.is_overridden, overrides.masses == 0, find_virtual_sites(atoms, neighbors))
    is_solute = ~is_virtual & ~atoms.is_water
    atom_neighbors = neighbors.apply_mask(is_solute)
    is_isolated = beads.find_isolated_particles(atoms, atom_neighbors, is_solute)
    is_isolated |= overrides.is_overridden & is_solute & (overrides.symbols == "")
    is_covalent = is_solute & ~is_isolated
    if input_topology.masses is not None and (input_topology.masses == 1).all() and is_covalent.any():
        raise InputError("All masses are 1, as in reduced units. Give σ in nm with `length_unit`.")

    masses = None if input_topology.masses is None else restore_masses(input_topology.masses, neighbors, is_virtual)
    assignment = assign_elements(atoms, masses, atom_neighbors, is_covalent & ~overrides.is_overridden)
    symbols = assignment.symbols
    symbols[is_isolated] = _identify_isolated_particles(atoms, masses, is_isolated)
    is_water_atom = atoms.is_water & ~is_virtual
    symbols[is_water_atom] = atoms.map_names(lambda name: get_letters(name)[:1])[is_water_atom]
    symbols[overrides.is_overridden] = overrides.symbols[overrides.is_overridden]
    final_masses = np.where(overrides.is_overridden, overrides.masses, _assign_masses(symbols, masses, atoms.is_water))

    listed_bonds = listed_bonds[~is_virtual[listed_bonds].any(axis=1)]
    bonds = _assign_all_bonds(
        atoms,
        frames,
        symbols=symbols,
        listed_bonds=listed_bonds,
        neighbors=atom_neighbors.apply_mask(is_covalent),
        is_isolated=is_isolated,
    )
    bonds = replace(bonds, pairs=np.vstack([bonds.pairs, create_water_bonds(atoms, is_virtual)]))
    return PerceivedSystem(
        atoms=atoms,
        elements=assignment,
        masses=np.where(is_virtual, 0, final_masses),
        is_virtual=is_virtual,
        is_isolated=is_isolated,
        bonds=bonds,
    )


def _identify_isolated_particles(atoms: AtomTable, masses: Array | None, is_isolated: Array) -> list[str]:
    identify_particle = cache(identify_lone_particle)
    is_trace_atom = beads.find_trace_atoms(atoms, is_isolated)
    is_lone = (np.bincount(atoms.residue_indices, is_isolated) == 1)[atoms.residue_indices] & ~atoms.is_biopolymer
    symbols = []
    for index in np.flatnonzero(is_isolated).tolist():
        name = str(atoms.names[index])
        mass = None if masses is None else float(masses[index])
        if is_lone[index]:
            symbols.append(
                identify_particle(name, str(atoms.residue_names[index]), str(atoms.stated_symbols[index]), mass)
            )
        else:
            symbols.append(name[0] if is_trace_atom[index] and (mass is None or mass < MAX_TRACE_ATOM_MASS) else "")
    return symbols


def _assign_masses(symbols: Array, file_masses: Array | None, is_water: Array) -> Array:
    """The element's mass, unless the file has that of a bead, a united atom or an isotope."""
    distinct_symbols, inverse = np.unique(symbols, return_inverse=True)
    masses = np.array([get_element(symbol).mass for symbol in distinct_symbols.tolist()])[inverse]
    if file_masses is not None:
        for index in np.flatnonzero((np.abs(file_masses - masses) > MIN_MASS_DIFFERENCE) & ~is_water).tolist():
            if not symbols[index] or symbols[index] in list_elements_by_mass(round(file_masses[index], 3)):
                masses[index] = round(file_masses[index], 4)
    return masses


def _assign_all_bonds(
    atoms: AtomTable,
    frames: FrameBlock,
    *,
    symbols: Array,
    listed_bonds: Array,
    neighbors: NeighborPairs,
    is_isolated: Array,
) -> BondAssignment:
    """The covalent bonds, and those of beads."""
    lengths = compute_median_distances(frames, listed_bonds)
    is_bead_bond = is_isolated[listed_bonds].any(axis=1)
    assignment = assign_bonds(
        atoms, symbols, listed=listed_bonds[~is_bead_bond], lengths=lengths[~is_bead_bond], neighbors=neighbors
    )
    if atoms.input_topology.has_force_field_bonds or not atoms.is_biopolymer[is_isolated].any():
        bead_bonds = beads.drop_elastic_network(atoms, listed_bonds[is_bead_bond], lengths[is_bead_bond])
    else:
        # CONECT records of a protein list only its disulfides, so the chain is inferred regardless.
        bead_bonds = listed_bonds[is_bead_bond & ~atoms.is_biopolymer[listed_bonds].all(axis=1)]
    is_unbonded_bead = is_isolated & np.isin(symbols, CHAIN_FORMING_ELEMENTS)
    is_unbonded_bead &= atoms.is_biopolymer | ~np.isin(np.arange(len(atoms)), bead_bonds)
    inferred_bonds = np.empty((0, 2), dtype=int)
    if is_unbonded_bead.any() and not (atoms.input_topology.has_force_field_bonds and len(listed_bonds)):
        inferred_bonds = beads.infer_bead_bonds(atoms, frames, np.flatnonzero(is_unbonded_bead))
    return replace(
        assignment,
        pairs=np.vstack([assignment.pairs, bead_bonds, inferred_bonds]),
        added=np.vstack([assignment.added, inferred_bonds]),
    )
