from contextlib import closing

import panel as pn
import pytest

from engine.core.stopping import StopCode, StopReason
from explorer.components.label import Label
from explorer.session.playback import PlaybackMode
from explorer.views.playback_controls import create_playback_controls
from tests.support import fake_worker
from tests.support.fake_worker import SessionDriver, create_request


@pytest.fixture
def driver():
    driver = SessionDriver()
    with closing(driver.session):
        driver.session.start_fit(create_request(), PlaybackMode.PAUSED)
        yield driver


@pytest.fixture
def controls(driver):
    return pn.Row(*create_playback_controls(driver.session, step_name="field", first_step_number=1))


def get_status(controls):
    (label,) = controls.select(Label)
    return label.text


def test_status_shows_activity_before_first_step(controls):
    assert get_status(controls) == "Starting…"


def test_status_has_no_total_while_fitting(driver, controls):
    driver.deliver_messages(2)
    assert get_status(controls) == "Field 1 · Fitting…"


def test_status_omits_stop_reason_before_last_step(driver, controls):
    driver.complete_jobs()
    assert get_status(controls) == "Field 1 of 4"


def test_slider_seeks_last_step_which_shows_stop_reason(driver, controls):
    driver.complete_jobs()
    (slider,) = controls.select(pn.widgets.IntSlider)
    slider.value = slider.end
    assert get_status(controls) == "Field 4 of 4 · It converged"


def test_stop_reason_keeps_abbreviations(monkeypatch):
    monkeypatch.setattr(fake_worker, "CONVERGED", StopReason(StopCode.CONVERGED, "the ELBO stopped increasing"))
    driver = SessionDriver()
    with closing(driver.session) as session:
        controls = pn.Row(*create_playback_controls(session, step_name="round", first_step_number=0))
        session.start_fit(create_request(), PlaybackMode.SKIPPING)
        driver.complete_jobs()
        assert get_status(controls) == "Round 3 of 3 · The ELBO stopped increasing"


def test_play_button_toggles_playback(driver, controls):
    driver.complete_jobs()
    play_button = controls[0]
    assert play_button.label == "Start"
    play_button.param.trigger("value")
    assert driver.session.is_playing
    assert play_button.label == "Pause"
