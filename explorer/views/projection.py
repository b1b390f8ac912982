"""Points of any dimension as the x and y of a scatter plot."""

import numpy as np

from engine.core.types import Array, Interval

PLACEHOLDER_Y_LIMITS: Interval = (-1, 1)
"""The range over which one-dimensional points are distributed, so that they do not overlap."""


def project_onto_plane(points: Array) -> Array:
    """From (points, dimensions) to (points, 2), by keeping the first two coordinates."""
    if points.shape[1] == 1:
        return np.column_stack([points, np.linspace(*PLACEHOLDER_Y_LIMITS, len(points))])
    return points[:, :2]
