"""Work sent to a real Dask cluster gives what local threads give."""

import os
import socket

import numpy as np
import pytest
from distributed import Client, LocalCluster

import engine
from tests.support.commands import run_command
from tests.support.run_assertions import assert_same_run


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as local_cluster:
        yield local_cluster


def test_calibration_result_is_unchanged_by_killed_worker(cluster, tmp_path, rng):
    test_process_id = os.getpid()
    flag = tmp_path / "killed"

    def decay(rate, time):
        if os.getpid() != test_process_id and not flag.exists():
            flag.touch()
            os._exit(1)
        return np.exp(-rate * time)

    time = np.tile([0.5, 1, 2], 3)
    table = {
        "lab": np.repeat([*"abc"], 3),
        "time": time,
        "value": np.exp(-np.repeat([0.8, 1, 1.2], 3) * time) + rng.normal(0, 0.01, 9),
    }
    options = {"forward": decay, "parameters": {"rate": 1}, "particles": 200, "priors": {"noise": 0.05}}
    with engine.executing(cluster.scheduler_address):
        remote = engine.calibrate(table, **options)
    assert flag.exists()
    assert_same_run(remote, engine.calibrate(table, **options))


def test_bootstrap_refits_on_cluster_equal_local_ones(cluster, training, tmp_path):
    run_path = tmp_path / "global.grain"
    run = engine.fit(training, frames=200, decoder="global", out=run_path)
    with Client(cluster, set_as_default=False) as client:
        task_count = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        result = run_command(
            "bands", run_path, "psi", "--scheduler", cluster.scheduler_address, "--out", tmp_path / "psi.csv"
        )
        assert result.returncode == 0, result.stderr
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) == task_count + 48
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "psi.csv", delimiter=",", skiprows=1)[:, 3], run.bands("psi").upper, rtol=1e-7
    )


def test_ising_fit_on_cluster_equals_local_one(cluster):
    spins = np.load(engine.example("ising"))[:3, :10]
    with engine.executing(cluster.scheduler_address):
        remote = engine.fit(spins, model="ising", ratio=8)
    assert_same_run(remote, engine.fit(spins, model="ising", ratio=8))


def test_unreachable_scheduler_raises_input_error(monkeypatch):
    monkeypatch.setattr("engine.core.parallel.CONNECTION_TIMEOUT_S", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(engine.InputError, match="Cannot reach a Dask scheduler"), engine.executing(address):
            pass
