"""The view of the autoencoder, in three dimensions. The tests share a tab, and the last one leaves the view."""

import csv
from typing import NamedTuple

import numpy as np
import pytest

import engine
from tests.support.browser import BrowserTab, open_checked_tabs

PLOTTED_AXES = (0, 2)


class FinishedFit(NamedTuple):
    tab: BrowserTab
    early_points_x: list[float]


@pytest.fixture(scope="module")
def finished_fit(browser, server):
    with open_checked_tabs(browser) as open_tab:
        tab = open_tab(server.get_example_url()).wait_for_molecule()
        tab.select_option("method", "autoencoder")
        tab.wait_for_text("ELBO and ARD")
        early_points_x = tab.wait_until(lambda: tab.get_column("cloud.frames", "x"))
        tab.select_option("dimensions", "3")
        tab.select_option("up", "z₃")
        yield FinishedFit(tab.skip_to_end(), early_points_x)


@pytest.fixture(scope="module")
def tab(finished_fit):
    return finished_fit.tab


@pytest.fixture(scope="module")
def vae_run(training):
    return engine.fit(training, model="vae", frames=200, dimensions=3)


def get_picked_point(tab, run):
    return run.latent_space.lift_from_plane(np.array([tab.get_marker("cloud")]), PLOTTED_AXES)


def test_cloud_follows_training_on_selected_axes(finished_fit, tab, vae_run):
    assert tab.get_column("cloud.frames", "x") != finished_fit.early_points_x
    np.testing.assert_allclose(tab.get_column("cloud.frames", "y"), vae_run.history[-1].points[:, 2], atol=1e-4)


def test_history_shows_pruned_weights(tab, vae_run):
    expected_percent = 100 * vae_run.history[-1].model.pruned_weight_fraction
    assert tab.get_column("pruned-weights.line", "y")[-1] == pytest.approx(expected_percent)


def test_click_on_map_decodes_structure_with_its_noise(tab, vae_run):
    previous_positions = tab.get_positions()[0]
    tab.click_plot("phi-map", 1.0, -0.5)
    tab.wait_until(lambda: not np.allclose(tab.get_positions()[0], previous_positions))
    assert tab.get_marker("cloud") == pytest.approx([1.0, -0.5], abs=0.08)
    point = get_picked_point(tab, vae_run)
    np.testing.assert_allclose(tab.get_positions()[0], vae_run.decode(point).xyz[0], atol=1e-3)

    tab.click_button("Noise")
    tab.wait_until(lambda: tab.get_positions("noise"))
    radii_angstrom = tab.viewport.evaluate(
        "viewport => viewport.stage.compList.find(({ name }) => name === 'noise').reprList[0].repr.radiusData"
    )
    np.testing.assert_allclose(radii_angstrom, 10 * vae_run.atom_noise(point), atol=0.01)


def test_explained_variance_table_lists_every_dihedral(tab, tmp_path):
    path = tab.download_file(tab.page.get_by_title("Download the data of followed"), tmp_path)
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    assert [row["dihedral"] for row in rows] == ["ω ACE1", "φ ALA2", "ψ ALA2", "ω ALA2"]


def test_method_select_returns_to_adaptive_view(tab):
    tab.select_option("method", "adaptive")
    tab.wait_for_text("Coarse potential")
