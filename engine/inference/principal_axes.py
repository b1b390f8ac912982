"""Principal component analysis."""

import numpy as np
from scipy.sparse.linalg import svds

from engine.core.errors import InputError
from engine.core.types import Array

MIN_SINGULAR_VALUE_RATIO = 1e-6


def compute_principal_axes(values: Array, count: int) -> Array:
    """The (columns, count) matrix that maps the centered `values` to their first `count` left singular vectors."""
    frame_count, column_count = values.shape
    advice = "Add distinct frames or atoms, or reduce `dimensions`."
    if count >= min(frame_count, column_count):
        raise InputError(
            f"With `dimensions={count}`, more than {count} frames and more than {count} varying coordinates are "
            f"required, not {frame_count:,} and {column_count:,}. {advice}"
        )
    _, singular_values, axes = svds(values, count, rng=np.random.default_rng(0))
    rank = int((singular_values >= MIN_SINGULAR_VALUE_RATIO * singular_values.max()).sum())
    if rank < count:
        raise InputError(f"The feature matrix has rank {rank}, below `dimensions={count}`. {advice}")
    # The sign of each axis is fixed by making its largest component positive.
    signs = np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])
    return (axes.T * (signs / singular_values))[:, np.argsort(-singular_values)]
