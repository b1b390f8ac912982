"""Colors and color scales. The hues are Okabe and Ito's, which remain distinct under color vision deficiency."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bokeh import palettes

from engine.core.types import Array, Interval

PREDICTION_COLOR = "#0072B2"
REFERENCE_COLOR = "#D55E00"
ACCENT_COLOR = "#E69F00"
DATA_COLOR = "#9aa4b2"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY_BLUE = "#56B4E9"
COMPARISON_COLOR = PINK
GROUP_COLORS = (ACCENT_COLOR, GREEN, PINK, SKY_BLUE, "#8c1d40", "#7f6000", "#6a3d9a", "#b2b200")

TEXT_COLOR = "#1f2937"
MUTED_TEXT_COLOR = "#5b6573"
BORDER_COLOR = "#e6e9ee"
SURFACE_COLOR = "#ffffff"

PALETTE_SIZE = 64


class LegendEntry(NamedTuple):
    label: str
    swatch_css: str


@dataclass(frozen=True)
class ColorScale:
    """Maps `limits` linearly onto evenly spaced color stops."""

    stops: tuple[str, ...]
    limits: Interval
    unit: str = ""

    @property
    def palette(self) -> tuple[str, ...]:
        return palettes.interp_palette(self.stops, PALETTE_SIZE)

    def map_to_colors(self, values: Array) -> list[str]:
        """Values beyond `limits` are clipped, and NaN is gray."""
        colors = np.array([*self.palette, DATA_COLOR])
        indices = np.interp(values, self.limits, (0, PALETTE_SIZE - 1))
        return colors[np.nan_to_num(indices, nan=PALETTE_SIZE).round().astype(int)].tolist()

    def format_legend_html(self) -> str:
        lower, upper = self.limits
        gradient = f'<i style="background: linear-gradient(to right, {", ".join(self.stops)})"></i>'
        return f"{lower:.4g}{gradient}{upper:.4g} {self.unit}"


# These two are uniform in lightness, and become transparent at the end that stands for no data.
FREE_ENERGY_SCALE = ColorScale(("#1f5fa8", "#1d91c0", "#41b6c4", "#a1dab4", "#edf8c9", "#edf8c900"), (0, 8), "kT")
PERCENT_SCALE = ColorScale(("#fee8a800", "#fee8a8", "#fdae61", "#e0573a", "#8c1d40"), (0, 100), "%")

ANGLE_SCALE = ColorScale(("#e2d9e2", "#6d90c0", "#4a2a7a", "#a8484f", "#d0a58c", "#e2d9e2"), (-180, 180), "°")
SIZE_SCALE = ColorScale(("#f3f0c8", "#8fcaa8", "#3a8fb0", "#2b3f7a"), (0, 100), "%")
SCATTER_COLOR_STOPS = ("#0d0887", "#9c179e", "#ed7953", "#f6d21f")
LATENT_VARIABLE_SCALE = ColorScale(SCATTER_COLOR_STOPS, (-2, 2))
POTENTIAL_ENERGY_SCALE = ColorScale(FREE_ENERGY_SCALE.stops, (0, 20), "kT")
BIAS_SCALE = ColorScale(("#8c1d40", "#fdae61", "#e8edf2", "#74b4d8", "#1f5fa8"), (-50, 50), "kT")
HATCH_SCALE = ColorScale(("#5b657300", "#5b657344"), (0, 1))


def get_group_colors(all_labels: Array, labels: Iterable[str]) -> list[str]:
    """A group's color depends on its rank in `all_labels`, so it stays the same while other groups are excluded."""
    indices = np.searchsorted(np.unique(all_labels), list(labels))
    return [GROUP_COLORS[index % len(GROUP_COLORS)] for index in indices]
