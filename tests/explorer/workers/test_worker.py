import time
from contextlib import closing

import psutil
import pytest

from engine.core.errors import InputError
from explorer.workers.background_tasks import BackgroundTaskRunner
from explorer.workers.messages import ActivityChanged, JobCompleted, JobFailed
from explorer.workers.worker import Worker
from tests.support.sessions import POLL_INTERVAL_S, TIMEOUT_S
from tests.support.worker_jobs import raise_error, report_progress_forever, return_value


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as worker:
        yield worker


def collect_messages(poll_messages, is_last=lambda message: isinstance(message, JobCompleted | JobFailed)):
    deadline = time.monotonic() + TIMEOUT_S
    messages = []
    while not any(map(is_last, messages)):
        assert time.monotonic() < deadline, messages
        messages.extend(poll_messages())
        time.sleep(POLL_INTERVAL_S)
    return messages


def test_messages_arrive_in_order(worker):
    worker.submit_job(return_value, value=3)
    result, completion = collect_messages(worker.poll_messages)
    assert result.value == 3
    assert completion == JobCompleted()


def test_input_error_keeps_text_and_logs_nothing(worker, capsys):
    worker.submit_job(raise_error, InputError("`frames` is too large."))
    assert collect_messages(worker.poll_messages) == [JobFailed("`frames` is too large.")]
    assert capsys.readouterr().err == ""


def test_unexpected_error_logs_traceback(worker, capsys):
    worker.submit_job(raise_error, KeyError("name"))
    (failure,) = collect_messages(worker.poll_messages)
    assert "KeyError('name')" in failure.error_text
    assert "in raise_error" in capsys.readouterr().err


def test_new_job_cancels_previous_in_same_process(worker):
    worker.submit_job(report_progress_forever)
    collect_messages(worker.poll_messages, lambda message: message == ActivityChanged("Counting… 25%"))
    process_id = worker.process_id
    worker.cancel_job()
    assert collect_messages(worker.poll_messages) == [JobCompleted()]
    assert worker.process_id == process_id


def test_unpicklable_argument_fails_job_and_keeps_process(worker):
    worker.submit_job(return_value, lambda: None)
    process_id = worker.process_id
    failure, _ = collect_messages(worker.poll_messages, lambda message: message == JobCompleted())
    assert "pickle" in failure.error_text.lower()
    assert worker.process_id == process_id


def test_background_task_delivers_result_and_ends_process():
    results = []
    with closing(Worker()) as worker:
        runner = BackgroundTaskRunner(worker)
        runner.start_task(results.append, return_value, 3)
        process_id = worker.process_id
        collect_messages(runner.poll_status, lambda message: message == ActivityChanged(""))
        assert results == [3]
        assert not runner.is_running
        assert not psutil.pid_exists(process_id)


def test_failed_background_task_is_reported():
    with closing(Worker()) as worker:
        runner = BackgroundTaskRunner(worker)
        runner.start_task(pytest.fail, raise_error, InputError("Invalid input."))
        assert collect_messages(runner.poll_status) == [JobFailed("Invalid input.")]
        assert not runner.is_running
