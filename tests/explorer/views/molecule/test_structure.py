"""The decoded molecule's panel: its held-out check, its warnings and the path's film."""

import re

import mdtraj as md
import numpy as np
import pytest

import engine
from engine.runs.molecule_run import MoleculeRun
from explorer.components.molecule_viewer import MoleculeViewer
from explorer.session.latent_path import LAST_POINT_INDEX
from explorer.session.playback import PlaybackMode
from explorer.session.selection import InteractionMode
from explorer.workers.request import FitRequest
from tests.support.headless_view import open_headless_view

FAR_POINT = (0.02, 0.02)


def get_viewer(page):
    (viewer,) = page.layout.select(MoleculeViewer)
    return viewer


def get_caption_text(page):
    return " ".join(re.sub("<[^>]*>", " ", get_viewer(page).caption_html).split())


def wait_for_check(page):
    page.wait_until(lambda: page.session.is_at_end and page.session.sample_check)


@pytest.fixture
def page(training):
    with open_headless_view(FitRequest(data=training, options={"frames": 40, "max_kernels": 2})) as page:
        wait_for_check(page)
        yield page


def test_caption_shows_check_of_run_without_absent_contacts(page):
    check = page.session.run.sample_check
    assert re.fullmatch(r"Samples match 10 held-out frames ✓ H-bonds \S+ / \S+ ✓ dihedrals", get_caption_text(page))
    sample_error, training_error, _ = check.comparisons["dihedrals"]
    match = re.search(r"Dihedrals: error (\S+) \(training frames (\S+)\)", get_viewer(page).caption_html)
    assert [float(text) for text in match.groups()] == pytest.approx([sample_error, training_error], abs=0.006)


def test_caption_is_pending_at_earlier_step(page):
    page.session.seek_step(0)
    assert get_caption_text(page).endswith("after the last step")


def test_new_data_never_show_previous_check(page, training):
    frames = training[:19]
    page.session.start_fit(FitRequest(data=frames, options={"max_kernels": 1}), PlaybackMode.SKIPPING)
    page.wait_until(lambda: page.session.untrained_run.data.frame_count == len(frames))
    texts = set()
    page.wait_until(lambda: texts.add(get_caption_text(page)) or page.session.sample_check)
    assert not any("match" in text for text in texts)
    assert get_caption_text(page).endswith("too few frames to hold any out")


def test_stop_discards_check_of_later_step(page):
    page.session.seek_step(1)
    page.session.stop()
    assert get_caption_text(page).endswith("computing…")
    wait_for_check(page)
    assert "10 held-out frames" in get_caption_text(page)


def test_view_does_not_compute_check(page, monkeypatch):
    monkeypatch.setattr(MoleculeRun, "sample_check", property(lambda run: pytest.fail("The view read sample_check.")))
    page.session.seek_step(0)
    page.session.seek_step(page.session.step_count - 1)
    assert get_caption_text(page).startswith("Samples match")


def test_global_decoder_with_one_dimension_fails_check_and_extrapolates(training):
    run = engine.fit(training, frames=400, dimensions=1, max_kernels=2, decoder="global")
    with open_headless_view(FitRequest(saved_run=run)) as page:
        wait_for_check(page)
        assert re.fullmatch("Samples differ from 100 held-out frames .*✗ dihedrals", get_caption_text(page))
        assert 'class="sample-check failed"' in get_viewer(page).caption_html
        assert page.get_selected_option("method") == "adaptive, global"
        page.state.pick_on_plane(0.0, 0.5)
        assert "is an extrapolation" in get_viewer(page).frame["warning"]


def test_local_decoder_warns_of_nearest_state_and_of_interpolated_film(page):
    page.state.mode = InteractionMode.PATH
    page.state.pick_on_plane(*FAR_POINT)
    assert "nearest visited state" in get_viewer(page).frame["warning"]
    page.state.pick_on_plane(0.5, 0.5)
    page.state.path.seek_fraction(0.02)
    page.wait_until(lambda: not page.state.path.is_decoding)
    assert "is an interpolation" in get_viewer(page).frame["warning"]


def test_saved_path_equals_displayed_film(page, tmp_path):
    page.state.mode = InteractionMode.PATH
    for point in page.state.latent_space.points[[0, -1]]:
        page.state.pick_on_plane(*point)
    page.click_button("Save path")
    saved_positions = md.load(page.receive_file(tmp_path)).xyz
    for index in (0, 17, 50, LAST_POINT_INDEX):
        page.state.path.seek_fraction(index / LAST_POINT_INDEX)
        page.wait_until(lambda: not page.state.path.is_decoding)
        positions = np.frombuffer(get_viewer(page).frame["positions"]["decoded"], dtype="<f4").reshape(-1, 3)
        np.testing.assert_allclose(positions, saved_positions[index], atol=1e-4)
