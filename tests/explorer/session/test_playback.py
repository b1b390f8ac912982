import pytest

from explorer.session.playback import MAX_REPLAY_DURATION_S, Playback, PlaybackMode
from tests.support.fake_worker import STEP_COUNT, create_request


@pytest.mark.parametrize(
    ("mode", "step_index", "is_complete", "elapsed_s", "expected"),
    [
        (PlaybackMode.PAUSED, -1, False, 0.0, 0),
        (PlaybackMode.PAUSED, 0, True, 9.0, None),
        (PlaybackMode.PLAYING, 0, True, 0.5, None),
        (PlaybackMode.PLAYING, 0, True, 0.7, 1),
        (PlaybackMode.PLAYING, 4, False, 9.0, None),
        (PlaybackMode.SKIPPING, -1, False, 0.0, 4),
        (PlaybackMode.SKIPPING, 0, False, 0.3, None),
        (PlaybackMode.SKIPPING, 0, False, 0.5, 4),
        (PlaybackMode.SKIPPING, 0, True, 0.0, 4),
    ],
)
def test_next_index(mode, step_index, is_complete, elapsed_s, expected):
    next_index = Playback(mode=mode).select_next_index(
        step_index=step_index, step_count=5, is_complete=is_complete, elapsed_s=elapsed_s
    )
    assert next_index == expected


def test_long_history_shortens_step_interval():
    next_index = Playback(mode=PlaybackMode.PLAYING).select_next_index(
        step_index=0, step_count=100, is_complete=True, elapsed_s=MAX_REPLAY_DURATION_S / 99
    )
    assert next_index == 1


def test_queued_steps_wait_for_snapshots(driver):
    session = driver.session
    session.start_fit(create_request())
    driver.deliver_messages(1)
    session.step_forward()
    session.step_forward()
    session.tick()
    assert session.step_index == 0
    driver.complete_jobs()
    assert session.step_index == 2
    assert session.preview == "preview 2"


def test_replay_pauses_at_end(driver):
    driver.session.start_fit(create_request())
    driver.complete_jobs()
    for _ in range(STEP_COUNT - 1):
        assert driver.session.is_playing
        driver.advance_time(1)
    assert driver.session.is_at_end
    assert not driver.session.is_playing


def test_pause_before_first_step_overrides_initial_mode(driver):
    driver.session.start_fit(create_request(), PlaybackMode.SKIPPING)
    driver.session.pause()
    driver.complete_jobs()
    assert driver.session.step_index == 0


@pytest.mark.parametrize(
    ("mode", "replay", "expected_index"),
    [(PlaybackMode.PLAYING, False, 0), (PlaybackMode.PAUSED, False, STEP_COUNT - 1), (PlaybackMode.PAUSED, True, 0)],
)
def test_refit_skips_unless_replay_is_playing_or_requested(driver, mode, replay, expected_index):
    driver.session.start_fit(create_request(), mode)
    driver.complete_jobs()
    driver.session.refit({"frames": 50}, replay=replay)
    driver.complete_jobs()
    assert driver.session.step_index == expected_index


def test_failed_refit_keeps_displayed_step(driver):
    driver.session.start_fit(create_request(), PlaybackMode.PAUSED)
    driver.complete_jobs()
    driver.session.refit({"frames": 50})
    driver.worker.fail_job()
    driver.advance_time(1)
    assert driver.session.step_index == 0
