import pytest

import engine
from engine.core.stopping import StopCode
from engine.models.adaptive.em import VariationalEM


def test_partial_result_is_interrupted_and_can_be_sampled(training):
    steps = engine.train(training, frames=200)
    kernel_counts = [len(next(steps).model.potential.kernels) for _ in range(3)]
    assert kernel_counts == [0, 1, 2]
    assert steps.result().stop_reason.code is StopCode.INTERRUPTED
    assert len(steps.result().sample(5)) == 5


def test_reading_partial_result_does_not_change_fit(training, run):
    steps = engine.train(training, frames=200)
    next(steps)
    steps.result().sample(5)
    assert 1 + len(list(steps)) == len(run.history)
    assert steps.result().info() == run.info()


def test_exhausted_training_keeps_its_stop_reason(training):
    steps = engine.train(training, frames=20, max_kernels=0)
    list(steps)
    list(steps)
    assert steps.result().info()["stop_reason"] == "limit_reached"


def test_untrained_run_raises_input_error(training):
    with pytest.raises(engine.InputError, match="no model yet"):
        engine.train(training, frames=20).result().sample(1)


def test_training_that_raised_stays_interrupted(training, monkeypatch):
    def raise_interrupt(*arguments, **options):
        raise KeyboardInterrupt

    steps = engine.train(training, frames=20)
    next(steps)
    monkeypatch.setattr(VariationalEM, "add_kernel", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        next(steps)
    assert list(steps) == []
    assert steps.result().stop_reason.is_interrupted
