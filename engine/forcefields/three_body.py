"""Numba kernels for the three-body term, at a cost that is linear in the number of a bead's neighbors.

A bond is the vector from a bead to a neighbor within the three-body cutoff. The energy of the triplets centered on a
bead depends on its bonds only through ten moments of their directions û: Σ g, Σ g û and Σ g ûûᵀ.
Energies here are per unit of `ThreeBodyTerm.prefactor`.
"""

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array
from engine.forcefields.potential import EQUILIBRIUM_COSINE, ThreeBodyTerm
from engine.geometry.neighbor_lists import build_neighbor_lists, compute_displacement, pack_box

# The columns of `bonds`: the direction û, the weight g(r), and the neighbor's index as a float.
BOND_COLUMN_COUNT = 5
BOND_X, BOND_Y, BOND_Z, BOND_WEIGHT, BOND_NEIGHBOR = range(BOND_COLUMN_COUNT)
# The columns of `moments`, by the product of the components of û that each one sums.
MOMENT_COUNT = 10
SUM_1, SUM_X, SUM_Y, SUM_Z, SUM_XX, SUM_YY, SUM_ZZ, SUM_XY, SUM_XZ, SUM_YZ = range(MOMENT_COUNT)

# These prevent division by zero for coincident beads, and for a bond at the cutoff.
LENGTH_EPSILON_NM = 1e-12
MIN_CUTOFF_GAP_NM = 1e-3

type Vector = tuple[float, float, float]


@jit_inline
def set_bond(bonds: Array, row: int, vector: Vector, neighbor: int, term: ThreeBodyTerm) -> None:
    x, y, z = vector
    length = np.sqrt(x**2 + y**2 + z**2) + LENGTH_EPSILON_NM
    bonds[row, BOND_X] = x / length
    bonds[row, BOND_Y] = y / length
    bonds[row, BOND_Z] = z / length
    bonds[row, BOND_WEIGHT] = np.exp(term.decay_length / min(length - term.cutoff, -MIN_CUTOFF_GAP_NM))
    bonds[row, BOND_NEIGHBOR] = neighbor


@jit_inline
def compute_insertion_energy(bonds: Array, bond_count: int, moments: Array) -> float:
    """The energy that a bead with these bonds adds: the triplets centered on it, and on each of its neighbors.

    `moments` must not include the bead.
    """
    energy = 0.0
    for row in range(bond_count):
        x, y, z = bonds[row, BOND_X], bonds[row, BOND_Y], bonds[row, BOND_Z]
        other = np.uint32(bonds[row, BOND_NEIGHBOR])
        quadratic = x * x * moments[other, SUM_XX] + y * y * moments[other, SUM_YY] + z * z * moments[other, SUM_ZZ]
        quadratic += 2 * (
            x * y * moments[other, SUM_XY] + x * z * moments[other, SUM_XZ] + y * z * moments[other, SUM_YZ]
        )
        linear = x * moments[other, SUM_X] + y * moments[other, SUM_Y] + z * moments[other, SUM_Z]
        # The linear term is added, not subtracted, because the neighbor's bond to this bead has the direction −û.
        angular_sum = quadratic + 2 * EQUILIBRIUM_COSINE * linear + EQUILIBRIUM_COSINE**2 * moments[other, SUM_1]
        for earlier_row in range(row):
            cosine = x * bonds[earlier_row, BOND_X] + y * bonds[earlier_row, BOND_Y] + z * bonds[earlier_row, BOND_Z]
            angular_sum += bonds[earlier_row, BOND_WEIGHT] * (cosine - EQUILIBRIUM_COSINE) ** 2
        energy += bonds[row, BOND_WEIGHT] * angular_sum
    return energy


@jit_inline
def update_moments(moments: Array, bead: int, bonds: Array, bond_count: int, sign: float) -> None:
    """Add the bead's bonds to its own moments and to those of its neighbors. `sign=-1.0` removes them."""
    for row in range(bond_count):
        x, y, z = bonds[row, BOND_X], bonds[row, BOND_Y], bonds[row, BOND_Z]
        weight = sign * bonds[row, BOND_WEIGHT]
        _add_direction(moments, bead, weight, (x, y, z))
        _add_direction(moments, int(bonds[row, BOND_NEIGHBOR]), weight, (-x, -y, -z))


@jit_compile
def compute_moments_and_energy(positions: Array, box: Array, term: ThreeBodyTerm) -> tuple[Array, float]:
    """The moments of every bead and the total energy, by inserting the beads one at a time."""
    moments = np.zeros((len(positions), MOMENT_COUNT))
    bonds = np.empty((len(positions), BOND_COLUMN_COUNT))
    energy = 0.0
    if term.cutoff == 0:
        return moments, energy
    list_starts, neighbors = build_neighbor_lists(positions, box, term.cutoff)
    for bead in range(len(positions)):
        bond_count = 0
        for neighbor in neighbors[list_starts[bead] : list_starts[bead + 1]]:
            if neighbor < bead:
                vector = compute_displacement(positions, bead, neighbor, pack_box(box))
                set_bond(bonds, bond_count, vector, neighbor, term)
                bond_count += 1
        energy += compute_insertion_energy(bonds, bond_count, moments)
        update_moments(moments, bead, bonds, bond_count, 1.0)
    return moments, energy


@jit_inline
def _add_direction(moments: Array, bead: int, weight: float, direction: Vector) -> None:
    x, y, z = direction
    # In the order of the columns, from SUM_1 to SUM_YZ.
    for column, product in enumerate((1.0, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z)):
        moments[np.uint32(bead), column] += weight * product
