from dataclasses import dataclass

import numpy as np
import pytest

import engine
from engine.core.quantities import Quantity
from engine.core.settings import declare_setting
from engine.observables.axes import Axis
from engine.uncertainty.prediction import Prediction
from explorer.workers.request import FitRequest
from tests.support.headless_view import open_headless_view, register_temporary_model
from tests.support.plugin.gaussian import GaussianEstimator, GaussianPredictor, GaussianSettings

DISTANCE_AXIS = Axis(Quantity("distance", "nm"), np.array([0.1, 0.2, 0.4]))
STATE_AXIS = Axis(Quantity("state"), np.array(["open", "closed"]))
AXES = {"curve": (DISTANCE_AXIS,), "<b>states</b>": (STATE_AXIS,), "grid": (DISTANCE_AXIS, STATE_AXIS)}


@dataclass(frozen=True, kw_only=True)
class ShapeSettings(GaussianSettings):
    weighting: str = declare_setting("uniform", "The weights of the frames.", choices=("uniform", "by_time"))
    is_centered: bool = declare_setting(True, "Subtract the mean.")


class ShapePredictor(GaussianPredictor):
    def predict(self, observable, options, progress):
        if observable not in AXES:
            return super().predict(observable, options, progress)
        shape = [len(axis.positions) for axis in AXES[observable]]
        estimate = np.arange(1.0, 1 + np.prod(shape)).reshape(shape)
        return Prediction(
            axes=AXES[observable],
            quantity=Quantity("value"),
            estimate=estimate,
            draws=np.multiply.outer(self.model.mean_replicates / self.model.mean, estimate),
            observed=estimate + 0.5,
            has_exact_draws=True,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ShapeEstimator(GaussianEstimator):
    """It has an observable of each shape."""

    observable_names = ("mean_rg", *AXES)

    settings: ShapeSettings

    @classmethod
    def prepare(cls, fit_input):
        return cls(settings=ShapeSettings.from_options(fit_input.options), radii=super().prepare(fit_input).radii)

    def create_predictor(self, history, stop_reason):
        return ShapePredictor(history[-1])


@pytest.fixture
def page(frames, monkeypatch):
    register_temporary_model(monkeypatch, "shapes", ShapeEstimator, ShapeSettings)
    with open_headless_view(FitRequest(data=frames, options={"model": "shapes"})) as page:
        page.wait_for_bands()
        yield page


def test_each_observable_has_panel(page):
    assert page.view.panel_names == ["mean_rg", "curve", "<b>states</b>", "grid"]


def test_curve_is_plotted_at_its_positions(page):
    band = page.session.run.bands("curve")
    np.testing.assert_allclose(page.get_column("curve.prediction", "x"), DISTANCE_AXIS.positions, rtol=1e-6)
    np.testing.assert_allclose(page.get_column("curve.band", "y"), np.r_[band.lower, band.upper[::-1]], rtol=1e-6)
    assert page.find_figure("curve").xaxis[0].axis_label == "distance (nm)"


@pytest.mark.parametrize("observable", ["mean_rg", "<b>states</b>", "grid"])
def test_discrete_observable_is_plotted_as_step_function(page, observable):
    band = page.session.run.bands(observable)
    lower, reversed_upper = np.split(page.get_column(f"{observable}.band", "y"), 2)
    np.testing.assert_allclose(lower, np.repeat(band.lower, 2), rtol=1e-6)
    np.testing.assert_allclose(reversed_upper[::-1], np.repeat(band.upper, 2), rtol=1e-6)
    assert np.ptp(page.get_column(f"{observable}.band", "x")) == band.estimate.size


def test_categories_label_ticks(page):
    overrides = page.find_figure("<b>states</b>").xaxis[0].major_label_overrides
    assert [label.text for label in overrides.values()] == ["open", "closed"]


def test_observed_values_are_at_cell_centers(page):
    assert page.get_column("grid.data", "x").tolist() == list(range(6))
    assert page.get_column("grid.data", "y").tolist() == [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]


def test_table_keeps_all_axes(page):
    assert list(page.view.create_card("grid").get_table()) == ["distance (nm)", "state", "estimate", "lower", "upper"]


def test_band_follows_level(page):
    initial_width = np.ptp(page.get_column("mean_rg.band", "y"))
    page.select_option("band", "50%")
    assert 0 < np.ptp(page.get_column("mean_rg.band", "y")) < 0.5 * initial_width


def test_kept_bands_are_plotted_for_comparison(page):
    page.session.keep_for_comparison()
    np.testing.assert_array_equal(page.get_column("grid.comparison", "y"), page.get_column("grid.prediction", "y"))


def test_only_settings_with_choices_have_widgets(page):
    assert page.view.setting_widgets.labels == {"weighting": "Weighting", "is_centered": "Is centered", "level": "Band"}


def test_choice_refits_without_rebuilding_panels(page):
    figure = page.find_figure("curve")
    page.select_option("weighting", "by_time")
    page.wait_until(lambda: page.session.untrained_run.settings.weighting == "by_time")
    page.wait_for_bands()
    assert page.find_figure("curve") is figure


def test_html_export_has_bands_and_escapes_names(page, tmp_path):
    page.session.run.export("html", tmp_path / "fit.html")
    html = (tmp_path / "fit.html").read_text(encoding="utf-8")
    assert "mean_rg.band" in html
    assert "<b>&lt;b&gt;states&lt;/b&gt;</b>" in html
    assert "<b>states</b>" not in html


def test_documented_example_exports_html(frames, monkeypatch, tmp_path):
    register_temporary_model(monkeypatch, "gaussian", GaussianEstimator, GaussianSettings)
    engine.fit(frames, model="gaussian").export("html", tmp_path / "fit.html")
    assert "mean radius of gyration (nm)" in (tmp_path / "fit.html").read_text(encoding="utf-8")
