"""Cartesian coordinates after superposition on a reference structure."""

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.geometry import bond_graph
from engine.geometry.superposition import superpose_positions


class CartesianCoordinates:
    """Three coordinates per atom. The attributes have the same meaning as in `InternalCoordinates`."""

    is_chain = False

    def __init__(self, topology: md.Topology, reference_positions: Array) -> None:
        self._reference_positions = reference_positions
        graph = bond_graph.build_bond_graph(topology)
        self.defining_atoms: list[list[int]] = [
            [atom, *bond_graph.list_neighbors(graph, atom)] for atom in range(topology.n_atoms) for _ in range(3)
        ]
        self.is_periodic: Array = np.zeros(3 * topology.n_atoms, dtype=bool)
        self.is_conformational: Array = np.repeat(bond_graph.get_heavy_atom_mask(topology), 3)

    def compute_values(self, positions: Array) -> Array:
        return superpose_positions(positions, self._reference_positions).reshape(len(positions), -1)

    def build_positions(self, values: Array) -> Array:
        return values.reshape(len(values), -1, 3)
