"""Restoring a frame's contacts by Gauss–Newton steps in the rotatable dihedrals, as Numba kernels.

The objective is Σ ((θ − θ_drawn) / σ_well)² + Σ ((d − d_frame) / s)² + Σ (overlap / s_overlap)².
"""

from typing import NamedTuple, Self

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array
from engine.geometry.contacts import DISTANCE_EPSILON_NM, compute_pair_distance
from engine.geometry.zmatrix import ATOM, BOND_REFERENCE, FIRST_BOND_ROW, ZMatrix, place_atoms
from engine.models.local.contact_rules import ContactRules
from engine.models.local.wells import find_bin, wrap_angle

NO_DIHEDRAL = -1
MAX_STEP_COUNT = 14
# Until then the contacts close, and atoms may pass each other.
FIRST_REPULSION_STEP = 2
MAX_STEP_RADIANS = 0.6
TOLERANCE_RADIANS = 0.03
OVERLAP_STD_NM = 0.012
DAMPING_PER_STEP = 0.25


class ContactReferences(NamedTuple):
    """The distances of sample i lie the fraction `fractions[i]` of the way from `starts[i]` to `ends[i]`."""

    starts: Array
    ends: Array
    fractions: Array


class DihedralTree(NamedTuple):
    """The rotatable dihedrals of a Z-matrix. Each comes after the one that is next toward the root."""

    table: Array
    columns: Array
    axes: Array
    """As `ZMatrix.dihedral_axes`."""
    parents: Array
    atom_dihedrals: Array
    """For each atom, the outermost dihedral that moves it."""

    @classmethod
    def from_zmatrix(cls, zmatrix: ZMatrix, columns: Array) -> Self:
        """`columns` is sorted."""
        axes = zmatrix.dihedral_axes[columns - zmatrix.dihedral_columns.start]
        dihedrals_by_outer_atom = {outer: index for index, (outer, _) in enumerate(axes.tolist())}
        atom_dihedrals = np.full(zmatrix.atom_count, NO_DIHEDRAL)
        for atom, parent in zmatrix.table[FIRST_BOND_ROW:, [ATOM, BOND_REFERENCE]].tolist():
            atom_dihedrals[atom] = dihedrals_by_outer_atom.get(parent, atom_dihedrals[parent])
        return cls(
            table=zmatrix.table.astype(np.int64),
            columns=columns,
            axes=axes.astype(np.int64),
            parents=atom_dihedrals[axes[:, 0]],
            atom_dihedrals=atom_dihedrals,
        )


@jit_compile
def restore_contacts(
    samples: Array,
    initial_dihedrals: Array,
    references: ContactReferences,
    tree: DihedralTree,
    well_stds: Array,
    rules: ContactRules,
) -> Array:
    """Change the rotatable dihedrals of `samples` in place, and return each sample's deepest remaining overlap.

    An overlap is a fraction of the lower bound. Each sample starts from its row of `initial_dihedrals`.
    """
    atom_count = len(tree.table)
    dihedral_count = len(tree.columns)
    angular_columns = slice(atom_count - 1, 3 * atom_count - 6)
    positions = np.zeros((1, atom_count, 3), samples.dtype)
    squared_bounds = np.empty((atom_count, atom_count), np.float32)
    squared_distances = np.empty(atom_count, np.float32)
    path = np.empty(dihedral_count, np.int64)
    derivatives = np.empty(dihedral_count)
    max_overlaps = np.zeros(len(samples))
    for sample in range(len(samples)):
        values = samples[sample : sample + 1]
        restraints = _collect_restraints(references, sample, rules, squared_bounds)
        drawn = values[0][tree.columns]
        precisions = np.array([well_stds[index, find_bin(drawn[index])] ** -2 for index in range(dihedral_count)])
        deviations = np.array([wrap_angle(offset) for offset in initial_dihedrals[sample] - drawn])
        cosines, sines = np.cos(values[:, angular_columns]), np.sin(values[:, angular_columns])
        for step in range(MAX_STEP_COUNT + 1):
            for index, column in enumerate(tree.columns):
                values[0, column] = drawn[index] + deviations[index]
                cosines[0, column - angular_columns.start] = np.cos(values[0, column])
                sines[0, column - angular_columns.start] = np.sin(values[0, column])
            place_atoms(values, cosines, sines, tree.table, positions)
            xyz = positions[0]
            # Overlaps switch on and off between steps, so later steps are damped.
            hessian = np.diag(precisions * (1 + DAMPING_PER_STEP * step))
            gradient = precisions * deviations
            for first, second, target in restraints:
                std = rules.stds[first, second]
                _add_restraint(xyz, first, second, target, std, tree, path, derivatives, hessian, gradient)
            max_overlaps[sample] = 0
            coordinates = np.ascontiguousarray(xyz.T)
            for first in range(atom_count if step >= FIRST_REPULSION_STEP else 0):
                if not _count_overlaps(coordinates, first, squared_bounds[first], squared_distances):
                    continue
                for second in range(first):
                    if squared_distances[second] < squared_bounds[first, second]:
                        bound = np.sqrt(squared_bounds[first, second])
                        max_overlaps[sample] = max(max_overlaps[sample], 1 - np.sqrt(squared_distances[second]) / bound)
                        _add_restraint(
                            xyz, first, second, bound, OVERLAP_STD_NM, tree, path, derivatives, hessian, gradient
                        )
            change = _solve_by_cholesky(hessian, gradient)
            step_size = np.abs(change).max()
            if step_size < TOLERANCE_RADIANS and step >= FIRST_REPULSION_STEP:
                break
            deviations -= change * min(1.0, MAX_STEP_RADIANS / (step_size + DISTANCE_EPSILON_NM))
    return max_overlaps


@jit_compile
def _collect_restraints(
    references: ContactReferences, sample: int, rules: ContactRules, squared_bounds: Array
) -> list[tuple[int, int, float]]:
    """The restrained pairs with their distances. The lower triangle of `squared_bounds` is overwritten."""
    start, end, fraction = references.starts[sample], references.ends[sample], references.fractions[sample]
    restraints = []
    for first in range(len(start)):
        for second in range(first):
            distance = compute_pair_distance(start, first, second)
            if fraction > 0:
                distance += fraction * (compute_pair_distance(end, first, second) - distance)
            squared_bounds[first, second] = min(distance, rules.repulsion_distances[first, second]) ** 2
            if distance < rules.cutoffs[first, second]:
                restraints.append((first, second, distance))
    return restraints


@jit_compile
def _count_overlaps(coordinates: Array, atom: int, squared_bounds: Array, squared_distances: Array) -> int:
    """With the preceding atoms, whose distances are written to `squared_distances`. `coordinates` is (3, atoms)."""
    x, y, z = coordinates[0], coordinates[1], coordinates[2]
    atom_x, atom_y, atom_z = x[atom], y[atom], z[atom]
    overlap_count = 0
    for other in range(atom):
        squared_distances[other] = (x[other] - atom_x) ** 2 + (y[other] - atom_y) ** 2 + (z[other] - atom_z) ** 2
        overlap_count += squared_distances[other] < squared_bounds[other]
    return overlap_count


@jit_inline
def _add_restraint(
    xyz: Array,
    first: int,
    second: int,
    target: float,
    std: float,
    tree: DihedralTree,
    path: Array,
    derivatives: Array,
    hessian: Array,
    gradient: Array,
) -> None:
    """Add one distance to the lower triangle of the normal equations. `path` and `derivatives` are scratch arrays."""
    distance = compute_pair_distance(xyz, first, second) + DISTANCE_EPSILON_NM
    scale = 1 / (distance * std)
    ex = (xyz[first, 0] - xyz[second, 0]) * scale
    ey = (xyz[first, 1] - xyz[second, 1]) * scale
    ez = (xyz[first, 2] - xyz[second, 2]) * scale
    # Only the dihedrals on the path between the two atoms change their distance. They are visited in decreasing order.
    first_dihedral, second_dihedral = tree.atom_dihedrals[first], tree.atom_dihedrals[second]
    path_length = 0
    while first_dihedral != second_dihedral:
        if first_dihedral > second_dihedral:
            dihedral, sign = first_dihedral, 1.0
            first_dihedral = tree.parents[dihedral]
        else:
            dihedral, sign = second_dihedral, -1.0
            second_dihedral = tree.parents[dihedral]
        outer, inner = tree.axes[dihedral, 0], tree.axes[dihedral, 1]
        ux, uy, uz = xyz[outer, 0] - xyz[inner, 0], xyz[outer, 1] - xyz[inner, 1], xyz[outer, 2] - xyz[inner, 2]
        rx, ry, rz = xyz[first, 0] - xyz[outer, 0], xyz[first, 1] - xyz[outer, 1], xyz[first, 2] - xyz[outer, 2]
        moment = ux * (ry * ez - rz * ey) + uy * (rz * ex - rx * ez) + uz * (rx * ey - ry * ex)
        path[path_length] = dihedral
        derivatives[path_length] = sign * moment / np.sqrt(ux * ux + uy * uy + uz * uz)
        path_length += 1
    residual = (distance - target) / std
    for row in range(path_length):
        gradient[path[row]] += derivatives[row] * residual
        hessian_row = hessian[path[row]]
        for column in range(row, path_length):
            hessian_row[path[column]] += derivatives[row] * derivatives[column]


@jit_compile
def _solve_by_cholesky(matrix: Array, vector: Array) -> Array:
    """Reads the lower triangle of `matrix`, and overwrites it. At these sizes, LAPACK's overhead would dominate."""
    size = len(vector)
    solution = vector.copy()
    for row in range(size):
        current = matrix[row]
        for column in range(row + 1):
            previous = matrix[column]
            total = current[column]
            for index in range(column):
                total -= current[index] * previous[index]
            current[column] = np.sqrt(total) if column == row else total / previous[column]
        for index in range(row):
            solution[row] -= current[index] * solution[index]
        solution[row] /= current[row]
    for row in range(size - 1, -1, -1):
        solution[row] /= matrix[row, row]
        for index in range(row):
            solution[index] -= matrix[row, index] * solution[row]
    return solution
