"""The panels that show an energy over the first two coordinates, some with points on top."""

from collections.abc import Callable, Mapping

import holoviews as hv
import numpy as np

from engine.core.types import Array, Interval
from engine.models.learn.coordinate_estimator import WALKER_COUNT
from engine.models.learn.energy_plane import subtract_minimum
from engine.models.learn.snapshots import MixtureSnapshot, get_walker_positions
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_image_layer, create_scatter_layer
from explorer.plots.live import LivePlot
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views.card import Card
from explorer.views.coordinates.state import CoordinateState
from explorer.views.projection import PLACEHOLDER_Y_LIMITS, project_onto_plane

MAX_SAMPLE_POINT_COUNT = 1_000


def create_samples_card(state: CoordinateState, gestures: GestureDispatcher) -> Card:
    plot = _create_true_energy_plot("samples", state, {"points": create_scatter_layer(size=4, line_alpha=0)})

    def redraw() -> None:
        sample = state.snapshot.sample
        x, y = project_onto_plane(sample.features[:MAX_SAMPLE_POINT_COUNT]).T.astype(np.float32)
        colors = theme.LATENT_VARIABLE_SCALE.map_to_colors(sample.points[:MAX_SAMPLE_POINT_COUNT, 0])
        plot.set_columns("points", x=x, y=y, color=colors)
        plot.renderers["points"].glyph.fill_color = "color"

    state.session.subscribe(redraw, Session.run)
    return Card(
        "Samples",
        "The generator's samples on the true surface, colored by the latent variable z₁.",
        plot,
        color_scale=theme.LATENT_VARIABLE_SCALE,
    )


def create_probes_card(state: CoordinateState, gestures: GestureDispatcher) -> Card:
    layers = {
        "points": create_scatter_layer(size=2.5, color=theme.MUTED_TEXT_COLOR),
        "means": create_scatter_layer(size=12, marker="x", color=theme.REFERENCE_COLOR, line_width=3),
    }
    plot = _create_true_energy_plot("probes", state, layers)

    def redraw() -> None:
        snapshot = state.snapshot
        assert isinstance(snapshot, MixtureSnapshot)
        plot.set_points("points", *project_onto_plane(snapshot.probe_points).T)
        plot.set_points("means", *project_onto_plane(snapshot.model.means).T)

    state.session.subscribe(redraw, Session.run)
    return Card(
        "True surface",
        "Probe points expand from one mode. Crosses are the means of the mixture's components.",
        plot,
        color_scale=theme.POTENTIAL_ENERGY_SCALE,
    )


def create_random_walk_card(state: CoordinateState, gestures: GestureDispatcher) -> Card:
    layers = {"points": create_scatter_layer(size=3, color=theme.TEXT_COLOR, alpha=0.6)}
    plot = _create_true_energy_plot("walk", state, layers)

    def redraw() -> None:
        plot.set_points("points", *project_onto_plane(np.concatenate(get_walker_positions(state.snapshot))).T)

    state.session.subscribe(redraw, Session.run)
    return Card(
        "Metropolis baseline",
        f"{WALKER_COUNT} random walkers from one well, with as many energy evaluations as the model.",
        plot,
        color_scale=theme.POTENTIAL_ENERGY_SCALE,
    )


def create_learned_surface_card(state: CoordinateState, gestures: GestureDispatcher) -> Card:
    scale = theme.POTENTIAL_ENERGY_SCALE
    plot = _create_model_energy_plot("learned", state, lambda: subtract_minimum(state.model_plane), scale)
    return Card("Learned surface", "−ln q(x) of the model, on the scale of the true surface.", plot, color_scale=scale)


def create_biased_surface_card(state: CoordinateState, gestures: GestureDispatcher) -> Card:
    def compute_biased_energies() -> Array:
        return state.estimator.compute_biased_energy_plane(state.snapshot, state.model_plane)

    return Card(
        "Biased surface",
        "The true energy minus the learned one. A well is a mode that the mixture lacks.",
        _create_model_energy_plot("biased", state, compute_biased_energies, theme.BIAS_SCALE),
        color_scale=theme.BIAS_SCALE,
    )


def _create_true_energy_plot(name: str, state: CoordinateState, overlay_layers: Mapping[str, hv.Element]) -> LivePlot:
    """The caller draws `overlay_layers`."""
    plot = _create_plane_plot(name, state, theme.POTENTIAL_ENERGY_SCALE, overlay_layers)
    state.session.subscribe(
        lambda: _show_energies(plot, state, state.estimator.reduced_energy_plane), Session.untrained_run
    )
    return plot


def _create_model_energy_plot(
    name: str, state: CoordinateState, compute_energies: Callable[[], Array], scale: theme.ColorScale
) -> LivePlot:
    plot = _create_plane_plot(name, state, scale, overlay_layers={})
    state.session.subscribe(lambda: _show_energies(plot, state, compute_energies()), Session.run)
    return plot


def _create_plane_plot(
    name: str, state: CoordinateState, scale: theme.ColorScale, overlay_layers: Mapping[str, hv.Element]
) -> LivePlot:
    layers = {"map": create_image_layer(scale), **overlay_layers}
    plot = LivePlot(name, layers, x_label="x₁", y_label="x₂", x_limits=(0, 1), y_limits=(0, 1))

    def reset_limits() -> None:
        plot.set_limits(*_get_plane_limits(state.estimator.bounds))

    state.session.subscribe(reset_limits, Session.untrained_run, requires=Requirement.DATA)
    return plot


def _show_energies(plot: LivePlot, state: CoordinateState, energies: Array) -> None:
    plot.set_image("map", energies, *_get_plane_limits(state.estimator.bounds))


def _get_plane_limits(bounds: Array) -> tuple[Interval, Interval]:
    x_limits, *other_limits = ((low, high) for low, high in bounds.tolist())
    return x_limits, other_limits[0] if other_limits else PLACEHOLDER_Y_LIMITS
