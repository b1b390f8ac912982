"""The Numba kernel for Metropolis sampling of beads. The cost of a move does not depend on the number of beads.

The kernel keeps the three-body moments of every bead up to date, which makes a move nearly as cheap as with pairs
alone. Indices are cast to unsigned integers in the inner loops, so that Numba omits its check for negative ones.
"""

from typing import NamedTuple

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array
from engine.forcefields.energy import locate_in_table
from engine.forcefields.potential import TabulatedPotential, ThreeBodyTerm
from engine.forcefields.three_body import (
    BOND_COLUMN_COUNT,
    Vector,
    compute_insertion_energy,
    compute_moments_and_energy,
    set_bond,
    update_moments,
)
from engine.geometry.neighbor_lists import (
    PackedBox,
    apply_minimum_image,
    build_padded_neighbor_lists,
    pack_box,
    update_neighbor_lists,
)

# Gathering a bead's neighbors costs more than one move, so each bead makes several consecutive moves per sweep.
MOVES_PER_BEAD = 4
# The displacement at which a bead's neighbor list is rebuilt: half the Verlet skin.
MAX_DISPLACEMENT_PER_CUTOFF = 0.13
MAX_DISPLACEMENT_PER_STEP_SIZE = 2
MAX_DISPLACEMENT_PER_RESTRAINT_STD = 10


class NeighborBuffer(NamedTuple):
    """Contiguous work arrays for the neighbors of the moving bead. A slot is an index into its neighbor list."""

    positions: Array
    """Of shape (3, slots)."""
    squared_distances: Array
    """From the position that was last passed to `_compute_pair_energy`."""
    bonded_slots: Array


@jit_compile
def run_sweeps(
    positions: Array,
    box: Array,
    potential: TabulatedPotential,
    step_size: float,
    restraint_centers: Array,
    sweeps_per_sample: int,
    samples: Array,
    rng: np.random.Generator,
) -> float:
    """Advance `positions` in place, fill `samples` with them, and return the acceptance rate.

    If `restraint_centers` is empty, each move is uniform within ±`step_size`. Otherwise each bead is restrained to its
    center by a Gaussian with a standard deviation of `step_size`, which is also the proposal distribution.
    """
    pair_table, cutoff, three_body = potential
    bead_count = len(positions)
    packed_box = pack_box(box)
    is_restrained = len(restraint_centers) > 0
    if is_restrained:
        max_displacement = MAX_DISPLACEMENT_PER_RESTRAINT_STD * step_size
    else:
        max_displacement = max(MAX_DISPLACEMENT_PER_CUTOFF * cutoff, MAX_DISPLACEMENT_PER_STEP_SIZE * step_size)
    # Where each bead was when its neighbor list was built, of shape (3, beads).
    list_positions = positions.T.copy()
    list_radius = cutoff + 2 * max_displacement
    neighbor_counts, neighbors = build_padded_neighbor_lists(list_positions.T.copy(), box, list_radius)
    moments, _ = compute_moments_and_energy(positions, box, three_body)
    buffer = NeighborBuffer(np.empty((3, bead_count)), np.empty(bead_count), np.empty(bead_count + 1, np.int64))
    bonds = np.empty((bead_count, BOND_COLUMN_COUNT))
    trial_bonds = np.empty((bead_count, BOND_COLUMN_COUNT))
    accepted_count = 0

    for sweep_index in range(len(samples) * sweeps_per_sample):
        for bead in range(bead_count):
            current = (positions[bead, 0], positions[bead, 1], positions[bead, 2])
            neighbor_count = neighbor_counts[bead]
            _gather_neighbors(positions, neighbors, bead, neighbor_count, buffer)
            energy = _compute_pair_energy(current, buffer, neighbor_count, packed_box, pair_table, cutoff)
            bond_count = _find_bonded_slots(buffer, neighbor_count, three_body)
            _set_bonds(bonds, bond_count, current, buffer, neighbors, bead, packed_box, three_body)
            update_moments(moments, bead, bonds, bond_count, -1.0)
            energy += three_body.prefactor * compute_insertion_energy(bonds, bond_count, moments)

            for _move in range(MOVES_PER_BEAD):
                if is_restrained:
                    x, y, z = restraint_centers[bead, 0], restraint_centers[bead, 1], restraint_centers[bead, 2]
                    trial = (rng.normal(x, step_size), rng.normal(y, step_size), rng.normal(z, step_size))
                else:
                    x, y, z = 2 * rng.random() - 1, 2 * rng.random() - 1, 2 * rng.random() - 1
                    trial = (current[0] + step_size * x, current[1] + step_size * y, current[2] + step_size * z)

                x = trial[0] - list_positions[0, bead]
                y = trial[1] - list_positions[1, bead]
                z = trial[2] - list_positions[2, bead]
                if x * x + y * y + z * z > max_displacement * max_displacement:
                    list_positions[0, bead], list_positions[1, bead], list_positions[2, bead] = current
                    if not update_neighbor_lists(bead, list_positions, box, list_radius, neighbor_counts, neighbors):
                        neighbor_counts, neighbors = build_padded_neighbor_lists(
                            list_positions.T.copy(), box, list_radius
                        )
                    neighbor_count = neighbor_counts[bead]
                    _gather_neighbors(positions, neighbors, bead, neighbor_count, buffer)

                # The three-body term is never negative, so the pair energy alone decides most rejections.
                max_energy = energy + rng.standard_exponential()
                trial_energy = _compute_pair_energy(trial, buffer, neighbor_count, packed_box, pair_table, cutoff)
                if trial_energy >= max_energy:
                    continue
                trial_bond_count = _find_bonded_slots(buffer, neighbor_count, three_body)
                _set_bonds(trial_bonds, trial_bond_count, trial, buffer, neighbors, bead, packed_box, three_body)
                trial_energy += three_body.prefactor * compute_insertion_energy(trial_bonds, trial_bond_count, moments)
                if trial_energy < max_energy:
                    accepted_count += 1
                    current = trial
                    energy = trial_energy
                    bond_count = trial_bond_count
                    positions[bead, 0], positions[bead, 1], positions[bead, 2] = current
                    for row in range(bond_count):
                        for column in range(BOND_COLUMN_COUNT):
                            bonds[row, column] = trial_bonds[row, column]
            update_moments(moments, bead, bonds, bond_count, 1.0)

        if (sweep_index + 1) % sweeps_per_sample == 0:
            for bead in range(bead_count):
                for axis in range(3):
                    samples[sweep_index // sweeps_per_sample, bead, axis] = positions[bead, axis]
    return accepted_count / (len(samples) * sweeps_per_sample * bead_count * MOVES_PER_BEAD)


@jit_inline
def _gather_neighbors(
    positions: Array, neighbors: Array, bead: int, neighbor_count: int, buffer: NeighborBuffer
) -> None:
    gathered = buffer.positions
    for slot in range(neighbor_count):
        neighbor = np.uint32(neighbors[bead, slot])
        x, y, z = positions[neighbor, 0], positions[neighbor, 1], positions[neighbor, 2]
        gathered[0, slot], gathered[1, slot], gathered[2, slot] = x, y, z


@jit_inline
def _compute_pair_energy(
    position: Vector,
    buffer: NeighborBuffer,
    neighbor_count: int,
    packed_box: PackedBox,
    pair_table: Array,
    cutoff: float,
) -> float:
    """Also stores the squared distances in `buffer`."""
    gathered = buffer.positions
    squared_distances = buffer.squared_distances
    x, y, z = position
    # Two separate loops, so that each is vectorized.
    for slot in range(neighbor_count):
        dx, dy, dz = apply_minimum_image(
            gathered[0, slot] - x, gathered[1, slot] - y, gathered[2, slot] - z, packed_box
        )
        squared_distances[slot] = dx * dx + dy * dy + dz * dz
    energy = 0.0
    for slot in range(neighbor_count):
        index, fraction = locate_in_table(squared_distances[slot], cutoff)
        energy += pair_table[index] + fraction * (pair_table[index + np.uint32(1)] - pair_table[index])
    return energy


@jit_inline
def _find_bonded_slots(buffer: NeighborBuffer, neighbor_count: int, three_body: ThreeBodyTerm) -> int:
    """Store the slots that are within the three-body cutoff in `buffer`, and return their number."""
    bonded_slots = buffer.bonded_slots
    squared_distances = buffer.squared_distances
    bond_count = 0
    # Branch-free, since the processor cannot predict this comparison.
    for slot in range(neighbor_count):
        bonded_slots[np.uint64(bond_count)] = slot
        bond_count += squared_distances[slot] < three_body.cutoff**2
    return bond_count


@jit_inline
def _set_bonds(
    bonds: Array,
    bond_count: int,
    position: Vector,
    buffer: NeighborBuffer,
    neighbors: Array,
    bead: int,
    packed_box: PackedBox,
    three_body: ThreeBodyTerm,
) -> None:
    """Fill `bonds` with those from `position` to the bonded slots of `buffer`."""
    gathered = buffer.positions
    bonded_slots = buffer.bonded_slots
    x, y, z = position
    for row in range(bond_count):
        slot = bonded_slots[row]
        vector = apply_minimum_image(gathered[0, slot] - x, gathered[1, slot] - y, gathered[2, slot] - z, packed_box)
        set_bond(bonds, row, vector, neighbors[bead, slot], three_body)
