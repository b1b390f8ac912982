"""Z-matrices: conversion between Cartesian positions and bond lengths, bond angles and dihedrals."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.jit import jit_compile
from engine.core.types import Array
from engine.geometry.dihedrals import compute_dihedrals
from engine.geometry.distances import compute_distances

# The columns of `ZMatrix.table`.
ATOM, BOND_REFERENCE, ANGLE_REFERENCE, DIHEDRAL_REFERENCE = range(4)
# The first rows of `ZMatrix.table` that define each type of coordinate.
FIRST_BOND_ROW = 1
FIRST_ANGLE_ROW = 2
FIRST_DIHEDRAL_ROW = 3
MIN_SQUARED_NORMAL_LENGTH = 1e-24


@dataclass(frozen=True, eq=False)
class ZMatrix:
    """The internal coordinates of n atoms, which determine their positions up to a rotation and a translation.

    A frame's `values` are its n − 1 bond lengths, n − 2 bond angles and n − 3 dihedrals, in that order.
    """

    table: Array
    """Shape (n, 4): an atom, and its bond, angle and dihedral references, which are atoms of earlier rows."""

    @property
    def atom_count(self) -> int:
        return len(self.table)

    @property
    def root_atom(self) -> int:
        return int(self.table[0, ATOM])

    @property
    def coordinate_count(self) -> int:
        return 3 * self.atom_count - 6

    @property
    def bond_columns(self) -> slice:
        return slice(0, self.atom_count - 1)

    @property
    def angle_columns(self) -> slice:
        return slice(self.bond_columns.stop, 2 * self.atom_count - 3)

    @property
    def dihedral_columns(self) -> slice:
        return slice(self.angle_columns.stop, self.coordinate_count)

    @property
    def bond_atoms(self) -> Array:
        return self.table[FIRST_BOND_ROW:, : BOND_REFERENCE + 1]

    @property
    def angle_atoms(self) -> Array:
        return self.table[FIRST_ANGLE_ROW:, : ANGLE_REFERENCE + 1]

    @property
    def dihedral_atoms(self) -> Array:
        return self.table[FIRST_DIHEDRAL_ROW:]

    @property
    def dihedral_axes(self) -> Array:
        """The central bond of each dihedral: the atom farther from the root, and then the nearer one."""
        return self.dihedral_atoms[:, BOND_REFERENCE : ANGLE_REFERENCE + 1]

    def get_dihedral_atoms(self, columns: Array) -> Array:
        """The quartets of the dihedrals in the given `columns` of `values`."""
        return self.dihedral_atoms[columns - self.dihedral_columns.start]

    def count_subtree_atoms(self) -> Array:
        """For each atom, the number of atoms that are bonded to the root through it, including itself."""
        counts = np.ones(self.atom_count, dtype=int)
        for atom, parent in self.bond_atoms[::-1].tolist():
            counts[parent] += counts[atom]
        return counts

    def compute_values(self, positions: Array) -> Array:
        """Shape (frames, 3n − 6), in float64, since float32 errors would accumulate along a chain."""
        positions = positions.astype(np.float64)
        return np.hstack(
            [
                compute_distances(positions, self.bond_atoms),
                _compute_angles(positions, self.angle_atoms),
                compute_dihedrals(positions, self.dihedral_atoms),
            ]
        )

    def build_positions(self, values: Array) -> Array:
        """The inverse of `compute_values`, in the dtype of `values`. Columns after the dihedrals are ignored.

        The first atom is at the origin, the second on the x axis, and the third in the xy plane.
        """
        if values.shape[1] < self.coordinate_count:
            raise ValueError(
                f"`values` has {values.shape[1]} columns, but {self.atom_count} atoms need {self.coordinate_count}."
            )
        values = np.ascontiguousarray(values)
        # NumPy's vectorized sine is several times faster than a scalar one inside the loop.
        angular_values = values[:, self.angle_columns.start : self.dihedral_columns.stop]
        positions = np.zeros((len(values), self.atom_count, 3), dtype=values.dtype)
        place_atoms(values, np.cos(angular_values), np.sin(angular_values), self.table.astype(np.int64), positions)
        return positions

    def backpropagate_gradient(self, position_gradient: Array, positions: Array) -> Array:
        """Convert a gradient in `positions`, as returned by `build_positions`, to the gradient in `values`.

        From the last row to the first, an atom's gradient is projected onto its own bond, angle and dihedral. The
        reaction that keeps those three constant is added to the gradients of its reference atoms.
        """
        jacobians, wilson_vectors = _compute_row_derivatives(positions, self.table)
        position_gradient = position_gradient.copy()
        row_gradients = np.empty((len(positions), self.atom_count - 1, 3))
        for row in range(self.atom_count - 1, 0, -1):
            index = row - FIRST_BOND_ROW
            atom_gradient = position_gradient[:, self.table[row, ATOM], None]
            row_gradients[:, index] = np.vecdot(jacobians[:, index], atom_gradient)
            # Rows 1 and 2 have only one and two references.
            references = self.table[row, BOND_REFERENCE : BOND_REFERENCE + row]
            position_gradient[:, references] -= np.einsum(
                "fc,fcak->fak", row_gradients[:, index], wilson_vectors[:, index, :, : len(references)]
            )
        bond_gradient, angle_gradient, dihedral_gradient = np.unstack(row_gradients, axis=-1)
        return np.hstack([bond_gradient, angle_gradient[:, 1:], dihedral_gradient[:, 2:]])


def _compute_angles(positions: Array, triples: Array) -> Array:
    first, vertex, last = (positions[:, atoms] for atoms in triples.T)
    first_bond = first - vertex
    last_bond = last - vertex
    return np.arctan2(np.linalg.norm(np.cross(first_bond, last_bond), axis=-1), np.vecdot(first_bond, last_bond))


@jit_compile
def place_atoms(values: Array, cosines: Array, sines: Array, table: Array, positions: Array) -> None:
    """The natural extension reference frame (NeRF) method. `cosines` and `sines` omit the bond columns."""
    atom_count = len(table)
    angle_count = atom_count - FIRST_ANGLE_ROW
    for frame in range(len(positions)):
        xyz = positions[frame]
        xyz[table[FIRST_BOND_ROW, ATOM], 0] = values[frame, 0]
        for row in range(FIRST_ANGLE_ROW, atom_count):
            atom = table[row, ATOM]
            bond_atom = table[row, BOND_REFERENCE]
            angle_atom = table[row, ANGLE_REFERENCE]
            dihedral_atom = table[row, DIHEDRAL_REFERENCE]
            # u is the unit vector along the dihedral's axis. With v it spans the reference plane, whose normal is n.
            ux = xyz[bond_atom, 0] - xyz[angle_atom, 0]
            uy = xyz[bond_atom, 1] - xyz[angle_atom, 1]
            uz = xyz[bond_atom, 2] - xyz[angle_atom, 2]
            scale = 1.0 / math.sqrt(ux * ux + uy * uy + uz * uz)
            ux, uy, uz = ux * scale, uy * scale, uz * scale
            if row == FIRST_ANGLE_ROW:
                # A zero dihedral from the y axis. Splitting this assignment changes the rounding under fastmath.
                vx, vy, vz, dihedral_cosine, dihedral_sine = 0.0, 1.0, 0.0, 1.0, 0.0
            else:
                vx = xyz[dihedral_atom, 0] - xyz[angle_atom, 0]
                vy = xyz[dihedral_atom, 1] - xyz[angle_atom, 1]
                vz = xyz[dihedral_atom, 2] - xyz[angle_atom, 2]
                dihedral_cosine = cosines[frame, angle_count + row - FIRST_DIHEDRAL_ROW]
                dihedral_sine = sines[frame, angle_count + row - FIRST_DIHEDRAL_ROW]
            nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
            if nx * nx + ny * ny + nz * nz < MIN_SQUARED_NORMAL_LENGTH:
                # Collinear references define no plane, so any vector orthogonal to u is valid.
                nx, ny, nz = (-uy, ux, 0.0) if abs(uz) < 0.9 else (0.0, -uz, uy)
            scale = 1.0 / math.sqrt(nx * nx + ny * ny + nz * nz)
            nx, ny, nz = nx * scale, ny * scale, nz * scale
            bond_length = values[frame, row - FIRST_BOND_ROW]
            axial = -bond_length * cosines[frame, row - FIRST_ANGLE_ROW]
            radial = bond_length * sines[frame, row - FIRST_ANGLE_ROW]
            in_plane = radial * dihedral_cosine
            out_of_plane = radial * dihedral_sine
            xyz[atom, 0] = xyz[bond_atom, 0] + axial * ux + in_plane * (ny * uz - nz * uy) + out_of_plane * nx
            xyz[atom, 1] = xyz[bond_atom, 1] + axial * uy + in_plane * (nz * ux - nx * uz) + out_of_plane * ny
            xyz[atom, 2] = xyz[bond_atom, 2] + axial * uz + in_plane * (nx * uy - ny * ux) + out_of_plane * nz


def _compute_row_derivatives(positions: Array, table: Array) -> tuple[Array, Array]:
    """For every row but the first, the derivatives that involve its bond, angle and dihedral.

    Returns those of the row's atom position with respect to them, of shape (frames, rows, coordinates, 3), and theirs
    with respect to the reference atoms' positions (Wilson's s-vectors), of shape (frames, rows, coordinates, atoms, 3).
    """
    atom, bond_atom, angle_atom, dihedral_atom = (positions[:, atoms] for atoms in table[FIRST_BOND_ROW:].T)
    # The undefined coordinates of the first two rows give NaN, and are zeroed below.
    with np.errstate(divide="ignore", invalid="ignore"):
        bond = atom - bond_atom
        reference_bond = dihedral_atom - angle_atom
        direction, bond_length = _normalize_vectors(bond)
        axis, axis_length = _normalize_vectors(angle_atom - bond_atom)
        normal, sine = _normalize_vectors(np.cross(direction, axis))
        tangent = np.cross(direction, normal)
        jacobians = np.stack([direction, bond_length * tangent, bond_length * sine * normal], axis=2)

        wilson_vectors = np.zeros((len(positions), len(table) - 1, 3, 3, 3))
        bond_vectors, angle_vectors, dihedral_vectors = np.unstack(wilson_vectors, axis=2)
        bond_vectors[:, :, 0] = -direction

        angle_end = np.cross(normal, axis) / axis_length
        angle_vectors[:, :, 0] = -tangent / bond_length - angle_end
        angle_vectors[:, :, 1] = angle_end

        reference_normal = np.cross(reference_bond, axis)
        dihedral_first = normal / (bond_length * sine)
        dihedral_fourth = -reference_normal / np.vecdot(reference_normal, reference_normal)[..., None]
        bond_projection = np.vecdot(bond, axis)[..., None] / axis_length
        reference_projection = np.vecdot(reference_bond, axis)[..., None] / axis_length
        dihedral_third = -bond_projection * dihedral_first - (1 + reference_projection) * dihedral_fourth
        dihedral_second = -dihedral_first - dihedral_third - dihedral_fourth
        dihedral_vectors[:] = np.stack([dihedral_second, dihedral_third, dihedral_fourth], axis=2)
    for index, defined_count in enumerate((1, 2)):
        wilson_vectors[:, index, defined_count:] = 0
        jacobians[:, index, defined_count:] = 0
    return jacobians, wilson_vectors


def _normalize_vectors(vectors: Array) -> tuple[Array, Array]:
    """The unit vectors, and the lengths with a trailing axis of size 1."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / lengths, lengths
