"""The panels of a liquid's distribution functions, its pair potential and that potential's coefficients."""

from collections.abc import Callable, Mapping

import numpy as np

from engine.core.types import Array
from engine.forcefields.parameters import PAIR_COEFFICIENT_SLICE
from engine.models.liquid.snapshot import LiquidSnapshot
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.bands import CurveBandPlot
from explorer.plots.coefficients import COEFFICIENTS_HELP, CoefficientPlot
from explorer.plots.layers import create_bar_layer, create_multiline_layer
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views.card import Card
from explorer.views.liquid.state import ShellSelection

DISTANCE_LABEL = "distance (nm)"
MAX_PREVIOUS_CURVE_COUNT = 12
PREVIOUS_CURVE_ALPHA = 0.3
ALPHA_DECAY_PER_ITERATION = 0.8
COEFFICIENT_LABEL_STRIDE = 4


def create_rdf_card(selection: ShellSelection, gestures: GestureDispatcher) -> Card:
    plot = _create_curve_plot("rdf", x_label=DISTANCE_LABEL, y_label="g(r)")

    def redraw_shell() -> None:
        if selection.distance is not None:
            peak = np.array([selection.snapshot.rdf.max()])
            plot.set_bars("shell", np.array([selection.distance]), width=selection.shell_width, top=peak)

    _subscribe_to_data(plot, "rdf", selection)
    _subscribe_to_prediction(plot, "rdf", selection, lambda snapshot, distances: snapshot.rdf)
    selection.session.subscribe(redraw_shell, Session.run, ShellSelection.distance)
    gestures.add_pick_handler(plot.figure, lambda x, y: selection.select_distance(x))
    return Card(
        "Radial distribution",
        "Between centers of mass. Previous iterations are faded. Click a distance to highlight that shell in the box.",
        plot,
    )


def create_adf_card(selection: ShellSelection, gestures: GestureDispatcher) -> Card:
    plot = _create_curve_plot("adf", x_label="angle (°)", y_label="density (1/°)")
    _subscribe_to_data(plot, "adf", selection)
    _subscribe_to_prediction(plot, "adf", selection, lambda snapshot, angles: snapshot.adf)
    return Card(
        "Angular distribution",
        "Angles between a molecule's eight nearest neighbors. A pair potential alone does not reproduce them.",
        plot,
    )


def create_potential_card(selection: ShellSelection, gestures: GestureDispatcher) -> Card:
    plot = _create_curve_plot("potential", x_label=DISTANCE_LABEL, y_label="u(r) (kT)")

    def show_energy_unit() -> None:
        plot.set_axis_labels(DISTANCE_LABEL, f"u(r) ({selection.estimator.energy_unit})")

    def compute_potential(snapshot: LiquidSnapshot, distances: Array) -> Array:
        return selection.estimator.create_model([snapshot]).compute_pair_potential(distances)

    selection.session.subscribe(show_energy_unit, Session.untrained_run, requires=Requirement.DATA)
    _subscribe_to_prediction(plot, "potential", selection, compute_potential)
    return Card("Pair potential", "The fitted two-body term. It is deeper if it must balance a three-body term.", plot)


def create_coefficients_card(selection: ShellSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    plot = CoefficientPlot(x_label="basis function", y_label="coefficient (kT)")

    def redraw() -> None:
        snapshot = selection.snapshot
        basis_numbers = range(1, selection.estimator.form.basis_size + 1)
        # The first snapshot holds the initial parameters.
        has_posterior = session.step_index > 0
        plot.show_coefficients(
            [str(number) if number % COEFFICIENT_LABEL_STRIDE == 0 else "" for number in basis_numbers],
            values=snapshot.parameters.pair_coefficients,
            std=snapshot.estimate.std[PAIR_COEFFICIENT_SLICE] if has_posterior else None,
            is_pruned=snapshot.estimate.is_pruned[PAIR_COEFFICIENT_SLICE],
        )

    session.subscribe(redraw, Session.run)
    return Card("Coefficients", COEFFICIENTS_HELP, plot)


def _create_curve_plot(observable: str, *, x_label: str, y_label: str) -> CurveBandPlot:
    layers = {"previous": create_multiline_layer(color=theme.PREDICTION_COLOR)}
    if observable == "rdf":
        layers["shell"] = create_bar_layer(color=theme.ACCENT_COLOR, alpha=0.3)
    plot = CurveBandPlot(observable, x_label=x_label, y_label=y_label, is_histogram=False, background_layers=layers)
    plot.set_columns("previous", xs=[], ys=[], alpha=[])
    plot.renderers["previous"].glyph.line_alpha = "alpha"
    return plot


def _subscribe_to_data(plot: CurveBandPlot, distribution: str, selection: ShellSelection) -> None:
    session = selection.session

    def redraw() -> None:
        observables = selection.estimator.observables
        reference = session.reference.get(distribution, {}) if isinstance(session.reference, Mapping) else {}
        plot.show_data(
            observables.create_axis(distribution).positions,
            observables.compute_observed_distribution(distribution),
            reference.get("value"),
            reference_x=reference.get("position"),
        )

    session.subscribe(redraw, Session.untrained_run, Session.reference, requires=Requirement.DATA)


def _subscribe_to_prediction(
    plot: CurveBandPlot,
    observable: str,
    selection: ShellSelection,
    get_curve: Callable[[LiquidSnapshot, Array], Array],
) -> None:
    """Until there is a band, show `get_curve(snapshot, x)` for the displayed iteration and the previous ones."""
    session = selection.session

    def redraw() -> None:
        x = selection.estimator.observables.create_axis(observable).positions
        band = session.compute_band(observable)
        if band is not None:
            plot.clear_layers("previous")
            plot.show_prediction(x, band.estimate, band)
            return
        snapshots = session.require_run().history[-(MAX_PREVIOUS_CURVE_COUNT + 1) :]
        *previous_curves, current_curve = (get_curve(snapshot, x) for snapshot in snapshots)
        ages = np.arange(len(previous_curves))[::-1]
        alphas = PREVIOUS_CURVE_ALPHA * ALPHA_DECAY_PER_ITERATION**ages
        plot.set_columns("previous", xs=[x] * len(previous_curves), ys=previous_curves, alpha=alphas)
        plot.show_prediction(x, current_curve, None)

    def redraw_comparison() -> None:
        plot.show_comparison(session.compute_comparison_band(observable))

    session.subscribe(redraw, Session.run, Session.predictions, Session.level)
    session.subscribe(redraw_comparison, Session.comparison_predictions, Session.level)
