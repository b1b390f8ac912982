"""The views of a molecule, without a browser."""

import mdtraj as md
import numpy as np
import pytest

import engine
from engine.models.molecule.settings import MoleculeSettings
from engine.observables import registry as observable_registry
from explorer.components.molecule_viewer import MoleculeViewer
from explorer.session.examples import create_example_request
from explorer.session.selection import InteractionMode
from explorer.workers.request import FitRequest
from tests.support.headless_view import open_headless_view, register_temporary_model
from tests.support.molecules import create_ethylbenzene
from tests.support.plugin.end_to_end import EndToEndDistance
from tests.support.plugin.principal_components import PcaEstimator

SHARED_PANELS = [
    *(f"ramachandran-{name}" for name in ("data", "prediction", "reference", "band")),
    *("basins", "phi", "psi", "rg", "rmsd", "bonds"),
]
VARIABLE_PANELS = ["cloud", "phi-map", "psi-map", "rg-map", "followed"]
REQUESTS = {
    "adaptive": create_example_request("ala2", {"frames": 25, "max_kernels": 2}),
    "vae": create_example_request("ala2", {"model": "vae", "frames": 25, "epochs": 200}),
    "force-field": create_example_request("ala2-force-field"),
}
METHOD_PANELS = {
    "adaptive": ["potential", "posterior", "gain", "curves"],
    "vae": [*VARIABLE_PANELS, "training"],
    "force-field": [*VARIABLE_PANELS, "temperature", "bound"],
}


def get_displayed_positions(page):
    (viewer,) = page.layout.select(MoleculeViewer)
    return np.frombuffer(viewer.frame["positions"]["decoded"], dtype="<f4").reshape(-1, 3)


class TestEachMethod:
    @pytest.fixture(scope="class", params=REQUESTS)
    @classmethod
    def page(cls, request):
        with open_headless_view(REQUESTS[request.param]) as page:
            page.wait_for_bands()
            yield page

    def test_panel_names(self, page):
        assert page.view.panel_names == ["structure", "path", *METHOD_PANELS[page.session.model_name], *SHARED_PANELS]

    def test_histogram_shows_band_of_run(self, page):
        band = page.session.run.bands("phi")
        np.testing.assert_allclose(page.get_column("phi.band", "y"), np.r_[band.lower, band.upper[::-1]], rtol=1e-6)

    def test_only_fit_to_frames_has_sample_check(self, page):
        (viewer,) = page.layout.select(MoleculeViewer)
        assert ("5 held-out frames" in viewer.caption_html) == (page.session.model_name != "force-field")

    def test_every_plot_has_table(self, page):
        for name in page.view.panel_names[2:]:
            column_lengths = {len(column) for column in page.view.create_card(name).get_table().values()}
            assert len(column_lengths) == 1, name
            assert column_lengths != {0}, name

    def test_every_step_shows_own_structure_and_only_last_has_band(self, page):
        session = page.session
        for step_index in range(session.step_count):
            session.seek_step(step_index)
            expected_positions = session.run.decode(page.state.decoded.point).xyz[0]
            np.testing.assert_allclose(get_displayed_positions(page), expected_positions, atol=1e-6)
            assert bool(page.get_column("phi.band", "y").size) == session.is_at_end


@pytest.fixture
def pca_page(frames, monkeypatch):
    register_temporary_model(monkeypatch, "pca", PcaEstimator, MoleculeSettings)
    with open_headless_view(FitRequest(data=frames, options={"model": "pca"})) as page:
        page.wait_for_bands()
        yield page


def test_plugin_model_has_latent_plane_structure_and_observables(pca_page):
    run = pca_page.session.run
    pca_page.state.pick_on_plane(1.0, -0.5)
    assert pca_page.view.panel_names == ["structure", "path", *VARIABLE_PANELS, *SHARED_PANELS]
    np.testing.assert_allclose(pca_page.get_column("cloud.frames", "x"), run.model.training_points[:, 0], rtol=1e-6)
    np.testing.assert_allclose(get_displayed_positions(pca_page), run.decode([1.0, -0.5]).xyz[0], atol=1e-6)
    np.testing.assert_allclose(pca_page.get_column("psi.prediction", "y"), run.bands("psi").estimate, rtol=1e-6)
    assert list(pca_page.view.setting_widgets.labels) == [
        *("frames", "dimensions", "coordinates", "decoder", "noise", "repair", "level")
    ]
    assert list(pca_page.find_widget("dimensions").options) == ["1", "2"]


def test_plugin_model_exports_html(pca_page, tmp_path):
    pca_page.session.run.export("html", tmp_path / "fit.html")
    html = (tmp_path / "fit.html").read_text(encoding="utf-8")
    assert all(text in html for text in ("Decoded molecule", "cloud.frames", "phi.band"))


def test_registered_observable_does_not_affect_view(monkeypatch):
    monkeypatch.setattr(observable_registry, "_observable_types", {})
    engine.register_observable("end_to_end", EndToEndDistance)
    with open_headless_view(REQUESTS["adaptive"]) as page:
        page.wait_for_bands()
        assert "end_to_end" in page.session.run.observables
        assert page.get_column("rg.band", "y").size
        page.session.seek_step(0)
        assert page.get_column("rg.prediction", "y").size


def test_molecule_without_backbone_has_empty_ramachandran_plots():
    with open_headless_view(FitRequest(data=create_ethylbenzene(), options={"model": "vae", "epochs": 50})) as page:
        page.wait_for_bands()
        for name in (*SHARED_PANELS[:4], "phi-map"):
            assert page.get_message(name) == "This molecule has no φ and ψ"
        assert not page.get_column("phi.data", "top").size
        assert page.get_column("rg.band", "y").size


@pytest.mark.parametrize(
    ("initial_options", "method", "expected_settings"),
    [
        ({"max_kernels": 1, "noise": "independent"}, "VAE, global", {"preset": "default", "noise": "independent"}),
        ({"max_kernels": 1, "noise": "independent"}, "adaptive", {"max_kernels": 1, "has_local_decoder": True}),
        ({"max_kernels": 1}, "adaptive, global", {"max_kernels": 1, "has_local_decoder": False}),
        ({"decoder": "global", "dimensions": 1}, "autoencoder", {"dimensions": 1, "has_local_decoder": True}),
        ({"decoder": "local"}, "as published", {"preset": "published", "has_local_decoder": False}),
        ({"coordinates": "internal", "seed": 3}, "as published", {"coordinates": "cartesian", "seed": 3}),
        ({"model": "vae", "preset": "published", "repair": False}, "adaptive", {"repair": True, "max_kernels": 60}),
        ({"model": "vae", "preset": "published"}, "autoencoder", {"coordinates": "auto", "has_local_decoder": True}),
    ],
)
def test_method_change_keeps_only_shared_settings(frames, initial_options, method, expected_settings):
    with open_headless_view(FitRequest(data=frames, options=initial_options)) as page:
        page.wait_until(lambda: page.session.run)
        page.select_option("method", method)
        settings = engine.train(frames, **page.session.job.request.options).result().settings
    assert {name: getattr(settings, name) for name in expected_settings} == expected_settings


class TestInteraction:
    @pytest.fixture
    def page(self, run):
        """Without bands, which these tests do not need."""
        with open_headless_view(FitRequest(saved_run=run)) as page:
            page.wait_until(lambda: page.session.run)
            yield page

    @pytest.mark.parametrize(
        ("label", "expected_error"), [("Save selected", "No frames are selected"), ("Save path", "no path yet")]
    )
    def test_saving_nothing_is_reported(self, page, label, expected_error):
        page.state.mode = InteractionMode.PATH
        page.click_button(label)
        assert expected_error in page.session.error

    def test_selected_frames_are_counted_and_saved(self, page, run, tmp_path):
        page.state.frames.indices = np.array([3, 7])
        assert "2 selected" in page.list_label_texts()
        page.click_button("Save selected")
        np.testing.assert_allclose(md.load(page.receive_file(tmp_path)).xyz, run.data.frames.xyz[[3, 7]], atol=1e-4)

    def test_each_color_variable_colors_all_frames(self, page):
        for variable in page.state.frames.color_variables:
            page.select_option("colour", variable)
            colors = page.get_column("posterior.frames", "color")
            assert len(colors) == 200
            assert len(set(colors)) > 1

    def test_focused_layout_falls_back_to_first_panels(self, page):
        layout = page.view.create_focused_layout(["rdf"])
        page.view.loader.load_all()
        assert layout.select(MoleculeViewer)

    def test_unknown_panel_raises_input_error(self, page):
        with pytest.raises(engine.InputError, match="Unknown panel 'rdf'"):
            page.view.create_panel("rdf")
