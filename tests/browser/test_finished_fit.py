"""Picking points of a finished fit, and its downloads. The tests share a tab, so none may refit or zoom."""

import csv

import mdtraj as md
import numpy as np
import pytest

from tests.support.browser import open_checked_tabs


@pytest.fixture(scope="module")
def tab(browser, server):
    with open_checked_tabs(browser) as open_tab:
        yield open_tab(server.get_example_url()).wait_for_molecule().skip_to_end()


def test_click_on_latent_plot_decodes_structure(tab, run, tmp_path):
    previous_positions = tab.get_positions()[0]
    tab.click_plot("potential", 0.8, 0.7)
    tab.wait_until(lambda: not np.allclose(tab.get_positions()[0], previous_positions))
    point = tab.get_marker("posterior")
    (positions,) = tab.get_positions()
    assert point == pytest.approx([0.8, 0.7], abs=0.01)
    np.testing.assert_allclose(positions, run.decode(point).xyz[0], atol=1e-3)
    saved_structure = md.load(tab.download_file("PDB", tmp_path))
    np.testing.assert_allclose(saved_structure.xyz[0], positions, atol=1e-4)
    _, phi = md.compute_phi(saved_structure)
    _, psi = md.compute_psi(saved_structure)
    assert tab.get_marker("ramachandran-data") == pytest.approx(np.degrees([phi[0, 0], psi[0, 0]]), abs=0.5)


def test_sample_check_is_visible_in_smallest_window(tab):
    original_size = tab.page.viewport_size
    tab.page.set_viewport_size({"width": 1200, "height": 620})
    caption = tab.page.locator(".sample-check.passed")
    tab.wait_until(lambda: caption.is_visible() and caption.bounding_box()["width"] < 300)
    assert caption.inner_text().startswith("Samples match 50 held-out frames")
    assert caption.evaluate("element => element.scrollWidth <= element.clientWidth")
    tab.page.set_viewport_size(original_size)
    tab.wait_until(lambda: caption.bounding_box()["width"] > 300)


def test_click_on_ramachandran_plot_finds_those_dihedrals(tab):
    tab.click_plot("ramachandran-reference", -70, 140)
    tab.wait_until(lambda: tab.get_marker("ramachandran-data") == pytest.approx([-70, 140], abs=4))


def test_drag_beyond_data_warns_of_extrapolation(tab):
    tab.drag_mouse(tab.get_pixel("posterior", 0.5, 0.5), tab.get_pixel("posterior", 0.05, 0.05))
    tab.wait_until(lambda: tab.get_marker("potential") == pytest.approx([0.05, 0.05], abs=0.01))
    tab.wait_for_text("Far from any training frame: this is the nearest visited state.")


def test_path_is_plotted_saved_and_animated(tab, run, tmp_path):
    def add_waypoint(x, y):
        waypoint_count = len(tab.get_column("gain.waypoints", "x"))
        # Two clicks in quick succession would be a double click.
        tab.page.wait_for_timeout(400)
        tab.click_plot("potential", x, y)
        tab.wait_until(lambda: len(tab.get_column("gain.waypoints", "x")) == waypoint_count + 1)

    tab.click_button("Path")
    tab.wait_for_text("Minimize F")
    add_waypoint(0.43, 0.35)
    add_waypoint(0.82, 0.75)
    free_energies = tab.wait_until(lambda: tab.get_column("path.line", "y"))
    points = np.transpose([tab.get_column("potential.path", axis) for axis in "xy"])
    np.testing.assert_allclose(free_energies, run.free_energy(points), atol=1e-3)
    saved_frames = md.load(tab.download_file("Save path", tmp_path))
    np.testing.assert_allclose(saved_frames.xyz, run.decode(points).xyz, atol=2e-3)

    tab.click_plot("path", 0.05, np.mean(free_energies))
    tab.wait_until(lambda: tab.get_column("path.current", "x")[0] > 0)
    point_index = round(tab.get_column("path.current", "x")[0] * (len(points) - 1))
    tab.wait_until(lambda: np.allclose(tab.get_positions()[0], saved_frames.xyz[point_index], atol=2e-4))

    tab.click_button("Play")
    tab.wait_until(lambda: tab.get_column("path.current", "x")[0] > 0.1)
    tab.click_button("Minimize F")
    tab.wait_until(lambda: max(tab.get_column("path.line", "y")) > max(free_energies))

    # Leaving the mode stops the animation, which would otherwise move the marker.
    tab.click_button("Decode")
    tab.page.get_by_title("Download the data of path").wait_for(state="hidden")
    tab.click_plot("potential", 0.2, 0.8)
    tab.page.wait_for_timeout(500)
    tab.wait_until(lambda: tab.get_marker("posterior") == pytest.approx([0.2, 0.8], abs=0.01))


def test_every_plot_downloads_as_csv(tab, run, tmp_path):
    paths = [tab.download_file(button, tmp_path) for button in tab.page.locator(".csv:visible").all()]
    lines = {path.stem: path.read_text(encoding="utf-8").splitlines() for path in paths}
    assert len(lines) == 14
    assert all(len(table_lines) > 4 for table_lines in lines.values())
    upper_edges = [float(row["upper: density (1/°)"]) for row in csv.DictReader(lines["phi"])]
    np.testing.assert_allclose(upper_edges, run.bands("phi").upper, rtol=1e-6)


def test_saved_page_works_offline_without_python(tab, open_tab, run, tmp_path):
    static_tab = open_tab(tab.download_file("Save page", tmp_path).as_uri()).wait_for_first_molecule()
    estimate = static_tab.wait_until(lambda: static_tab.get_column("phi.prediction", "y"))
    np.testing.assert_allclose(estimate, run.bands("phi").estimate, rtol=1e-5)
    points = run.latent_space.points
    point = points[points[:, 0].argmax()]
    static_tab.click_plot("potential", *point)
    static_tab.wait_until(lambda: static_tab.get_marker("gain") == pytest.approx(point, abs=0.02))
    expected_positions = run.decode(static_tab.get_marker("gain")).xyz[0]
    static_tab.wait_until(lambda: np.allclose(static_tab.get_positions()[0], expected_positions, atol=1e-3))
    static_tab.wait_for_text("max_kernels = 60")
    static_tab.wait_for_text("dihedrals passed: error")
    assert "Samples match 50 held-out frames" in static_tab.page.locator(".sample-check").inner_text()
