"""The panels of the marginal distribution of x₁, as a free energy and as a density."""

from engine.models.learn import energy_plane
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.bands import CurveBandPlot
from explorer.plots.layers import create_line_layer, create_scatter_layer
from explorer.plots.live import LivePlot
from explorer.session.session import Session
from explorer.views.card import Card
from explorer.views.coordinates.state import CoordinateState

FREE_ENERGY_LIMITS_KT = (-1, 20)
# Far above the axis, where the learned energy may be infinite.
MAX_FREE_ENERGY_KT = 100


def create_free_energy_card(state: CoordinateState, gestures: GestureDispatcher) -> Card:
    layers = {
        "walk": create_scatter_layer(color=theme.TEXT_COLOR, size=4),
        "learned": create_line_layer(color=theme.PREDICTION_COLOR, line_width=2),
        "true": create_line_layer(color=theme.REFERENCE_COLOR, line_width=1.6, line_dash="dashed"),
    }
    plot = LivePlot("potentials", layers, x_label="x₁", y_label="free energy (kT)", y_limits=FREE_ENERGY_LIMITS_KT)

    def redraw() -> None:
        estimator = state.estimator
        profiles = {
            "walk": energy_plane.compute_walker_free_energy_profile(state.history, estimator.bounds),
            "learned": energy_plane.compute_free_energy_profile(state.model_plane, estimator.bounds),
            "true": energy_plane.compute_free_energy_profile(estimator.reduced_energy_plane, estimator.bounds),
        }
        for layer, profile in profiles.items():
            plot.set_points(layer, profile.positions, profile.values.clip(max=MAX_FREE_ENERGY_KT))

    state.session.subscribe(redraw, Session.run)
    return Card(
        "Free energy along x₁", "True (dashed), learned (blue), and from the Metropolis baseline (points).", plot
    )


def create_density_card(state: CoordinateState, gestures: GestureDispatcher) -> Card:
    session = state.session
    observable = "x1"
    plot = CurveBandPlot(observable, x_label="x₁", y_label="density")

    def redraw() -> None:
        estimator = state.estimator
        histogram = energy_plane.compute_sample_density(state.snapshot.sample, estimator.bounds)
        quadrature = energy_plane.compute_quadrature_density(estimator.reduced_energy_plane, estimator.bounds)
        band = session.compute_band(observable)
        plot.show_data(histogram.positions, histogram.values, None if quadrature is None else quadrature.values)
        plot.show_prediction(histogram.positions, None if band is None else band.estimate, band)
        plot.show_comparison(session.compute_comparison_band(observable))

    session.subscribe(redraw, Session.run, Session.predictions, Session.level, Session.comparison_predictions)
    return Card("Density of x₁", "The samples and, after the last step, their reweighted density with its band.", plot)
