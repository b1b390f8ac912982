"""The session with a real worker process."""

from contextlib import closing

import psutil
import pytest

import engine
from explorer.session.examples import create_example_request
from explorer.session.playback import PlaybackMode
from explorer.session.session import Session
from explorer.workers.request import FitRequest
from explorer.workers.worker import PROCESS_MODULE
from tests.support.sessions import tick_until


@pytest.fixture(scope="module")
def shared_session():
    with closing(Session()) as session:
        yield session


@pytest.fixture
def session(shared_session):
    """Paused at the first step of a new fit. Tests share the process, which is slow to start."""
    session = shared_session
    previous_run = session.untrained_run
    session.clear_comparison()
    session.start_fit(FitRequest(data=engine.example(), options={"frames": 200}), PlaybackMode.PAUSED)
    tick_until(session, lambda: session.untrained_run is not previous_run and session.run is not None)
    return session


@pytest.fixture
def finished_session(session):
    session.skip_to_end()
    tick_until(session, lambda: session.compute_band("phi"))
    return session


def test_intermediate_step_has_no_band(session):
    session.step_forward()
    session.step_forward()
    tick_until(session, lambda: session.predictions)
    assert session.step_index == 2
    assert session.compute_band("phi") is None


def test_last_step_equals_direct_fit(finished_session, run):
    assert finished_session.run.info()["log_evidence"] == pytest.approx(run.info()["log_evidence"])
    assert finished_session.compute_band("phi").upper == pytest.approx(run.bands("phi").upper)


def test_seek_shows_model_of_that_step(session):
    tick_until(session, lambda: session.step_count > 1)
    session.seek_step(1)
    assert len(session.run.model.kernels) == 1


def test_stop_keeps_displayed_step_and_play_refits(session):
    session.step_forward()
    tick_until(session, lambda: session.step_index == 1)
    session.stop()
    tick_until(session, lambda: session.compute_band("phi"))
    assert session.step_count == 2
    assert session.run.info()["stopped_because"] == "it was stopped early"
    session.play()
    tick_until(session, lambda: session.step_count > 2)


def test_invalid_input_keeps_displayed_run(session):
    tick_until(session, lambda: session.predictions)
    displayed_run = session.run
    session.start_fit(FitRequest(data="absent.xtc"))
    tick_until(session, lambda: session.error)
    assert "no such file" in session.error
    assert session.run is displayed_run


def test_fit_stopped_before_first_step_replaces_nothing(session):
    tick_until(session, lambda: session.predictions)
    displayed_run = session.run
    session.start_fit(create_example_request("ala2-force-field", {"rounds": 7}))
    tick_until(session, lambda: session.activity == "Fitting…")
    session.stop()
    tick_until(session, lambda: not session.activity)
    assert session.model_name == "adaptive"
    assert session.run is displayed_run


def test_cancelled_first_fit_can_be_started():
    with closing(Session()) as session:
        session.start_fit(FitRequest(data=engine.example(), options={"frames": 50}))
        session.stop()
        session.play()
        tick_until(session, lambda: session.run is not None)
        assert session.run.data.frame_count == 50


def test_result_is_whole_fit_at_any_step(session, run):
    tick_until(session, lambda: session.stop_reason)
    assert session.step_index == 0
    assert len(session.get_result().history) == len(run.history)


def test_predictions_arrive_after_failed_request(session):
    tick_until(session, lambda: session.stop_reason)
    session.start_fit(FitRequest(data="absent.xtc"))
    tick_until(session, lambda: session.error and session.predictions)


def test_saved_run_replays(session, run_path, run):
    session.start_fit(FitRequest(saved_run=run_path), PlaybackMode.SKIPPING)
    tick_until(session, lambda: not session.request.has_original_data and session.is_at_end)
    assert session.run.info() == run.info()


def test_saved_run_is_refitted_from_its_stored_frames(session, run_path):
    assert session.available_frame_count == 1000
    session.start_fit(FitRequest(saved_run=run_path), PlaybackMode.SKIPPING)
    tick_until(session, lambda: not session.request.has_original_data)
    session.refit({"frames": 100, "dimensions": 1})
    tick_until(session, lambda: session.untrained_run.settings.dimensions == 1)
    assert session.untrained_run.data.frame_indices.tolist() == list(range(0, 1000, 10))
    assert session.available_frame_count == 200


def test_comparison_band_equals_band_of_other_run(session, run_path, run):
    session.compare_with_run(run_path)
    tick_until(session, lambda: session.comparison_predictions)
    assert session.compute_comparison_band("phi").upper == pytest.approx(run.bands("phi").upper)


def test_killed_worker_is_reported_and_replaced(session):
    tick_until(session, lambda: session.predictions)
    (process,) = [child for child in psutil.Process().children() if PROCESS_MODULE in child.cmdline()]
    process.kill()
    tick_until(session, lambda: session.error)
    assert "ended unexpectedly" in session.error
    assert session.predictions
    session.refit({"frames": 50})
    tick_until(session, lambda: session.untrained_run.data.frame_count == 50 and session.compute_band("phi"))


def test_finished_run_is_shown_without_worker(driver, run):
    session = driver.session
    session.show_finished_run(run)
    assert session.is_at_end
    assert session.compute_band("phi").upper == pytest.approx(run.bands("phi").upper)
    assert session.preview.keys() >= {"phi", "psi"}
    assert driver.worker.submissions == []
