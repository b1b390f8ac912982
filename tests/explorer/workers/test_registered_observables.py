import engine
from engine.core.types import ignore_progress
from explorer.workers.jobs import compute_predictions


class FailingObservable(engine.Observable):
    def compute_values(self, trajectory):
        raise RuntimeError


def test_failing_registered_observable_does_not_affect_displayed_bands(run, monkeypatch):
    expected_names = run.observables
    monkeypatch.setattr("engine.observables.registry._observable_types", {"failing": FailingObservable})
    assert tuple(compute_predictions(run, run.observables, {}, ignore_progress)) == expected_names
