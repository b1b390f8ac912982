"""Finding a structure's hydrogen bonds and heavy-atom contacts."""

from typing import NamedTuple, Self

import mdtraj as md
import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from engine.core.types import Array
from engine.geometry import bond_graph
from engine.geometry.hydrogen_bonds import HYDROGEN_BOND_CUTOFF_NM, MIN_HYDROGEN_BOND_SEPARATION, find_polar_atoms

MIN_CONTACT_SEPARATION = 7
"""In bonds."""
BEAD_LENGTH_FACTOR = 2.0
"""The size of a bead relative to that of an atom."""


class ContactSearch(NamedTuple):
    """Finds the pairs of one atom of each of two sets that are close in space, but not in the bond graph."""

    first_atoms: Array
    second_atoms: Array
    cutoff: float
    excluded_pairs: sparse.csr_array

    @classmethod
    def for_hydrogen_bonds(cls, topology: md.Topology) -> Self:
        hydrogens, acceptors = map(np.flatnonzero, find_polar_atoms(topology))
        graph = bond_graph.build_bond_graph(topology)
        excluded_pairs = bond_graph.build_proximity_graph(graph, MIN_HYDROGEN_BOND_SEPARATION - 1)
        return cls(hydrogens, acceptors, HYDROGEN_BOND_CUTOFF_NM, excluded_pairs)

    @classmethod
    def for_heavy_atoms(cls, topology: md.Topology, cutoff: float, is_bead_model: bool) -> Self:
        """Each pair is found in both orders."""
        scale = BEAD_LENGTH_FACTOR if is_bead_model else 1.0
        atoms = np.flatnonzero(bond_graph.get_heavy_atom_mask(topology))
        graph = bond_graph.build_bond_graph(topology)
        excluded_pairs = bond_graph.build_proximity_graph(graph, int((MIN_CONTACT_SEPARATION - 1) / scale))
        return cls(atoms, atoms, scale * cutoff, excluded_pairs)

    def find_pairs(self, frame_positions: Array) -> Array:
        """Shape (pairs, 2)."""
        pairs = self._find_close_pairs(frame_positions[None])
        return pairs[~self.excluded_pairs[*pairs.T]] if len(pairs) else pairs

    def compute_probabilities(self, positions: Array) -> sparse.csr_array:
        """The fraction of frames that have each pair, as (atoms, atoms)."""
        pairs = self._find_close_pairs(positions)
        counts = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=self.excluded_pairs.shape)
        return (counts - counts * self.excluded_pairs) / len(positions)

    def _find_close_pairs(self, positions: Array) -> Array:
        """Of all frames in one search, for which they are placed side by side."""
        spacing = np.ptp(positions) + 2 * self.cutoff
        shifted = positions + np.outer(np.arange(len(positions)), [spacing, 0, 0])[:, None]
        first_tree, second_tree = (
            KDTree(shifted[:, atoms].reshape(-1, 3), balanced_tree=False)
            for atoms in (self.first_atoms, self.second_atoms)
        )
        matches = first_tree.sparse_distance_matrix(second_tree, self.cutoff, output_type="ndarray")
        first_atoms, second_atoms = (np.tile(atoms, len(positions)) for atoms in (self.first_atoms, self.second_atoms))
        return np.column_stack([first_atoms[matches["i"]], second_atoms[matches["j"]]])
