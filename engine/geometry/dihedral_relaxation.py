"""Removing steric overlaps by gradient descent in dihedral space, which preserves bonds, angles and planar groups."""

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array
from engine.geometry.contacts import DISTANCE_EPSILON_NM, ExcludedVolume, compute_pair_distance, find_contacts
from engine.geometry.restraints import GeometryRestraints
from engine.geometry.zmatrix import ANGLE_REFERENCE, ATOM, BOND_REFERENCE, FIRST_DIHEDRAL_ROW, ZMatrix

MAX_STEP_COUNT = 14
MAX_STEP_RADIANS = 0.25
TOLERANCE_NM = 0.02
RADIUS_PENALTY_WEIGHT = 4
DIVISION_EPSILON = 1e-12
# A wrench is a force followed by its torque about the origin.
TORQUE_OFFSET = 3
WRENCH_SIZE = 6


def relax_dihedrals(
    values: Array, zmatrix: ZMatrix, *, mobility: Array, restraints: GeometryRestraints, target_radii: Array | None
) -> None:
    """Change the dihedrals in `values` in place, each in proportion to its `mobility`.

    The penalty is the sum of squared overlaps, plus the weighted squared deviation of each frame's radius of gyration
    from `target_radii`, if given. `mobility` must be 0 for a dihedral that does not rotate a whole subtree.
    """
    pending: Array = np.arange(len(values))
    target_radii = np.zeros(len(values)) if target_radii is None else target_radii
    for _ in range(MAX_STEP_COUNT):
        positions = zmatrix.build_positions(values[pending])
        radii = target_radii[pending].astype(np.float32)
        steps = _compute_steps(positions, zmatrix.table, mobility, radii, restraints.excluded_volume)
        values[pending, zmatrix.dihedral_columns] += steps
        pending = pending[steps.any(axis=1)]
        if not len(pending):
            break


@jit_compile
def _compute_steps(
    positions: Array, table: Array, mobility: Array, target_radii: Array, excluded_volume: ExcludedVolume
) -> Array:
    """One descent step per frame, of the length at which linear residuals would vanish. A radius of 0 is no target."""
    steps = np.zeros((len(positions), len(mobility)), np.float32)
    for frame in range(len(positions)):
        frame_positions = positions[frame]
        atom_count = len(frame_positions)
        wrenches = np.zeros((atom_count, WRENCH_SIZE))
        penalty = _add_overlap_forces(frame_positions, excluded_volume, wrenches)
        if target_radii[frame] > 0:
            centered = frame_positions - frame_positions.sum(axis=0) / atom_count
            radius = np.sqrt((centered**2).sum() / atom_count)
            penalty += RADIUS_PENALTY_WEIGHT * (target_radii[frame] - radius) ** 2
            force_constant = RADIUS_PENALTY_WEIGHT * (target_radii[frame] - radius) / (radius * atom_count)
            wrenches[:, :TORQUE_OFFSET] += force_constant * centered
        if penalty < TOLERANCE_NM**2:
            continue
        _accumulate_subtree_wrenches(frame_positions, table, wrenches)
        descent_rate = DIVISION_EPSILON
        for dihedral in np.flatnonzero(mobility):
            # The dihedral rotates the subtree of `outer` about the bond from `inner`.
            outer = table[dihedral + FIRST_DIHEDRAL_ROW, BOND_REFERENCE]
            inner = table[dihedral + FIRST_DIHEDRAL_ROW, ANGLE_REFERENCE]
            scaled_torque = 0.0
            squared_length = 0.0
            for axis in range(3):
                moment = _compute_moment(frame_positions, wrenches, outer, axis)
                bond_component = frame_positions[outer, axis] - frame_positions[inner, axis]
                scaled_torque += bond_component * (wrenches[outer, TORQUE_OFFSET + axis] - moment)
                squared_length += bond_component**2
            steps[frame, dihedral] = mobility[dihedral] * scaled_torque / np.sqrt(squared_length)
            descent_rate += mobility[dihedral] * scaled_torque**2 / squared_length
        steps[frame] *= min(penalty / descent_rate, MAX_STEP_RADIANS / (np.abs(steps[frame]).max() + DIVISION_EPSILON))
    return steps


@jit_inline
def _add_overlap_forces(frame_positions: Array, excluded_volume: ExcludedVolume, wrenches: Array) -> float:
    """Returns the sum of squared overlaps."""
    penalty = 0.0
    pairs, lower_bounds = find_contacts(frame_positions, excluded_volume, 0.0)
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        distance = compute_pair_distance(frame_positions, first, second)
        overlap = lower_bounds[pair] - distance
        penalty += overlap**2
        for axis in range(3):
            displacement = frame_positions[first, axis] - frame_positions[second, axis]
            force = overlap * displacement / (distance + DISTANCE_EPSILON_NM)
            wrenches[first, axis] += force
            wrenches[second, axis] -= force
    return penalty


@jit_inline
def _accumulate_subtree_wrenches(frame_positions: Array, table: Array, wrenches: Array) -> None:
    """Replace each atom's force by the total wrench on its subtree."""
    for row in range(len(frame_positions) - 1, 0, -1):
        atom = table[row, ATOM]
        for axis in range(3):
            wrenches[atom, TORQUE_OFFSET + axis] += _compute_moment(frame_positions, wrenches, atom, axis)
    for row in range(len(frame_positions) - 1, 0, -1):
        for component in range(WRENCH_SIZE):
            wrenches[table[row, BOND_REFERENCE], component] += wrenches[table[row, ATOM], component]


@jit_inline
def _compute_moment(frame_positions: Array, wrenches: Array, atom: int, axis: int) -> float:
    """One component of the cross product of an atom's position and its force."""
    second, third = (axis + 1) % 3, (axis + 2) % 3
    return frame_positions[atom, second] * wrenches[atom, third] - frame_positions[atom, third] * wrenches[atom, second]
