import threading
from contextlib import closing
from functools import partial

import engine
from explorer.session.session import Session
from explorer.workers.request import FitRequest
from explorer.workers.scheduler import RoundRobinScheduler
from explorer.workers.worker import Worker
from tests.support.sessions import tick_until


def test_slots_are_granted_in_request_order():
    scheduler = RoundRobinScheduler(1)
    served_clients = []
    blocked = threading.Semaphore(0)

    def run_client(name):
        for _ in range(2):
            scheduler.acquire_slot(name, blocked.release)
            served_clients.append(name)
            scheduler.release_slot(name)

    assert not scheduler.acquire_slot("first", blocked.release)
    threads = [threading.Thread(target=run_client, args=(name,)) for name in "abc"]
    for thread in threads:
        thread.start()
        blocked.acquire()
    scheduler.release_slot("first")
    for thread in threads:
        thread.join()
    assert served_clients[:3] == ["a", "b", "c"]


def test_long_fit_does_not_starve_short_fit_of_another_session():
    create_worker = partial(Worker, RoundRobinScheduler(1))
    with (
        closing(Session(create_worker=create_worker)) as long_session,
        closing(Session(create_worker=create_worker)) as short_session,
    ):
        long_options = {"model": "vae", "frames": 70, "epochs": 50_000}
        long_session.start_fit(FitRequest(data=engine.example(), options=long_options))
        tick_until(long_session, lambda: long_session.step_count)
        short_session.start_fit(FitRequest(data=engine.example(), options={"frames": 30}))
        tick_until(short_session, lambda: short_session.predictions)
        long_session.tick()
        assert long_session.stop_reason is None
        assert long_session.untrained_run.data.frame_count == 70
        assert short_session.untrained_run.data.frame_count == 30
