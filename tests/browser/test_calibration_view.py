"""The tests share one tab. Those that start a new fit come last, and do not depend on each other."""

import numpy as np
import pytest

import engine
from engine.simulation import gas
from tests.support.browser import open_checked_tabs
from tests.support.calibration import KRYPTON_MOLAR_MASS

HTML_GROUP_LABEL = "<img src=x onerror=alert(1)>"
EPSILON_K = 183
SIGMA_NM = 0.364


@pytest.fixture(scope="module")
def table_path(tmp_path_factory):
    """The krypton table, with markup as a group's label, and without the unit of its temperatures."""
    path = tmp_path_factory.mktemp("table") / "own.csv"
    text = engine.example("krypton").read_text()
    path.write_text(text.replace("synthetic 1", HTML_GROUP_LABEL).replace("temperature (K)", "T"))
    return path


@pytest.fixture(scope="module")
def tab(browser, server, table_path):
    """The finished calibration. The first attempt to open the table fails, and asks for the missing unit."""
    with open_checked_tabs(browser) as open_tab:
        tab = open_tab(f"{server.url}?token={server.token}")
        tab.click_button("Open…")
        tab.select_option("model", "calibrate: viscosity")
        tab.page.get_by_placeholder("Or paths").fill(str(table_path))
        tab.page.get_by_placeholder("g/mol").fill(str(KRYPTON_MOLAR_MASS))
        tab.click_button("Open")
        tab.wait_for_text("Give it with --unit, as in temperature=UNIT")
        tab.page.get_by_placeholder("such as --group").fill("--unit temperature=K")
        tab.click_button("Open")
        tab.wait_for_text("sigma spread")
        tab.skip_to_end("residuals.band").page.locator(".legend").get_by_text("selected point").wait_for()
        yield tab


@pytest.fixture
def tab_with_point(tab):
    tab.click_plot("plane", EPSILON_K, SIGMA_NM)
    tab.wait_until(lambda: tab.get_column("measurements.selected", "y"))
    return tab


def test_particles_contract_from_prior(tab):
    assert np.std(tab.get_column("particles.current", "x")) < np.std(tab.get_column("particles.prior", "x")) / 5


def test_each_group_has_ellipse(tab):
    assert len(tab.get_column("plane.groups", "xs")) == 6


def test_corner_plot_spans_six_columns(tab):
    assert tab.get_x_range("corner") == [-0.5, 5.5]


def test_selected_point_predicts_viscosity(tab_with_point):
    temperatures = np.array(tab_with_point.get_column("measurements.selected", "x"))
    expected = gas.compute_viscosity(EPSILON_K, SIGMA_NM, temperatures, KRYPTON_MOLAR_MASS)
    np.testing.assert_allclose(tab_with_point.get_column("measurements.selected", "y"), expected, rtol=2e-3)


def test_selected_point_sets_well_depth(tab_with_point):
    assert min(tab_with_point.get_column("potential.selected", "y")) == pytest.approx(-EPSILON_K, abs=1)


def test_group_label_is_not_rendered_as_html(tab, open_tab, tmp_path):
    saved_tab = open_tab(tab.download_file("Save page", tmp_path).as_uri())
    saved_tab.wait_for_text(HTML_GROUP_LABEL)
    assert tab.page.locator("img:not(.example img)").count() == saved_tab.page.locator("img").count() == 0


def test_leave_out_refits_without_group(tab):
    tab.select_option("leave-out", HTML_GROUP_LABEL)
    tab.wait_until(lambda: len(tab.get_column("plane.groups", "xs")) == 5)


def test_edited_prior_refits(tab):
    field = tab.page.locator(".card input[type=text]:visible").first
    field.fill("150:160")
    field.press("Enter")
    tab.wait_until(lambda: 150 < max(tab.get_column("particles.prior", "x")) <= 160)
