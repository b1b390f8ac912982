"""The panels of adaptive refinement: the potential, the aggregated posterior, the gain and the history."""

from functools import partial

import holoviews as hv
import numpy as np

from engine.analysis.density_maps import convert_to_free_energy
from engine.models.adaptive.model import AdaptiveModel
from engine.models.adaptive.snapshot import PLANE_AXES, AdaptiveSnapshot
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_image_layer, create_multiline_layer
from explorer.plots.live import LivePlot
from explorer.session.selection import Selection
from explorer.views.base import CardFactories
from explorer.views.card import Card
from explorer.views.history import HistoryPlotFactory
from explorer.views.molecule.frame_scatter import create_frame_layer
from explorer.views.molecule.latent_plane import create_latent_plane, show_prior_free_energy, tabulate_frames

OUTLINE_ANGLES = np.linspace(0, 2 * np.pi, 41, dtype=np.float32)
# So far beyond the plot that the outline of a one-dimensional kernel appears as two vertical lines.
UNBOUNDED_SEMI_AXIS = 20
OLDER_KERNELS = slice(None, -1)
NEWEST_KERNEL = slice(-1, None)
MIN_GAIN = 1e-30


def create_potential_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    layers = {
        "map": create_image_layer(theme.FREE_ENERGY_SCALE),
        "extrapolated": create_image_layer(theme.HATCH_SCALE),
        "kernels": create_multiline_layer(color=theme.TEXT_COLOR, line_width=0.7, alpha=0.35),
        "newest": _create_newest_kernel_layer(theme.ACCENT_COLOR),
    }

    def redraw(plot: LivePlot) -> None:
        show_prior_free_energy(plot, selection)
        _show_kernel_outlines(plot, "kernels", selection, OLDER_KERNELS)
        _show_kernel_outlines(plot, "newest", selection, NEWEST_KERNEL)

    return Card(
        "Coarse potential",
        "Click or drag to decode. Ellipses: kernels. Hatched: no data.",
        create_latent_plane("potential", layers, redraw, selection, gestures),
        color_scale=theme.FREE_ENERGY_SCALE,
    )


def create_posterior_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    def redraw(plot: LivePlot) -> None:
        density = _get_model(selection).compute_posterior_plane(selection.axes)
        plot.set_image("map", convert_to_free_energy(density), selection.latent_bounds)

    layers = {"map": create_image_layer(theme.FREE_ENERGY_SCALE), "frames": create_frame_layer()}
    return Card(
        "Posterior",
        "Of all frames (points). The potential is fitted to it.",
        create_latent_plane("posterior", layers, redraw, selection, gestures),
        color_scale=theme.FREE_ENERGY_SCALE,
        get_table=partial(tabulate_frames, selection),
    )


def create_gain_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    def redraw(plot: LivePlot) -> None:
        snapshot: AdaptiveSnapshot = selection.run.history[-1]
        has_gain_map = selection.axes in PLANE_AXES
        gains = snapshot.gain_map if has_gain_map else np.zeros_like(snapshot.gain_map)
        plot.set_image("map", 100 * gains / max(gains.max(), MIN_GAIN), selection.latent_bounds)
        _show_kernel_outlines(plot, "newest", selection, NEWEST_KERNEL)
        plot.set_message("" if has_gain_map else "Mapped for z₁ and z₂ only")

    layers = {
        "map": create_image_layer(theme.PERCENT_SCALE),
        "newest": _create_newest_kernel_layer(theme.PREDICTION_COLOR),
    }
    return Card(
        "Gain",
        "Of a new kernel at each point. The ellipse is the selected one.",
        create_latent_plane("gain", layers, redraw, selection, gestures),
        color_scale=theme.PERCENT_SCALE,
    )


def create_history_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    history = HistoryPlotFactory(selection.session, AdaptiveSnapshot, x_label="kernels")

    def get_likelihood_increase(snapshot: AdaptiveSnapshot) -> float:
        return snapshot.log_likelihood - history.get_first_snapshot().log_likelihood

    return Card(
        "Likelihood and gain",
        "Per frame. The fit ends when the evidence stops increasing.",
        history.create_plot("likelihood", "Δ ln L", get_likelihood_increase),
        history.create_plot("gains", "log₁₀ gain", lambda snapshot: np.log10(snapshot.gain + MIN_GAIN), first_index=1),
        get_table=history.create_table_getter(
            {
                "kernels": lambda snapshot: snapshot.kernel_count,
                "log_likelihood": lambda snapshot: snapshot.log_likelihood,
                "log_evidence": lambda snapshot: snapshot.log_evidence,
                "gain": lambda snapshot: snapshot.gain,
            }
        ),
    )


def _get_model(selection: Selection) -> AdaptiveModel:
    model = selection.run.model
    assert isinstance(model, AdaptiveModel)
    return model


def _create_newest_kernel_layer(color: str) -> hv.Element:
    return create_multiline_layer(color=color, line_width=2.2)


def _show_kernel_outlines(plot: LivePlot, layer: str, selection: Selection, kernel_slice: slice) -> None:
    """Ellipses at one width from each center."""
    kernels = _get_model(selection).kernels
    centers = kernels.centers[kernel_slice, selection.axes, None].astype(np.float32)
    widths = kernels.widths[kernel_slice, selection.axes, None].astype(np.float32)
    xs = centers[:, 0] + widths[:, 0] * np.cos(OUTLINE_ANGLES)
    if kernels.dimensions > 1:
        ys = centers[:, 1] + widths[:, 1] * np.sin(OUTLINE_ANGLES)
    else:
        ys = np.broadcast_to(UNBOUNDED_SEMI_AXIS * np.sin(OUTLINE_ANGLES), xs.shape)
    # Each array is a separate message, so all outlines are one line with NaN between them.
    separators = np.full((len(xs), 1), np.nan, np.float32)
    plot.set_columns(layer, xs=[np.c_[xs, separators].ravel()], ys=[np.c_[ys, separators].ravel()])


ADAPTIVE_CARDS: CardFactories[Selection] = {
    "potential": create_potential_card,
    "posterior": create_posterior_card,
    "gain": create_gain_card,
    "curves": create_history_card,
}
