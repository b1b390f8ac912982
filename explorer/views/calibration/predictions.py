"""The panels of the predictive bands: for the measurements, their residuals and the pair potential."""

from collections.abc import Callable

from engine.core.types import Array
from engine.models.calibration.problem import POOLED, POTENTIAL_OBSERVABLE
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.components.theme import LegendEntry
from explorer.plots.bands import BAND_ALPHA
from explorer.plots.layers import create_area_layer, create_line_layer, create_scatter_layer
from explorer.plots.live import LivePlot
from explorer.session.session import Session
from explorer.views.calibration.state import ParameterSelection
from explorer.views.card import Card

LEGEND_ENTRIES = (
    LegendEntry("hierarchical", f"background: {theme.PREDICTION_COLOR}47"),
    LegendEntry("pooled", f"background: {theme.TEXT_COLOR}38"),
    LegendEntry("selected point", f"height: 5px; border-top: 2px solid {theme.REFERENCE_COLOR}"),
)
MIN_ENERGY_PER_EPSILON = -1.5


def create_measurements_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    plot = _create_measurement_plot(
        "measurements",
        selection,
        transform_values=lambda abscissas, values: values,
        get_y_label=lambda: selection.estimator.dataset.measured_quantity.format_label(),
    )
    return Card("Measurements", "With each model's predictive band. Diffusion is scaled to the median pressure.", plot)


def create_residuals_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    def get_y_label() -> str:
        if selection.estimator.problem.is_noise_relative:
            return "residual (%)"
        return selection.estimator.dataset.measured_quantity.format_label("residual")

    plot = _create_measurement_plot(
        "residuals",
        selection,
        transform_values=lambda abscissas, values: selection.estimator.compute_residuals(abscissas, values),
        get_y_label=get_y_label,
    )
    return Card("Residuals", "From the pooled least-squares curve. They show each group's systematic error.", plot)


def create_potential_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    layers = {
        "band": create_area_layer(color=theme.PREDICTION_COLOR, alpha=BAND_ALPHA),
        "prediction": create_line_layer(color=theme.PREDICTION_COLOR, line_width=1.8),
        "selected": create_line_layer(color=theme.REFERENCE_COLOR, line_width=2),
    }
    plot = LivePlot("potential", layers, x_label="distance (nm)", y_label="U/k (K)", x_limits=(0, 1), y_limits=(0, 1))

    def redraw() -> None:
        estimator = selection.estimator
        plot.clear_layers(*layers)
        if not estimator.problem.is_gas:
            plot.set_message("A custom forward model has no pair potential")
            return
        pooled_epsilon, _ = estimator.pooled_estimate
        plot.set_limits(estimator.potential_range, (MIN_ENERGY_PER_EPSILON * pooled_epsilon, pooled_epsilon))
        band = session.compute_band(POTENTIAL_OBSERVABLE)
        if band is not None:
            plot.set_area("band", band.position, lower=band.lower, upper=band.upper)
            plot.set_points("prediction", band.position, band.estimate)
        if selection.point is None:
            plot.set_message("", is_at_top=True)
        else:
            epsilon, sigma = selection.point
            curve = estimator.compute_potential_curve(selection.point)
            plot.set_points("selected", curve.abscissas, curve.values)
            plot.set_message(f"ε/k = {epsilon:.1f} K, σ = {sigma:.4f} nm", is_at_top=True)

    session.subscribe(redraw, Session.run, Session.predictions, Session.level, ParameterSelection.point)
    return Card("Pair potential", "Predicted for a new group, and at the selected point.", plot)


def _create_measurement_plot(
    name: str,
    selection: ParameterSelection,
    *,
    transform_values: Callable[[Array, Array], Array],
    get_y_label: Callable[[], str],
) -> LivePlot:
    """Every layer is drawn at `transform_values(abscissas, values)`."""
    session = selection.session
    layers = {
        "band": create_area_layer(color=theme.PREDICTION_COLOR, alpha=BAND_ALPHA),
        "pooled": create_area_layer(color=theme.TEXT_COLOR, alpha=0.22),
        "selected": create_line_layer(color=theme.REFERENCE_COLOR, line_width=2),
        "data": create_scatter_layer(size=6, line_color="white", line_width=0.5),
    }
    plot = LivePlot(name, layers, x_label="x", y_label="y")
    plot.fit_axes_to_layers("band", "pooled", "data")
    plot.figure.x_range.range_padding = 0.04

    def show_data() -> None:
        problem = selection.estimator.problem
        table = problem.active_table
        if table.grouping_names:
            colors = selection.get_group_colors(table.group_labels[:, 0])
        else:
            colors = [theme.TEXT_COLOR] * table.row_count
        curve = problem.get_measurement_curve()
        plot.set_columns("data", x=curve.abscissas, y=transform_values(curve.abscissas, curve.values), color=colors)
        plot.renderers["data"].glyph.fill_color = "color"
        x_label = table.condition_quantities[0].format_label() if table.condition_quantities else ""
        plot.set_axis_labels(x_label, get_y_label())

    def show_band(layer: str, observable: str) -> None:
        band = session.compute_band(observable)
        if band is None:
            plot.clear_layers(layer)
        else:
            x = band.position
            plot.set_area(layer, x, lower=transform_values(x, band.lower), upper=transform_values(x, band.upper))

    def redraw() -> None:
        measured_name = selection.estimator.dataset.measured_quantity.name
        show_data()
        show_band("band", measured_name)
        show_band("pooled", f"{measured_name}-{POOLED}")

    def redraw_selected_curve() -> None:
        if selection.point is None:
            plot.clear_layers("selected")
        else:
            curve = selection.estimator.predict_curve(selection.point)
            plot.set_points("selected", curve.abscissas, transform_values(curve.abscissas, curve.values))

    session.subscribe(redraw, Session.run, Session.predictions, Session.level, is_deferrable=True)
    session.subscribe(redraw_selected_curve, ParameterSelection.point)
    return plot
