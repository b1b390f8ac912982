"""Partitioning a molecule's internal coordinates into fragments, which are resampled as a whole."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.core.types import Array
from engine.features.descriptors import MIN_FLEXIBLE_STD
from engine.features.internal import InternalCoordinates
from engine.geometry import bond_graph
from engine.geometry.zmatrix import BOND_REFERENCE, FIRST_ANGLE_ROW, FIRST_BOND_ROW, FIRST_DIHEDRAL_ROW

NO_COLUMN = -1
# The half-widths, in radians, of the windows within which two frames count as being in the same wells.
ROTATABLE_WINDOW = np.radians(40)
RING_WINDOW = np.radians(20)
# For 200 frames. With more frames it narrows, which preserves finer correlations between adjacent dihedrals.
CONTEXT_WINDOW = np.radians(50)
CONTEXT_WINDOW_FRAME_COUNT = 200
CONTEXT_WINDOW_EXPONENT = -0.35
MIN_CONTEXT_WINDOW = np.radians(20)
MAX_CONTEXT_COUNT = 2


class Fragments(NamedTuple):
    """A fragment is a ring system, a planar group or one other atom, with the coordinates of its substituents.

    Fragment f has the coordinates `columns[column_starts[f] : column_starts[f + 1]]`. Its keys, which are indexed in
    the same way, are the dihedrals that define its wells: its own, and then those of adjacent rotatable bonds.
    """

    column_starts: Array
    columns: Array
    key_starts: Array
    key_columns: Array
    key_windows: Array
    rotatable_columns: Array
    """For each fragment, the dihedral about the bond that leads to it, or `NO_COLUMN` for the root."""


class DihedralClasses(NamedTuple):
    """Masks over the coordinates."""

    is_free: Array
    """The one dihedral of each bond that is not an improper."""
    is_rotatable: Array
    """Free, and about a bond outside rings. A macrocycle's bonds are rotatable."""
    is_planar: Array
    """Always near 0° or 180°, as about an amide bond."""
    is_flexible: Array
    """Visiting more than one minimum, or a broad one."""


def classify_dihedrals(system: InternalCoordinates, ring_graph: sparse.csr_array, values: Array) -> DihedralClasses:
    is_free = system.is_periodic.copy()
    is_free[system.is_periodic] = system.is_free_dihedral
    is_rotatable = is_free.copy()
    is_rotatable[system.is_periodic] &= ring_graph[*system.zmatrix.dihedral_axes.T] == 0
    cosines = np.cos(values)
    resultant_lengths = np.hypot(cosines.mean(axis=0), np.sin(values).mean(axis=0))
    return DihedralClasses(
        is_free=is_free,
        is_rotatable=is_rotatable,
        is_planar=is_free & (np.mean(cosines**2, axis=0) > np.cos(MIN_FLEXIBLE_STD) ** 2),
        is_flexible=system.is_periodic & (resultant_lengths < np.exp(-(MIN_FLEXIBLE_STD**2) / 2)),
    )


def create_fragments(
    system: InternalCoordinates,
    graph: sparse.csr_array,
    ring_graph: sparse.csr_array,
    classes: DihedralClasses,
    frame_count: float,
) -> Fragments:
    """`graph` holds the bonds, and `frame_count` is the effective number of frames."""
    zmatrix = system.zmatrix
    planar_bonds = zmatrix.dihedral_axes[classes.is_planar[system.is_periodic]]
    labels = bond_graph.label_components(
        ring_graph + bond_graph.build_adjacency_matrix(planar_bonds, zmatrix.atom_count)
    )
    column_labels = _label_columns(system, graph, labels)

    rotatable_columns: dict[int, int] = {}
    adjacent_columns: dict[int, list[int]] = defaultdict(list)
    axes = dict(zip(np.flatnonzero(system.is_periodic).tolist(), zmatrix.dihedral_axes.tolist(), strict=True))
    for column in np.flatnonzero(classes.is_rotatable & ~classes.is_planar).tolist():
        outer, inner = axes[column]
        rotatable_columns[labels[outer]] = column
        if classes.is_flexible[column] and system.is_conformational[column]:
            adjacent_columns[outer].append(column)
            adjacent_columns[inner].append(column)

    context_window = CONTEXT_WINDOW * (frame_count / CONTEXT_WINDOW_FRAME_COUNT) ** CONTEXT_WINDOW_EXPONENT
    context_window = max(context_window, MIN_CONTEXT_WINDOW)
    subtree_sizes = zmatrix.count_subtree_atoms()
    fragment_labels = np.unique(column_labels[column_labels != NO_COLUMN])
    column_groups = []
    key_groups: list[dict[int, float]] = []
    for label in fragment_labels:
        columns = np.flatnonzero(column_labels == label)
        rotatable_column = rotatable_columns.get(label, NO_COLUMN)
        own_keys = columns[(classes.is_free | classes.is_flexible)[columns]].tolist()
        keys = {
            column: ROTATABLE_WINDOW if classes.is_rotatable[column] or classes.is_planar[column] else RING_WINDOW
            for column in own_keys
        }
        atoms = [*np.flatnonzero(labels == label).tolist(), *axes.get(rotatable_column, ())]
        context = {column for atom in atoms for column in adjacent_columns[atom]} - keys.keys()
        # The bonds that move the most atoms come first, such as a backbone's before a side chain's.
        ranked_context = sorted(context, key=lambda column: (-subtree_sizes[axes[column][0]], column))
        column_groups.append(columns)
        key_groups.append(keys | dict.fromkeys(ranked_context[:MAX_CONTEXT_COUNT], context_window))
    return Fragments(
        column_starts=np.cumsum([0, *map(len, column_groups)]),
        columns=np.concatenate(column_groups),
        key_starts=np.cumsum([0, *map(len, key_groups)]),
        key_columns=np.array([column for keys in key_groups for column in keys], dtype=np.int64),
        key_windows=np.array([window for keys in key_groups for window in keys.values()], dtype=float),
        rotatable_columns=np.array([rotatable_columns.get(label, NO_COLUMN) for label in fragment_labels]),
    )


def _label_columns(system: InternalCoordinates, graph: sparse.csr_array, labels: Array) -> Array:
    """The fragment of each coordinate. The radius and the closure of a macrocycle belong to none."""
    center_labels = labels[system.zmatrix.table[:, BOND_REFERENCE]]
    row_labels = [center_labels[row:] for row in (FIRST_BOND_ROW, FIRST_ANGLE_ROW, FIRST_DIHEDRAL_ROW)]
    column_labels = np.full(len(system.defining_atoms), NO_COLUMN)
    column_labels[: system.zmatrix.coordinate_count] = np.concatenate(row_labels)
    for column, pair in enumerate(system.closure_pairs.tolist(), start=system.zmatrix.coordinate_count):
        first_neighbors, second_neighbors = (set(bond_graph.list_neighbors(graph, atom)) for atom in pair)
        atoms = [*pair, *(first_neighbors & second_neighbors)]
        candidates, counts = np.unique_counts(labels[atoms])
        if counts.max() > 1:
            column_labels[column] = candidates[counts.argmax()]
    return column_labels
