"""The point-in-polygon test."""

import numpy as np

from engine.core.types import Array


def is_inside_polygon(x: Array, y: Array, vertices_x: Array, vertices_y: Array) -> Array:
    """A mask in the shape of `x`, by the even-odd rule. Only points in the bounding box are tested."""
    mask = (x >= vertices_x.min()) & (x <= vertices_x.max()) & (y >= vertices_y.min()) & (y <= vertices_y.max())
    x, y = x[mask], y[mask]
    has_odd_crossing_count = np.zeros(len(x), dtype=bool)
    for x0, y0, x1, y1 in zip(vertices_x, vertices_y, np.roll(vertices_x, 1), np.roll(vertices_y, 1), strict=True):
        if y0 == y1:
            continue
        indices = np.flatnonzero((y0 > y) != (y1 > y))
        has_odd_crossing_count[indices] ^= x[indices] < x0 + (x1 - x0) * (y[indices] - y0) / (y1 - y0)
    mask[mask] = has_odd_crossing_count
    return mask
