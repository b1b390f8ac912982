"""Neighbor lists in a periodic box, as Numba kernels. `positions` has the shape (particles, 3).

A box has one lattice vector per row, in the lower triangular form that mdtraj and OpenMM use.
"""

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array

type PackedBox = tuple[float, float, float, float, float, float, float, float, float]
"""A box's lower triangle and reciprocal diagonal, as scalars that stay in registers. See `pack_box`."""

CELLS_PER_CUTOFF = 2
# With fewer cells on an axis, the stencil would cover all of them.
MIN_CELL_COUNT = 2 * CELLS_PER_CUTOFF + 2
MAX_CELL_COUNT = 64
INITIAL_CAPACITY_PER_PARTICLE = 65
PADDING_SIZE = 32


@jit_inline
def pack_box(box: Array) -> PackedBox:
    return box[0, 0], box[1, 0], box[1, 1], box[2, 0], box[2, 1], box[2, 2], 1 / box[0, 0], 1 / box[1, 1], 1 / box[2, 2]


@jit_inline
def apply_minimum_image(x: float, y: float, z: float, packed_box: PackedBox) -> tuple[float, float, float]:
    ax, bx, by, cx, cy, cz, inverse_ax, inverse_by, inverse_cz = packed_box
    image_count = np.rint(z * inverse_cz)
    x, y, z = x - image_count * cx, y - image_count * cy, z - image_count * cz
    image_count = np.rint(y * inverse_by)
    x, y = x - image_count * bx, y - image_count * by
    return x - np.rint(x * inverse_ax) * ax, y, z


@jit_inline
def compute_displacement(positions: Array, start: int, end: int, packed_box: PackedBox) -> tuple[float, float, float]:
    """The minimum-image vector from particle `start` to particle `end`."""
    return apply_minimum_image(
        positions[end, 0] - positions[start, 0],
        positions[end, 1] - positions[start, 1],
        positions[end, 2] - positions[start, 2],
        packed_box,
    )


@jit_inline
def compute_dot_product(first: Array, second: Array) -> float:
    """For three-vectors, without the overhead of a BLAS call."""
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@jit_compile
def build_neighbor_lists(positions: Array, box: Array, cutoff: float) -> tuple[Array, Array]:
    """Return `starts` and `neighbors`. Within `cutoff` of particle i are `neighbors[starts[i] : starts[i + 1]]`."""
    particle_count = len(positions)
    packed_box = pack_box(box)
    cells, cell_counts = _assign_cells(positions, box, cutoff)
    x_cell_count, y_cell_count = cell_counts[0], cell_counts[1]
    x_stencil_radius = CELLS_PER_CUTOFF if x_cell_count > 1 else 0
    y_stencil_radius = CELLS_PER_CUTOFF if y_cell_count > 1 else 0
    order = np.argsort(cells)
    cell_starts = np.searchsorted(cells[order], np.arange(x_cell_count * y_cell_count + 1))
    xs, ys, zs = positions[order, 0], positions[order, 1], positions[order, 2]

    starts = np.zeros(particle_count + 1, np.int64)
    neighbors: Array = np.empty(INITIAL_CAPACITY_PER_PARTICLE * particle_count, np.int32)
    squared_distances = np.empty(particle_count)
    for particle in range(particle_count):
        entry_count = starts[particle]
        x, y, z = positions[particle, 0], positions[particle, 1], positions[particle, 2]
        if entry_count + particle_count > len(neighbors):
            neighbors = np.concatenate((neighbors, neighbors))
        for x_offset in range(-x_stencil_radius, x_stencil_radius + 1):
            for y_offset in range(-y_stencil_radius, y_stencil_radius + 1):
                cell = (cells[particle] // y_cell_count + x_offset) % x_cell_count * y_cell_count
                cell += (cells[particle] + y_offset) % y_cell_count
                start, stop = cell_starts[cell], cell_starts[cell + 1]
                _compute_squared_distances(
                    xs[start:stop], ys[start:stop], zs[start:stop], (x, y, z), packed_box, squared_distances
                )
                # Every candidate is written and only neighbors are counted, which avoids an unpredictable branch.
                for index in range(stop - start):
                    neighbors[entry_count] = order[start + index]
                    entry_count += (squared_distances[index] < cutoff * cutoff) & (order[start + index] != particle)
        starts[particle + 1] = entry_count
    return starts, neighbors


@jit_compile
def build_padded_neighbor_lists(positions: Array, box: Array, cutoff: float) -> tuple[Array, Array]:
    """Lists with spare capacity. The neighbors of particle i are `neighbors[i, : neighbor_counts[i]]`."""
    starts, packed_neighbors = build_neighbor_lists(positions, box, cutoff)
    neighbor_counts = starts[1:] - starts[:-1]
    neighbors = np.empty((len(positions), neighbor_counts.max() + PADDING_SIZE), np.int32)
    for particle in range(len(positions)):
        for index in range(neighbor_counts[particle]):
            neighbors[particle, index] = packed_neighbors[starts[particle] + index]
    return neighbor_counts, neighbors


@jit_compile
def update_neighbor_lists(
    particle: int, transposed_positions: Array, box: Array, cutoff: float, neighbor_counts: Array, neighbors: Array
) -> bool:
    """Update padded lists in place after `particle` has moved. False if one overflowed, and they must be rebuilt.

    `transposed_positions` has the shape (3, particles), so that the distance loop is vectorized.
    """
    xs, ys, zs = transposed_positions[0], transposed_positions[1], transposed_positions[2]
    squared_distances = np.empty(len(xs))
    origin = (xs[particle], ys[particle], zs[particle])
    _compute_squared_distances(xs, ys, zs, origin, pack_box(box), squared_distances)
    # After the first loop, this marks the neighbors that are not yet listed.
    is_neighbor = squared_distances < cutoff * cutoff
    for index in range(neighbor_counts[particle] - 1, -1, -1):
        other = neighbors[particle, index]
        if not is_neighbor[other]:
            _remove_neighbor(particle, other, neighbor_counts, neighbors)
            _remove_neighbor(other, particle, neighbor_counts, neighbors)
        is_neighbor[other] = False
    for other in range(len(is_neighbor)):
        if is_neighbor[other] and other != particle:
            if max(neighbor_counts[particle], neighbor_counts[other]) == neighbors.shape[1]:
                return False
            neighbors[particle, neighbor_counts[particle]] = other
            neighbors[other, neighbor_counts[other]] = particle
            neighbor_counts[particle] += 1
            neighbor_counts[other] += 1
    return True


@jit_compile
def _assign_cells(positions: Array, box: Array, cutoff: float) -> tuple[Array, Array]:
    """Each particle's row-major cell index, and the cell counts along two lattice vectors. A cell spans the third."""
    inverse_box = np.linalg.inv(box)
    cell_counts = np.ones(2, np.int64)
    cells = np.zeros(len(positions), np.int64)
    for axis in range(2):
        cell_count = int(CELLS_PER_CUTOFF / (cutoff * np.linalg.norm(inverse_box[:, axis].copy())))
        cell_count = min(cell_count, MAX_CELL_COUNT) if cell_count >= MIN_CELL_COUNT else 1
        cell_counts[axis] = cell_count
        for particle in range(len(positions)):
            fraction = compute_dot_product(positions[particle], inverse_box[:, axis]) % 1.0
            cells[particle] = cells[particle] * cell_count + min(int(fraction * cell_count), cell_count - 1)
    return cells, cell_counts


@jit_inline
def _remove_neighbor(particle: int, other: int, neighbor_counts: Array, neighbors: Array) -> None:
    for index in range(neighbor_counts[particle] - 1, -1, -1):
        if neighbors[particle, index] == other:
            neighbor_counts[particle] -= 1
            neighbors[particle, index] = neighbors[particle, neighbor_counts[particle]]
            return


@jit_inline
def _compute_squared_distances(
    xs: Array, ys: Array, zs: Array, origin: tuple[float, float, float], packed_box: PackedBox, out: Array
) -> None:
    """This loop is separate from its callers' so that it is vectorized."""
    x, y, z = origin
    for index in range(len(xs)):
        dx, dy, dz = apply_minimum_image(xs[index] - x, ys[index] - y, zs[index] - z, packed_box)
        out[index] = dx * dx + dy * dy + dz * dz
