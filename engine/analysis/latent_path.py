"""Paths through waypoints in a latent space."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from engine.core.types import Array

NEIGHBOR_COUNT = 20
EDGE_QUADRATURE_FRACTIONS = (0.1, 0.5, 0.9)
# An edge this many times longer than the median may span a barrier, so its highest point counts.
LONG_EDGE_RATIO = 4
LONG_EDGE_POINT_COUNT = 30
MAX_EXPONENT = 300
POINTS_PER_SEGMENT = 50
MIN_PATH_POINT_COUNT = 10
MAX_STEP_RATIO = 1.2


def resample_polyline(vertices: Array, point_count: int) -> Array:
    """Points at equal arc lengths, including both ends."""
    arc_lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(vertices, axis=0), axis=1))]
    targets = np.linspace(0, arc_lengths[-1], point_count)
    return np.column_stack([np.interp(targets, arc_lengths, coordinate) for coordinate in vertices.T])


def is_evenly_spaced(points: Array) -> bool:
    """Whether `points` could come from `resample_polyline`, where only the steps around corners are shorter."""
    if len(points) < MIN_PATH_POINT_COUNT:
        return False
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return bool(0 < steps.max() <= MAX_STEP_RATIO * np.median(steps))


def find_minimum_free_energy_path(
    waypoints: Array, nodes: Array, compute_free_energy: Callable[[Array], Array]
) -> Array:
    """The vertices of the path that minimizes ∫ exp(F) ds, by Dijkstra's algorithm on a graph of nearby `nodes`.

    That is the path of maximum diffusive flux. It crosses each barrier near its saddle point.
    """
    nodes = np.vstack([waypoints, nodes])
    graph = _build_cost_graph(nodes, len(waypoints), compute_free_energy)
    _, predecessors = csgraph.dijkstra(
        graph, directed=False, indices=np.arange(len(waypoints)), return_predecessors=True
    )
    segments = []
    for start, end in pairwise(range(len(waypoints))):
        node_indices = [start]
        while node_indices[-1] != end:
            node_indices.append(predecessors[end, node_indices[-1]])
        segment = resample_polyline(nodes[node_indices], POINTS_PER_SEGMENT)
        segment[1:-1] = ndimage.gaussian_filter1d(segment, 1.0, axis=0, mode="nearest")[1:-1]
        segments.append(segment)
    return np.vstack(segments)


def _build_cost_graph(
    nodes: Array, waypoint_count: int, compute_free_energy: Callable[[Array], Array]
) -> sparse.csr_array:
    """The waypoints are the first nodes."""
    _, neighbors = KDTree(nodes).query(nodes, min(NEIGHBOR_COUNT + 1, len(nodes)))
    # Edges between consecutive waypoints keep the graph connected.
    starts = np.r_[np.repeat(neighbors[:, 0], neighbors.shape[1]), np.arange(waypoint_count - 1)]
    ends = np.r_[neighbors.ravel(), np.arange(1, waypoint_count)]
    starts, ends = np.unique(np.sort([starts, ends], axis=0), axis=1)
    vectors = nodes[ends] - nodes[starts]
    lengths = np.linalg.norm(vectors, axis=1)
    energies = np.array(
        [compute_free_energy(nodes[starts] + fraction * vectors) for fraction in EDGE_QUADRATURE_FRACTIONS]
    )
    for edge in np.flatnonzero(lengths > LONG_EDGE_RATIO * np.median(lengths)):
        points = np.linspace(nodes[starts[edge]], nodes[ends[edge]], LONG_EDGE_POINT_COUNT)
        energies[:, edge] = compute_free_energy(points).max()
    costs = (lengths + 1e-12) * np.exp(np.minimum(energies - energies.min(), MAX_EXPONENT)).mean(axis=0)
    return sparse.csr_array((costs, (starts.astype(np.int32), ends.astype(np.int32))), shape=(len(nodes), len(nodes)))
