"""The jobs, run in this process."""

import pytest

import engine
from engine.core.errors import InputError
from engine.core.types import ignore_progress
from explorer.session.examples import EXAMPLES, create_example_request
from explorer.workers import jobs
from explorer.workers.messages import FitFinished, FitStarted, ReferenceMeasured, StepCompleted
from explorer.workers.request import FitRequest


def get_untrained_run(request):
    messages = jobs.stream_fit(ignore_progress, request)
    return next(message.untrained_run for message in messages if isinstance(message, FitStarted))


@pytest.mark.parametrize("name", [name for name, example in EXAMPLES.items() if example.has_bundled_run])
def test_bundled_run_starts_with_expected_model(name):
    request = create_example_request(name)
    assert get_untrained_run(request).model_name == request.get_model_name()


def test_saved_run_streams_each_step_with_reference(run, training):
    request = FitRequest(saved_run=run.with_history(run.history[:3], run.stop_reason), reference=training[:10])
    _, *messages = jobs.stream_fit(ignore_progress, request)
    assert list(map(type, messages)) == [FitStarted, ReferenceMeasured, StepCompleted, StepCompleted, FitFinished]
    assert messages[-1].stop_reason == run.stop_reason


def test_run_without_history_raises_input_error(run):
    with pytest.raises(InputError, match="no training step"):
        get_untrained_run(FitRequest(saved_run=run.with_history(())))


def test_model_is_suggested_for_list_of_files():
    request = FitRequest(data=[engine.example("water")], options={"frames": 10})
    assert get_untrained_run(request).model_name == "liquid"


def test_refit_after_add_to_uses_all_frames(run, training):
    request = FitRequest(data=training[1::50], options={"add_to": run})
    refit_request = request.create_refit_request(get_untrained_run(request))
    assert "add_to" not in refit_request.options
    assert refit_request.data.frame_count == 220


def test_invalid_add_to_raises_input_error(training):
    with pytest.raises(InputError, match="`add_to` must be a run"):
        get_untrained_run(FitRequest(data=training, options={"add_to": 3}))


def test_resumed_fit_streams_previous_steps_first():
    request = create_example_request("double-well")
    bundled_run = engine.load(request.saved_run)
    run = bundled_run.with_history(bundled_run.history[:2])
    messages = jobs.stream_fit(ignore_progress, request.create_resume_request(run))
    _, start, second_step, new_step = (next(messages) for _ in range(4))
    assert start.first_step.snapshot is run.history[0]
    assert second_step.snapshot is run.history[1]
    assert isinstance(new_step, StepCompleted)


def test_warm_up_shows_no_activity():
    assert {message.text for message in jobs.warm_up_engine(ignore_progress)} == {""}


def test_coverage_trials_have_requested_size():
    (result,) = jobs.run_coverage_trials(ignore_progress, frame_count=10, trial_count=2, seed=0)
    assert len(result.value.runs) == 2
    assert result.value.frame_count == 10
