"""The permutation symmetry of methyl and ammonium groups.

Each such rotor has three equivalent minima. Without a canonical hydrogen order, a model would spend latent dimensions
on distinguishing them.
"""

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.geometry import bond_graph
from engine.geometry.dihedrals import compute_dihedrals


class ThreefoldRotors:
    """The groups of three hydrogens on a four-coordinate heavy atom, which is listed in `center_atoms`."""

    def __init__(self, topology: md.Topology) -> None:
        graph = bond_graph.build_bond_graph(topology)
        is_heavy = bond_graph.get_heavy_atom_mask(topology)
        center_atoms = []
        hydrogen_triples = []
        quartets = []
        for center in np.flatnonzero(is_heavy).tolist():
            neighbors = bond_graph.list_neighbors(graph, center)
            hydrogens = [atom for atom in neighbors if not is_heavy[atom]]
            if len(neighbors) != 4 or len(hydrogens) != 3:
                continue
            (axis_atom,) = set(neighbors) - set(hydrogens)
            candidates = [atom for atom in bond_graph.list_neighbors(graph, axis_atom) if atom != center]
            if not candidates:
                continue
            reference_atom = max(candidates, key=is_heavy.item)
            center_atoms.append(center)
            hydrogen_triples.append(hydrogens)
            quartets += [(hydrogen, center, axis_atom, reference_atom) for hydrogen in hydrogens]
        self.center_atoms: Array = np.array(center_atoms, dtype=int)
        self._hydrogens = np.array(hydrogen_triples, dtype=int).reshape(-1, 3)
        self._quartets = np.array(quartets, dtype=int).reshape(-1, 4)

    def fit_phases(self, positions: Array) -> Array:
        """The circular mean of each rotor's dihedrals, modulo 2π/3."""
        return np.angle(np.exp(3j * self._compute_dihedrals(positions)).sum(axis=(0, 2))) / 3

    def canonicalize_hydrogens(self, positions: Array, phases: Array) -> Array:
        """Permute each rotor's hydrogens into the order of increasing dihedral, starting at its phase − π/3."""
        relative_dihedrals = (self._compute_dihedrals(positions) - phases[:, None] + np.pi / 3) % (2 * np.pi)
        return self._permute_hydrogens(positions, np.argsort(relative_dihedrals, axis=2))

    def randomize_hydrogens(self, positions: Array, rng: np.random.Generator) -> Array:
        """Apply a random cyclic permutation to each rotor, which restores the symmetry of an equilibrium ensemble."""
        shifts = rng.integers(3, size=(len(positions), len(self._hydrogens), 1))
        return self._permute_hydrogens(positions, (np.arange(3) + shifts) % 3)

    def _compute_dihedrals(self, positions: Array) -> Array:
        return compute_dihedrals(positions, self._quartets).reshape(len(positions), len(self._hydrogens), 3)

    def _permute_hydrogens(self, positions: Array, permutations: Array) -> Array:
        permuted = positions.copy()
        source_atoms = np.take_along_axis(self._hydrogens[None], permutations, axis=2)
        permuted[:, self._hydrogens] = positions[np.arange(len(positions))[:, None, None], source_atoms]
        return permuted
