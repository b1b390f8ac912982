"""The panels of the posterior at the selected field: the map's probability p₀, and the coarse couplings."""

import numpy as np

from engine.models.ising.parameters import IsingParameters
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.coefficients import COEFFICIENTS_HELP, CoefficientPlot
from explorer.plots.layers import create_area_layer, create_line_layer
from explorer.plots.live import LivePlot
from explorer.session.session import Session
from explorer.views.card import Card
from explorer.views.ising.state import SpinSelection

# The log-odds are infinite at 1.
P0_GRID = np.linspace(0.5, 0.9995, 400)


def create_map_card(selection: SpinSelection, gestures: GestureDispatcher) -> Card:
    layers = {
        "area": create_area_layer(color=theme.PREDICTION_COLOR, alpha=0.3),
        "line": create_line_layer(color=theme.PREDICTION_COLOR),
    }
    plot = LivePlot("fidelity", layers, x_label="p₀", y_label="posterior density", x_limits=(0.5, 1))
    plot.figure.y_range.start = 0

    def redraw() -> None:
        density = selection.fit.compute_p0_density(P0_GRID)
        plot.set_area("area", P0_GRID, lower=0, upper=density)
        plot.set_points("line", P0_GRID, density)

    selection.session.subscribe(redraw, Session.run, SpinSelection.field_index)
    return Card(
        "Coarse-to-fine map",
        "p₀ is the probability that a fine spin equals its parent. At ½ they are independent.",
        plot,
    )


def create_coefficients_card(selection: SpinSelection, gestures: GestureDispatcher) -> Card:
    plot = CoefficientPlot(
        x_label="field h; pairs by distance; triples by their two offsets", y_label="coefficient (kT)"
    )
    plot.figure.xaxis.major_label_orientation = "vertical"

    def redraw() -> None:
        fit = selection.fit
        plot.show_coefficients(
            selection.estimator.ring.term_names,
            values=fit.parameters.coefficients,
            std=IsingParameters.from_vector(fit.estimate.std).coefficients,
            is_pruned=IsingParameters.from_vector(fit.estimate.is_pruned).coefficients,
        )

    selection.session.subscribe(redraw, Session.run, SpinSelection.field_index)
    return Card("Coefficients", COEFFICIENTS_HELP, plot)
