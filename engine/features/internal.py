"""Internal coordinates for any connected bond graph."""

from collections import deque

import mdtraj as md
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from engine.core.errors import InputError
from engine.core.types import Array
from engine.geometry import bond_graph
from engine.geometry.distances import compute_distances, compute_gyration_radii
from engine.geometry.projection import get_tolerances, project_onto_distances
from engine.geometry.zmatrix import ZMatrix

# With more conformational dihedrals than a tripeptide has, a molecule can intersect itself.
MAX_SMALL_MOLECULE_DIHEDRAL_COUNT = 8
# In subtree sizes, hydrogens only break ties.
HYDROGEN_WEIGHT = 0.001
NO_REFERENCE = -1


class InternalCoordinates:
    """The Z-matrix of a spanning tree, then the ring-closure distances, then a chain's radius of gyration.

    Each bond has one free dihedral. The other substituents are positioned by improper dihedrals relative to that one,
    which are stiff and preserve chirality. `build_positions` inverts `compute_values` up to a rigid motion.
    With `is_zmatrix_only`, the ring-closure distances and the radius are omitted.

    Attributes
    ----------
    defining_atoms : list of list of int
        For each coordinate, the atoms that it depends on. For the radius, only the root atom.
    is_periodic : ndarray
        For each coordinate, whether it is a dihedral.
    is_conformational : ndarray
        For each coordinate, whether it is a free dihedral with heavy atoms at both ends, or the radius.
    is_free_dihedral : ndarray
        For each dihedral, whether it is the free one of its bond.
    closure_pairs : ndarray
        The atoms of each ring-closure distance.
    is_chain : bool
        Whether the molecule is flexible enough to intersect itself.
    """

    def __init__(self, topology: md.Topology, *, is_zmatrix_only: bool = False) -> None:
        graph = bond_graph.build_bond_graph(topology)
        molecule_count = len(set(bond_graph.label_components(graph)))
        if molecule_count > 1:
            raise InputError(
                f"Internal coordinates need one bonded molecule, but the atoms form {molecule_count} separate "
                "molecules. Select one of them, or use Cartesian coordinates."
            )
        tree = bond_graph.build_spanning_tree(topology)
        is_heavy = bond_graph.get_heavy_atom_mask(topology)
        self.zmatrix = zmatrix = _build_zmatrix(tree, is_heavy)

        tree_pairs = bond_graph.find_pairs_within_two_bonds(tree)
        closure_pairs = set() if is_zmatrix_only else bond_graph.find_pairs_within_two_bonds(graph) - tree_pairs
        self.closure_pairs = np.array(sorted(closure_pairs), dtype=np.int64).reshape(-1, 2)
        self._closure_columns = slice(zmatrix.coordinate_count, zmatrix.coordinate_count + len(closure_pairs))
        self._constrained_pairs = np.array(sorted(closure_pairs) + sorted(tree_pairs), dtype=np.int64)
        self._tolerances = get_tolerances(is_bonded=graph[*self._constrained_pairs.T] > 0)

        dihedral_atoms = zmatrix.dihedral_atoms
        self.is_free_dihedral: Array = np.array([tree[third, fourth] > 0 for *_, third, fourth in dihedral_atoms], bool)
        is_conformational_dihedral = self.is_free_dihedral & is_heavy[dihedral_atoms[:, [0, -1]]].all(axis=1)
        conformational_count = int(is_conformational_dihedral.sum())
        self.is_chain = not is_zmatrix_only and conformational_count > MAX_SMALL_MOLECULE_DIHEDRAL_COUNT

        groups = [zmatrix.bond_atoms, zmatrix.angle_atoms, dihedral_atoms, self.closure_pairs]
        self.defining_atoms: list[list[int]] = [atoms for group in groups for atoms in group.tolist()]
        if self.is_chain:
            self.defining_atoms.append([zmatrix.root_atom])
        self.is_periodic: Array = np.zeros(len(self.defining_atoms), dtype=bool)
        self.is_periodic[zmatrix.dihedral_columns] = True
        self.is_conformational: Array = np.zeros(len(self.defining_atoms), dtype=bool)
        self.is_conformational[zmatrix.dihedral_columns] = is_conformational_dihedral
        if self.is_chain:
            self.is_conformational[self.radius_column] = True

    @property
    def radius_column(self) -> int:
        """The column of the radius of gyration, which exists only if `is_chain`."""
        return self._closure_columns.stop

    def compute_values(self, positions: Array) -> Array:
        positions = positions.astype(np.float64)
        blocks = [self.zmatrix.compute_values(positions), compute_distances(positions, self.closure_pairs)]
        if self.is_chain:
            blocks.append(compute_gyration_radii(positions)[:, None])
        return np.hstack(blocks)

    def build_positions(self, values: Array) -> Array:
        positions = self.zmatrix.build_positions(values)
        self.close_rings(positions, values)
        return positions

    def close_rings(self, positions: Array, values: Array) -> None:
        """Move the atoms in place until the ring-closure distances are those in `values`."""
        if len(self.closure_pairs):
            closure_distances = np.ascontiguousarray(values[:, self._closure_columns])
            project_onto_distances(positions, self._constrained_pairs, closure_distances, self._tolerances)

    def compute_closure_errors(self, positions: Array, values: Array) -> Array:
        """For each frame, the largest deviation of a ring-closure distance from that in `values`."""
        errors = compute_distances(positions, self.closure_pairs) - values[:, self._closure_columns]
        return np.abs(errors).max(axis=1, initial=0)


def _build_zmatrix(tree: sparse.csr_array, is_heavy: Array) -> ZMatrix:
    """Traverse `tree` breadth-first from its center, visiting the largest subtree first."""
    root = _find_tree_center(tree)
    order, parents = csgraph.breadth_first_order(tree, root)
    subtree_sizes = np.where(is_heavy, 1.0, HYDROGEN_WEIGHT)
    for atom in reversed(order[1:]):
        subtree_sizes[parents[atom]] += subtree_sizes[atom]

    def list_children(atom: int) -> list[int]:
        children = [other for other in bond_graph.list_neighbors(tree, atom) if other != parents[atom]]
        return sorted(children, key=lambda child: -subtree_sizes[child])

    first, second, *others = list_children(root)
    rows = [
        (root, NO_REFERENCE, NO_REFERENCE, NO_REFERENCE),
        (first, root, NO_REFERENCE, NO_REFERENCE),
        (second, root, first, NO_REFERENCE),
        *((atom, root, first, second) for atom in others),
    ]
    queue = deque([(first, root, second), *((atom, root, first) for atom in (second, *others))])
    while queue:
        bond_reference, angle_reference, dihedral_reference = queue.popleft()
        children = list_children(bond_reference)
        for atom in children:
            # The first child has the free dihedral. Its siblings have improper dihedrals relative to it.
            reference = dihedral_reference if atom == children[0] else children[0]
            rows.append((atom, bond_reference, angle_reference, reference))
            queue.append((atom, bond_reference, angle_reference))
    return ZMatrix(np.array(rows))


def _find_tree_center(tree: sparse.csr_array) -> int:
    """The midpoint of the longest path. As the root, it minimizes the depth over which errors accumulate."""
    path_end = csgraph.breadth_first_order(tree, 0, return_predecessors=False)[-1]
    order, parents = csgraph.breadth_first_order(tree, path_end)
    path = [order[-1]]
    while path[-1] != path_end:
        path.append(parents[path[-1]])
    return int(path[len(path) // 2])
