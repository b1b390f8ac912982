"""The panels in the plane of the first two parameters: the SMC particles, and the credible ellipses of the groups."""

from collections.abc import Iterable

from engine.core.types import Array
from engine.models.calibration.marginals import compute_credible_ellipse
from engine.models.calibration.problem import HIERARCHICAL, POOLED
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_multiline_layer, create_scatter_layer
from explorer.plots.live import LivePlot
from explorer.session.session import Session
from explorer.views.calibration.labels import get_axis_labels
from explorer.views.calibration.state import ParameterSelection
from explorer.views.card import Card
from explorer.views.projection import project_onto_plane


def create_particles_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    layers = {
        "prior": create_scatter_layer(color=theme.DATA_COLOR, size=2, alpha=0.5),
        "current": create_scatter_layer(color=theme.PREDICTION_COLOR, size=3.5, alpha=0.5),
    }
    plot = LivePlot("particles", layers, x_label="ε", y_label="σ")
    plot.fit_axes_to_layers("prior")

    def show_particles(layer: str, particles: Array) -> None:
        # The columns after the parameters are hyperparameters.
        parameters = particles[:, : len(selection.estimator.parameter_names)]
        plot.set_points(layer, *project_onto_plane(parameters).T)

    def redraw() -> None:
        snapshot = selection.history[-1]
        show_particles("prior", selection.history[0].particles)
        show_particles("current", snapshot.particles)
        plot.set_axis_labels(*get_axis_labels(selection.estimator))
        plot.set_message(f"{snapshot.candidate_name}: likelihood exponent {snapshot.exponent:.2g}", is_at_top=True)

    selection.session.subscribe(redraw, Session.run)
    return Card("Particles", "SMC tempers them from the prior (gray) to the posterior, for each model in turn.", plot)


def create_groups_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    layers = {
        "population": create_multiline_layer(color=theme.PREDICTION_COLOR, line_width=2.4),
        "groups": create_multiline_layer(line_width=1.6),
        "pooled": create_multiline_layer(color=theme.TEXT_COLOR, line_width=2),
        "marker": create_scatter_layer(size=11, fill_color=theme.REFERENCE_COLOR, line_color="white", line_width=2),
    }
    plot = LivePlot("plane", layers, x_label="ε", y_label="σ")
    plot.fit_axes_to_layers("population", "groups", "pooled")
    plot.figure.x_range.range_padding = 0.1
    plot.set_columns("groups", xs=[], ys=[], color=[])
    plot.renderers["groups"].glyph.line_color = "color"

    def show_ellipses(layer: str, samples: Iterable[Array], **other_columns: list[str]) -> None:
        """Each of `samples` has the shape (draws, parameters)."""
        ellipses = [compute_credible_ellipse(project_onto_plane(sample), session.level) for sample in samples]
        xs = [vertices[:, 0] for vertices in ellipses]
        ys = [vertices[:, 1] for vertices in ellipses]
        plot.set_columns(layer, xs=xs, ys=ys, **other_columns)

    def redraw() -> None:
        pooled = selection.model.posteriors.get(POOLED)
        if pooled is None:
            plot.clear_layers("pooled")
        else:
            show_ellipses("pooled", [pooled.new_group_parameters])
        hierarchical = selection.model.posteriors.get(HIERARCHICAL)
        if hierarchical is None or hierarchical.group_parameters is None:
            plot.clear_layers("population", "groups")
        else:
            show_ellipses("population", [hierarchical.new_group_parameters])
            colors = selection.get_group_colors(selection.active_group_labels)
            show_ellipses("groups", hierarchical.group_parameters.swapaxes(0, 1), color=colors)
        plot.set_axis_labels(*get_axis_labels(selection.estimator))
        plot.set_message("Waiting for the pooled posterior" if pooled is None else "")

    def redraw_marker() -> None:
        if selection.point is None:
            plot.clear_layers("marker")
        else:
            epsilon, sigma = selection.point
            plot.set_points("marker", [epsilon], [sigma])

    session.subscribe(redraw, Session.run, Session.level)
    session.subscribe(redraw_marker, ParameterSelection.point)
    gestures.add_pick_handler(plot.figure, selection.select_point)
    return Card(
        "Groups and population",
        "Each group (colors), the pooled fit (neutral) and a new group (blue). Click a point.",
        plot,
    )
