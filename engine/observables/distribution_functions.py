"""The radial and angular distribution functions of points in a periodic box.

Positions have shape (frames, points, 3), boxes (frames, 3, 3), and results (frames, bins).
"""

from collections.abc import Callable

import numpy as np

from engine.core.jit import jit_compile
from engine.core.parallel import map_on_threads
from engine.core.types import Array, Bins
from engine.geometry.neighbor_lists import build_neighbor_lists, compute_displacement, compute_dot_product, pack_box

ANGLE_NEIGHBOR_COUNT = 8
ANGLES_PER_POINT = ANGLE_NEIGHBOR_COUNT * (ANGLE_NEIGHBOR_COUNT - 1) // 2
# The search for the nearest neighbors starts at this multiple of the mean spacing, and grows until all are found.
INITIAL_SEARCH_RADIUS_PER_SPACING = 1.7
SEARCH_RADIUS_GROWTH_FACTOR = 1.3
FRAMES_PER_TASK = 100

type HistogramKernel = Callable[[Array, Array, float, float, int], Array]


def compute_radial_distribution(positions: Array, boxes: Array, bins: Bins, partner_count: float) -> Array:
    """g(r), normalized to 1 for an ideal gas in which each point has `partner_count` others in its box."""
    low, high, bin_count = bins
    shell_volumes = 4 / 3 * np.pi * np.diff(np.linspace(low, high, bin_count + 1) ** 3)
    counts = _compute_frame_histograms(_count_distances, positions, boxes, bins)
    return counts * np.linalg.det(boxes)[:, None] / (positions.shape[1] * partner_count * shell_volumes)


def compute_angular_distribution(positions: Array, boxes: Array, bins: Bins) -> Array:
    """The density, per degree, of the 28 angles that a point's eight nearest neighbors subtend at it."""
    low, high, bin_count = bins
    angle_count = positions.shape[1] * ANGLES_PER_POINT
    return _compute_frame_histograms(_count_angles, positions, boxes, bins) / (angle_count * (high - low) / bin_count)


def _compute_frame_histograms(kernel: HistogramKernel, positions: Array, boxes: Array, bins: Bins) -> Array:
    low, high, bin_count = bins

    def compute_chunk(start: int) -> list[Array]:
        chunk = slice(start, start + FRAMES_PER_TASK)
        frames = zip(positions[chunk].astype(float), boxes[chunk].astype(float), strict=True)
        return [kernel(frame, box, float(low), float(high), bin_count) for frame, box in frames]

    return np.concatenate(list(map_on_threads(compute_chunk, range(0, len(positions), FRAMES_PER_TASK))))


@jit_compile
def _count_distances(positions: Array, box: Array, low: float, high: float, bin_count: int) -> Array:
    """Each pair counts twice."""
    counts = np.zeros(bin_count)
    packed_box = pack_box(box)
    list_starts, neighbors = build_neighbor_lists(positions, box, high)
    for point in range(len(positions)):
        for neighbor in neighbors[list_starts[point] : list_starts[point + 1]]:
            x, y, z = compute_displacement(positions, point, neighbor, packed_box)
            fractional_index = (np.sqrt(x * x + y * y + z * z) - low) * (bin_count / (high - low))
            if 0 <= fractional_index < bin_count:
                counts[int(fractional_index)] += 1
    return counts


@jit_compile
def _count_angles(positions: Array, box: Array, low: float, high: float, bin_count: int) -> Array:
    counts = np.zeros(bin_count)
    packed_box = pack_box(box)
    radius = INITIAL_SEARCH_RADIUS_PER_SPACING * (box[0, 0] * box[1, 1] * box[2, 2] / len(positions)) ** (1 / 3)
    list_starts, neighbors = build_neighbor_lists(positions, box, radius)
    while np.diff(list_starts).min() < min(ANGLE_NEIGHBOR_COUNT, len(positions) - 1):
        radius *= SEARCH_RADIUS_GROWTH_FACTOR
        list_starts, neighbors = build_neighbor_lists(positions, box, radius)

    vectors = np.empty((len(positions), 3))
    lengths = np.empty(len(positions))
    for point in range(len(positions)):
        point_neighbors = neighbors[list_starts[point] : list_starts[point + 1]]
        for slot, neighbor in enumerate(point_neighbors):
            x, y, z = compute_displacement(positions, point, neighbor, packed_box)
            vectors[slot, 0], vectors[slot, 1], vectors[slot, 2] = x, y, z
            lengths[slot] = np.sqrt(x * x + y * y + z * z)
        nearest_slots = np.argsort(lengths[: len(point_neighbors)])[:ANGLE_NEIGHBOR_COUNT]
        for rank, first in enumerate(nearest_slots):
            for second in nearest_slots[:rank]:
                cosine = compute_dot_product(vectors[first], vectors[second]) / (lengths[first] * lengths[second])
                angle = np.degrees(np.arccos(min(max(cosine, -1.0), 1.0)))
                fractional_index = (angle - low) * (bin_count / (high - low))
                if 0 <= fractional_index < bin_count:
                    counts[int(fractional_index)] += 1
    return counts
