import numpy as np
import pytest

import engine
from tests.support.browser import open_checked_tabs

RESIZE_LISTENER_QUERY = {"expression": "getEventListeners(visualViewport).resize.length", "includeCommandLineAPI": True}


def wait_for_refit(tab):
    """Only a bundled run has this button."""
    tab.page.get_by_role("button", name="Train afresh").wait_for(state="hidden")


def open_double_well(open_tab, server):
    tab = open_tab(server.get_example_url("double-well"))
    tab.wait_until(lambda: tab.get_column("samples.points", "x"))
    tab.wait_for_text("quadrature")
    return tab


def compute_right_well_fraction(tab, plot_name):
    return np.mean(np.array(tab.get_column(f"{plot_name}.points", "x")) > 0)


class TestDoubleWellWithoutTilt:
    @pytest.fixture(scope="class")
    @staticmethod
    def tab(browser, server):
        with open_checked_tabs(browser) as open_tab:
            tab = open_double_well(open_tab, server)
            tab.select_option("tilt", "0")
            wait_for_refit(tab)
            yield tab.skip_to_end("x1.band")

    def test_generator_populates_both_wells_equally(self, tab):
        assert compute_right_well_fraction(tab, "samples") == pytest.approx(0.5, abs=0.06)

    def test_random_walk_stays_in_initial_well(self, tab):
        assert compute_right_well_fraction(tab, "walk") != pytest.approx(0.5, abs=0.2)

    def test_annealing_ends_at_target_temperature(self, tab):
        assert tab.get_column("temperature.line", "y")[-1] == 1


class TestMixtureAfterDoubleWell:
    @pytest.fixture(scope="class")
    @staticmethod
    def tab(browser, server):
        with open_checked_tabs(browser) as open_tab:
            tab = open_double_well(open_tab, server)
            tab.select_option("examples", "Two Gaussians")
            tab.wait_for_text("Biased surface")
            tab.click_button("Skip to end")
            tab.wait_for_last_step().page.locator(".legend").wait_for()
            yield tab

    def test_component_means_match_both_modes(self, tab):
        assert tab.get_column("probes.means", "x") == pytest.approx([-0.5, 0.5], abs=0.005)

    def test_plots_of_previous_view_are_released(self, tab):
        response = tab.page.context.new_cdp_session(tab.page).send("Runtime.evaluate", RESIZE_LISTENER_QUERY)
        assert response["result"]["value"] == tab.page.locator(".bk-Figure").count()


class TestStoppedForceFieldFit:
    @pytest.fixture(scope="class")
    @staticmethod
    def tab(browser, server):
        with open_checked_tabs(browser) as open_tab:
            tab = open_tab(server.get_example_url("ala2-force-field")).wait_for_molecule()
            tab.click_button("Train afresh")
            wait_for_refit(tab)
            tab.click_button("Stop")
            tab.wait_for_text("The effective sample size is")
            yield tab

    @pytest.fixture(scope="class")
    @staticmethod
    def saved_run(tab, tmp_path_factory):
        return engine.load(tab.download_file("Save run", tmp_path_factory.mktemp("download")))

    def test_low_ess_gives_no_prediction(self, tab):
        assert tab.get_column("phi.prediction", "y") == tab.get_column("phi.band", "y") == []

    def test_click_decodes_like_saved_run(self, tab, saved_run):
        tab.click_plot("cloud", 1.0, -1.0)
        tab.wait_until(lambda: tab.get_marker("cloud") == pytest.approx([1, -1], abs=0.1))
        tab.wait_until(
            lambda: np.allclose(tab.get_positions()[0], saved_run.decode(tab.get_marker("cloud")).xyz[0], atol=1e-3)
        )

    # This changes the fit, so it is the last test of the class.
    def test_start_resumes_training(self, tab, saved_run):
        tab.click_button("Start")
        tab.wait_until(lambda: len(tab.get_column("temperature.line", "y")) > len(saved_run.history))
