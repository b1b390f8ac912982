"""The bonds of a topology as a sparse graph."""

import mdtraj as md
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from engine.core.types import Array

BACKBONE_ATOM_NAMES = {"N", "CA", "C"}
# A minimum spanning tree omits the bond with the highest cost from each ring.
BACKBONE_BOND_COST = 1
DEFAULT_BOND_COST = 2
DISULFIDE_BOND_COST = 3


def get_bond_pairs(topology: md.Topology) -> Array:
    """Each bond once, as sorted (lower, higher) atom indices."""
    pairs = np.array([(first.index, second.index) for first, second in topology.bonds], dtype=np.int32).reshape(-1, 2)
    return np.unique(np.sort(pairs, axis=1), axis=0)


def get_heavy_atom_mask(topology: md.Topology) -> Array:
    return np.array([atom.element.atomic_number != 1 for atom in topology.atoms])


def build_adjacency_matrix(pairs: Array, atom_count: int, weights: Array | None = None) -> sparse.csr_array:
    """A symmetric matrix with an entry for each pair: its weight, or 1."""
    weights = np.ones(len(pairs)) if weights is None else weights
    directed = sparse.csr_array((weights, pairs.T.astype(np.int32)), shape=(atom_count, atom_count))
    return directed + directed.T


def build_bond_graph(topology: md.Topology) -> sparse.csr_array:
    return build_adjacency_matrix(get_bond_pairs(topology), topology.n_atoms)


def label_components(graph: sparse.csr_array) -> Array:
    """For each atom, the index of its connected component."""
    _, labels = csgraph.connected_components(graph)
    return labels


def label_molecules(topology: md.Topology) -> Array:
    """For each atom, the index of its molecule."""
    return label_components(build_bond_graph(topology))


def build_spanning_tree(topology: md.Topology) -> sparse.csr_array:
    """The bond graph without cycles. Disulfide bonds are removed first, and backbone bonds last."""
    pairs = get_bond_pairs(topology)
    costs = np.array([_get_bond_cost(topology.atom(first), topology.atom(second)) for first, second in pairs])
    tree = csgraph.minimum_spanning_tree(build_adjacency_matrix(pairs, topology.n_atoms, costs))
    return build_adjacency_matrix(np.column_stack(tree.nonzero()), topology.n_atoms)


def compute_max_ring_size(topology: md.Topology) -> int:
    """The atom count of the spanning tree's largest fundamental cycle, or 0 if there is no ring."""
    tree = build_spanning_tree(topology)
    ring_sizes = [
        int(csgraph.dijkstra(tree, indices=first, unweighted=True)[second]) + 1
        for first, second in get_bond_pairs(topology)
        if not tree[first, second]
    ]
    return max(ring_sizes, default=0)


def build_ring_graph(graph: sparse.csr_array, max_ring_size: int) -> sparse.csr_array:
    """The bonds that lie in a ring of at most `max_ring_size` atoms."""
    neighbors = [list_neighbors(graph, atom) for atom in range(graph.shape[0])]

    def is_in_ring(first: int, second: int) -> bool:
        frontier = set(neighbors[first]) - {second}
        visited = frontier | {first}
        for _ in range(max_ring_size - 2):
            frontier = {neighbor for atom in frontier for neighbor in neighbors[atom]} - visited
            visited |= frontier
        return second in visited

    bonds = np.column_stack(sparse.triu(graph).nonzero()).tolist()
    ring_bonds = [bond for bond in bonds if min(len(neighbors[atom]) for atom in bond) > 1 and is_in_ring(*bond)]
    return build_adjacency_matrix(np.array(ring_bonds, dtype=int).reshape(-1, 2), graph.shape[0])


def is_ring_bond(topology: md.Topology, first: int, second: int) -> bool:
    pairs = get_bond_pairs(topology)
    other_pairs = pairs[~np.isin(pairs, (first, second)).all(axis=1)]
    labels = label_components(build_adjacency_matrix(other_pairs, topology.n_atoms))
    return bool(labels[first] == labels[second])


def list_neighbors(graph: sparse.csr_array, atom: int) -> list[int]:
    return sorted(graph.indices[graph.indptr[atom] : graph.indptr[atom + 1]].tolist())


def build_proximity_graph(graph: sparse.csr_array, max_bond_count: int) -> sparse.csr_array:
    """A boolean matrix of the pairs that are at most `max_bond_count` bonds apart, including each atom with itself."""
    step = (graph + sparse.eye_array(graph.shape[0])).astype(bool)
    return sparse.csr_array(sparse.linalg.matrix_power(step, max_bond_count))


def find_pairs_within_two_bonds(graph: sparse.csr_array) -> set[tuple[int, int]]:
    """The 1–2 and 1–3 pairs, whose distances determine every bond length and bond angle."""
    first, second = sparse.triu(graph + graph @ graph, k=1).nonzero()
    return set(zip(first.tolist(), second.tolist(), strict=True))


def _get_bond_cost(first: md.core.topology.Atom, second: md.core.topology.Atom) -> int:
    if first.element.symbol == second.element.symbol == "S":
        return DISULFIDE_BOND_COST
    return BACKBONE_BOND_COST if {first.name, second.name} <= BACKBONE_ATOM_NAMES else DEFAULT_BOND_COST
