"""Jobs that a worker process can import without the engine's heavy modules."""

import time

from explorer.workers.messages import ActivityChanged, TaskResult


def return_value(progress, value):
    print("Standard output must not reach the pipe.")
    yield TaskResult(value)


def raise_error(progress, error):
    yield from ()
    raise error


def report_progress_forever(progress):
    yield ActivityChanged("Started")
    while True:
        progress("Counting", 1, 4)
        time.sleep(0.01)
