"""How the summaries and the bands of two runs differ."""

from collections.abc import Mapping

import numpy as np

from engine.core.types import Array, JsonValue, Summary
from engine.uncertainty.bands import Band

EXCLUDED_KEYS = frozenset({"settings", "notes", "observables", "sample_check"})
MIN_RELATIVE_HEIGHT = 0.02


def find_differences(first: Summary, second: Summary) -> dict[str, list[JsonValue]]:
    """Both values of each entry or setting that both summaries have, where they differ."""
    first = _flatten_settings(first)
    second = _flatten_settings(second)
    return {key: [first[key], second[key]] for key in first if key in second and first[key] != second[key]}


def compute_band_overlap(first: Band, second: Band) -> float:
    """The fraction of positions at which the bands overlap, among those where either estimate is not negligible."""

    def interpolate_onto_first(values: Array) -> Array:
        is_categorical = second.position.dtype.kind == "U"
        if values.ndim > 1 or is_categorical:
            return values
        return np.interp(first.position, second.position, values, left=0, right=0)

    estimate, lower, upper = map(interpolate_onto_first, (second.estimate, second.lower, second.upper))
    heights = np.maximum(np.abs(first.estimate), np.abs(estimate))
    is_overlapping = (lower <= first.upper) & (first.lower <= upper)
    return float(is_overlapping[heights >= MIN_RELATIVE_HEIGHT * heights.max()].mean())


def _flatten_settings(summary: Summary) -> Summary:
    settings = summary["settings"]
    assert isinstance(settings, Mapping)
    # Where a setting is "auto", the summary has its resolved value.
    return {key: value for key, value in {**settings, **summary}.items() if key not in EXCLUDED_KEYS}
