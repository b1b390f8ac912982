"""The transitions of the job state, alone and in a session with a fake worker."""

import random
from contextlib import closing

import pytest

from engine.core.errors import InputError
from engine.core.stopping import INTERRUPTED, StopCode, StopReason
from engine.uncertainty.options import PredictionOptions
from explorer.session.job_state import (
    ABORTED,
    Cancelled,
    Finished,
    FitRequested,
    Fitting,
    Idle,
    Predicting,
    PredictionOptionsChanged,
    Starting,
    StopRequested,
    get_next_state,
)
from explorer.session.playback import PlaybackMode
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.workers import jobs
from explorer.workers.messages import FitFinished, FitStarted, JobFailed, PredictionsComputed
from tests.support.fake_worker import CONVERGED, RESUMABLE_MODEL, STEP_COUNT, SessionDriver, create_request

REQUEST = create_request()
OTHER_REQUEST = create_request("vae")
FAILURE = JobFailed("The job failed.")
PREDICTING = Predicting(stop_reason=CONVERGED)
FINISHED = Finished(stop_reason=CONVERGED)
CACHED = Finished(stop_reason=CONVERGED, cache_process_id=7)
RESIDUE_OPTIONS = {"x": PredictionOptions(residue="ALA2")}
ACTION_COUNT = 300


@pytest.mark.parametrize(
    ("state", "event", "expected"),
    [
        (Idle(), FitRequested(REQUEST), Starting(REQUEST, Idle())),
        (Starting(REQUEST, FINISHED), FitRequested(OTHER_REQUEST), Starting(OTHER_REQUEST, FINISHED)),
        (Starting(REQUEST, FINISHED), FitStarted(untrained_run=None, first_step=None), Fitting()),
        (Starting(REQUEST, Idle()), StopRequested(), Cancelled(REQUEST)),
        (Starting(REQUEST, Cancelled(OTHER_REQUEST)), StopRequested(), Cancelled(REQUEST)),
        (Starting(REQUEST, Idle()), FAILURE, Idle()),
        (Starting(REQUEST, Fitting()), FAILURE, Predicting(stop_reason=ABORTED, is_truncated=True)),
        (Starting(REQUEST, PREDICTING), FAILURE, PREDICTING),
        (Starting(REQUEST, CACHED), StopRequested(), FINISHED),
        (Starting(REQUEST, FINISHED), PredictionOptionsChanged(), Starting(REQUEST, PREDICTING)),
        (Fitting(), FitFinished(CONVERGED), PREDICTING),
        (Fitting(), FAILURE, Predicting(stop_reason=ABORTED, is_truncated=True)),
        (Fitting(), PredictionOptionsChanged(), Fitting()),
        (CACHED, StopRequested(), Predicting(stop_reason=INTERRUPTED, is_truncated=True)),
        (PREDICTING, PredictionsComputed({}, process_id=7), CACHED),
        (PREDICTING, FAILURE, FINISHED),
        (CACHED, FAILURE, FINISHED),
        (CACHED, PredictionOptionsChanged(), Predicting(stop_reason=CONVERGED, cache_process_id=7)),
        (Idle(), FAILURE, Idle()),
    ],
)
def test_transition(state, event, expected):
    assert get_next_state(state, event) == expected


def finish_fit(driver, request=REQUEST):
    driver.session.start_fit(request, PlaybackMode.SKIPPING)
    driver.complete_jobs()
    return driver.session


def get_submitted_request(driver):
    submission = driver.worker.submissions[-1]
    assert submission.job is jobs.stream_fit
    return submission.args[0]


@pytest.mark.parametrize(
    ("stop_reason", "is_resumed"),
    [
        (StopReason(StopCode.INTERRUPTED, "any text"), True),
        (StopReason(StopCode.COMPLETED, INTERRUPTED.message), False),
    ],
)
def test_resumption_depends_on_stop_code(driver, stop_reason, is_resumed):
    session = driver.session
    session.start_fit(create_request(RESUMABLE_MODEL), PlaybackMode.SKIPPING)
    script = driver.worker.scripted_messages
    script[script.index(FitFinished(CONVERGED))] = FitFinished(stop_reason)
    driver.complete_jobs()
    session.play()
    assert isinstance(session.job, Starting) == is_resumed
    if is_resumed:
        assert get_submitted_request(driver).data is session.run


def test_play_at_end_replays_without_refit(driver):
    session = finish_fit(driver)
    session.play()
    assert isinstance(session.job, Finished)
    assert session.step_index == 0


def test_play_keeps_pending_request_of_truncated_fit(driver):
    session = driver.session
    session.start_fit(REQUEST)
    driver.deliver_messages(2)
    session.stop()
    session.refit({"frames": 50})
    session.play()
    assert get_submitted_request(driver).options["frames"] == 50


def test_refit_accumulates_options_of_pending_request(driver):
    session = finish_fit(driver)
    session.refit({"frames": 50})
    session.refit({"dimensions": 1})
    assert get_submitted_request(driver).options == {"model": "adaptive", "frames": 50, "dimensions": 1}


def test_refit_without_data_raises_input_error(driver):
    with pytest.raises(InputError, match="no data"):
        driver.session.refit({"frames": 50})


def test_new_prediction_options_reuse_cached_run(driver):
    finish_fit(driver).set_prediction_options(RESIDUE_OPTIONS)
    assert driver.worker.submissions[-1].args == (None, RESIDUE_OPTIONS)


def test_run_is_sent_again_after_process_exit(driver):
    session = finish_fit(driver)
    driver.worker.kill_process()
    session.set_prediction_options(RESIDUE_OPTIONS)
    run, _ = driver.worker.submissions[-1].args
    assert len(run.history) == STEP_COUNT


def test_rebuilding_view_resets_prediction_options(driver):
    session = finish_fit(driver)
    session.set_prediction_options(RESIDUE_OPTIONS)
    session.rebuild_view()
    driver.complete_jobs()
    assert session.predictions["x"].options == {}


def test_stop_cancels_background_task_before_fit(driver):
    session = driver.session
    results = []
    session.start_fit(REQUEST)
    driver.deliver_messages(2)
    session.start_background_task(results.append, jobs.relax_structure, None)
    driver.task_worker.deliver_messages(1)
    session.stop()
    session.tick()
    assert results == []
    assert session.job == Fitting()


def test_unfinished_fit_cannot_be_kept_for_comparison(driver):
    driver.session.start_fit(REQUEST)
    driver.deliver_messages(2)
    with pytest.raises(InputError, match="Only a finished fit"):
        driver.session.keep_for_comparison()


def test_comparison_survives_refit(driver):
    session = finish_fit(driver)
    session.keep_for_comparison()
    expected = session.predictions
    session.refit({"frames": 50})
    driver.complete_jobs()
    assert session.comparison_predictions is expected


def list_actions(driver, rng):
    session = driver.session

    def start_fit():
        session.start_fit(create_request(rng.choice(["adaptive", RESUMABLE_MODEL])), rng.choice(list(PlaybackMode)))

    user_actions = [
        start_fit,
        lambda: session.refit({"frames": 50}, replay=rng.random() < 0.5),
        session.play,
        session.pause,
        session.stop,
        session.step_forward,
        session.skip_to_end,
        session.rebuild_view,
        lambda: session.seek_step(rng.randrange(STEP_COUNT + 1)),
        lambda: session.set_prediction_options(rng.choice([{}, RESIDUE_OPTIONS])),
        lambda: session.start_background_task(lambda result: None, jobs.relax_structure, None),
    ]
    worker_actions = [
        driver.worker.fail_job,
        driver.worker.kill_process,
        lambda: driver.task_worker.deliver_messages(1),
    ]
    frequent_actions = [lambda: driver.worker.deliver_messages(rng.randrange(4)), lambda: driver.advance_time(0.5)]
    return user_actions + worker_actions + 8 * frequent_actions


def assert_consistent(session):
    history = session.get_history(int)
    assert history == list(range(session.step_count))
    assert -1 <= session.step_index < max(session.step_count, 1)
    if isinstance(session.job, Idle | Cancelled):
        assert session.untrained_run is None
    if session.run is not None:
        assert list(session.run.history) == history[: session.step_index + 1]
        assert session.run.model_name == session.model_name
        assert session.run.estimator is session.untrained_run.estimator
    if session.is_at_end:
        assert session.run.stop_reason == session.stop_reason
    if session.predictions:
        predicted_run = session.predictions["x"].run
        assert predicted_run.estimator is session.untrained_run.estimator
        assert list(predicted_run.history) == history
        assert predicted_run.stop_reason == session.stop_reason


@pytest.mark.parametrize("seed", range(25))
def test_random_event_sequence_keeps_invariants_and_terminates(seed):
    rng = random.Random(seed)
    driver = SessionDriver()
    with closing(driver.session) as session:
        topics = (Session.job, Session.run, Session.step_count, Session.predictions, Session.model_name)
        actions = list_actions(driver, rng)
        for _ in range(ACTION_COUNT):
            # Subscribers must not see a partial change either. A new view releases the subscription.
            session.dispatcher.release_view_subscriptions()
            session.subscribe(lambda: assert_consistent(session), *topics, requires=Requirement.NOTHING)
            with session.handle_action():
                rng.choice(actions)()
            assert not session.error.startswith("Unexpected")
            assert_consistent(session)
        driver.task_worker.deliver_messages(1)
        driver.complete_jobs()
        assert isinstance(session.job, Idle | Cancelled | Finished)
        assert not session.activity
