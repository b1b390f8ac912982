"""The page, on a server that has a plugin with a model and an observable."""

import numpy as np
import pytest

import engine
from tests.support.headless_view import register_temporary_model
from tests.support.plugin.gaussian import GaussianEstimator, GaussianSettings
from tests.support.plugin.installation import install_plugin
from tests.support.servers import serve_explorer


@pytest.fixture(scope="module")
def plugin_server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        install_plugin(tmp_path_factory.mktemp("plugin"), monkeypatch)
        with serve_explorer() as server:
            yield server


def test_plugin_model_shows_band_live_and_in_saved_page(open_tab, plugin_server, frames, monkeypatch, tmp_path):
    register_temporary_model(monkeypatch, "gaussian", GaussianEstimator, GaussianSettings)
    band = engine.fit(frames, model="gaussian", out=tmp_path / "fit.grain").bands("mean_rg")
    live_tab = open_tab(plugin_server.url)
    live_tab.upload_files(tmp_path / "fit.grain")
    live_tab.click_button("Open")
    live_tab.wait_for_last_step()
    static_tab = open_tab(live_tab.download_file("Save page", tmp_path).as_uri())
    for tab in (live_tab, static_tab):
        tab.get_pixel("mean_rg", 0, band.estimate[0])
        edges = tab.wait_until(lambda tab=tab: tab.get_column("mean_rg.band", "y"))
        np.testing.assert_allclose(edges, np.repeat([band.lower, band.upper], 2), rtol=1e-6)


def test_molecule_view_has_bands_with_registered_observable(open_tab, plugin_server):
    tab = open_tab(f"{plugin_server.get_example_url()}&frames=25").wait_for_molecule().skip_to_end()
    assert tab.get_column("rg.band", "y")
