import numpy as np
import pytest

from tests.support.browser import open_checked_tabs

SELECTED_INDICES_SCRIPT = """(viewport) =>
    [...viewport.stage.getComponentsByName("selected").first.reprList[0].repr.structureView.getAtomIndices()]"""
WATER_MASSES = [16, 1.008, 1.008]


@pytest.fixture(scope="module")
def finished_tab(browser, server):
    with open_checked_tabs(browser) as open_tab:
        tab = open_tab(server.get_example_url("water"))
        tab.wait_until(lambda: tab.get_column("rdf.prediction", "y"))
        tab.skip_to_end("rdf.band").page.locator(".legend").wait_for()
        yield tab


def test_rdf_peak_matches_reference(finished_tab):
    expected_peak = max(finished_tab.get_column("rdf.reference", "y"))
    assert max(finished_tab.get_column("rdf.prediction", "y")) == pytest.approx(expected_peak, rel=0.05)


@pytest.mark.parametrize("plot_name", ["adf", "potential"])
def test_finished_fit_has_band(finished_tab, plot_name):
    assert finished_tab.get_column(f"{plot_name}.band", "y")


def test_click_on_rdf_highlights_shell(finished_tab):
    tab = finished_tab
    tab.click_plot("rdf", 0.28, 1)
    tab.wait_until(lambda: tab.get_positions("selected"))
    distances = np.linalg.norm(tab.get_positions("beads")[0] - tab.get_positions("center")[0], axis=1)
    (inner_radius,) = tab.get_column("rdf.shell", "left")
    (outer_radius,) = tab.get_column("rdf.shell", "right")
    expected_indices = np.flatnonzero((distances > inner_radius) & (distances < outer_radius))
    assert tab.viewport.evaluate(SELECTED_INDICES_SCRIPT) == expected_indices.tolist()


def test_whole_molecules_are_centered_on_beads(finished_tab):
    tab = finished_tab
    (bead_positions,) = tab.wait_until(lambda: tab.get_positions("beads"))
    tab.click_button("Whole molecules")
    (atom_positions,) = tab.wait_until(lambda: tab.get_positions("atoms"))
    tab.click_button("Whole molecules")
    tab.wait_until(lambda: tab.get_positions("beads"))
    centers = np.average(atom_positions.reshape(100, 3, 3), axis=1, weights=WATER_MASSES)
    np.testing.assert_allclose(centers, bead_positions, atol=1e-3)


def test_basis_change_during_replay_refits_with_ard(open_tab, server):
    tab = open_tab(server.get_example_url("water"))
    tab.wait_until(lambda: len(tab.get_column("potential.previous", "alpha")) >= 2)
    tab.select_option("basis", "sines")
    tab.wait_until(lambda: tab.get_column("coefficients.pruned", "x"))
