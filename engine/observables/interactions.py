"""How often an ensemble forms each hydrogen bond and each contact, and visits each well of each dihedral."""

from typing import NamedTuple

import mdtraj as md
import numpy as np
from scipy import sparse

from engine.core.types import Array
from engine.geometry import bond_graph
from engine.geometry.contact_search import ContactSearch
from engine.geometry.dihedrals import compute_dihedrals
from engine.geometry.rotors import ThreefoldRotors

CONTACT_CUTOFF_NM = 0.45
DIHEDRAL_BIN_COUNT = 12


class InteractionProfile(NamedTuple):
    hydrogen_bonds: sparse.csr_array
    """The probability of each, as (atoms, atoms)."""
    contacts: sparse.csr_array
    """The same for pairs of heavy atoms, in both orders."""
    dihedrals: Array
    """The probability of each bin, as (dihedrals, bins)."""


class InteractionMeter:
    def __init__(self, topology: md.Topology, is_bead_model: bool) -> None:
        self._hydrogen_bond_search = ContactSearch.for_hydrogen_bonds(topology)
        self._contact_search = ContactSearch.for_heavy_atoms(topology, CONTACT_CUTOFF_NM, is_bead_model)
        self._quartets = _list_dihedrals(topology)

    def measure_profile(self, positions: Array) -> InteractionProfile:
        cycles = compute_dihedrals(positions, self._quartets) / (2 * np.pi)
        bin_indices = np.floor(cycles * DIHEDRAL_BIN_COUNT).astype(int) % DIHEDRAL_BIN_COUNT
        return InteractionProfile(
            hydrogen_bonds=self._hydrogen_bond_search.compute_probabilities(positions),
            contacts=self._contact_search.compute_probabilities(positions),
            dihedrals=np.mean(bin_indices[:, :, None] == np.arange(DIHEDRAL_BIN_COUNT), axis=0),
        )


def _list_dihedrals(topology: md.Topology) -> Array:
    """One quartet for each bond with atoms beyond both ends, except that of a threefold rotor."""
    graph = bond_graph.build_bond_graph(topology)
    is_heavy = bond_graph.get_heavy_atom_mask(topology)
    rotor_centers = set(ThreefoldRotors(topology).center_atoms.tolist())
    quartets = []
    for second, third in bond_graph.get_bond_pairs(topology).tolist():
        firsts, fourths = (
            [atom for atom in bond_graph.list_neighbors(graph, center) if atom not in (second, third)]
            for center in (second, third)
        )
        if firsts and fourths and rotor_centers.isdisjoint((second, third)):
            quartets.append((max(firsts, key=is_heavy.item), second, third, max(fourths, key=is_heavy.item)))
    return np.array(quartets, dtype=int).reshape(-1, 4)
