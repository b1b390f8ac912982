"""The tree along which an exported encoder makes its molecules whole."""

import mdtraj as md
import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from engine.core.types import Array
from engine.geometry.bond_graph import build_adjacency_matrix, get_bond_pairs, label_molecules
from engine.geometry.distances import compute_distances

ROOT_ATOM = 0


def find_unwrapping_parents(topology: md.Topology, reference_positions: Array) -> Array:
    """Each atom's parent: along bonds, and between molecules along their closest contact. The root is its own."""
    molecule_labels = label_molecules(topology)
    edges = [get_bond_pairs(topology)]
    for molecule in range(1, molecule_labels.max() + 1):
        atoms = np.flatnonzero(molecule_labels == molecule)
        earlier_atoms = np.flatnonzero(molecule_labels < molecule)
        distances, nearest_indices = KDTree(reference_positions[earlier_atoms]).query(reference_positions[atoms])
        closest_index = distances.argmin()
        edges.append(np.array([[atoms[closest_index], earlier_atoms[nearest_indices[closest_index]]]]))
    _, parents = csgraph.breadth_first_order(build_adjacency_matrix(np.vstack(edges), topology.n_atoms), ROOT_ATOM)
    parents[ROOT_ATOM] = ROOT_ATOM
    return parents.astype(int)


def is_unwrappable(frames: md.Trajectory, parents: Array) -> bool:
    """Whether each atom is within half a box of its parent in every frame, so that the tree restores that frame."""
    if frames.unitcell_lengths is None:
        return True
    molecule_labels = label_molecules(frames.topology)
    edges = np.column_stack([np.arange(len(parents)), parents])
    intermolecular_edges = edges[molecule_labels != molecule_labels[parents]]
    half_heights = np.einsum("fii->fi", frames.unitcell_vectors).min(axis=1, keepdims=True) / 2
    return bool((compute_distances(frames.xyz, intermolecular_edges) < half_heights).all())
