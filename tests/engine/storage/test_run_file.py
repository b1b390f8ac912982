from dataclasses import replace

import numpy as np
import pytest

import engine
from engine import InputError
from engine.core.stopping import StopCode, StopReason
from engine.features.featurizer import Featurizer
from tests.support.archives import edit_document
from tests.support.run_assertions import assert_same_run


def test_save_load_round_trip(run, run_path):
    assert_same_run(engine.load(run_path), run)


def test_loaded_run_reproduces_samples_and_bands(run, run_path):
    reopened = engine.load(run_path)
    np.testing.assert_array_equal(reopened.sample(20).xyz, run.sample(20).xyz)
    np.testing.assert_array_equal(reopened.bands("psi").upper, run.bands("psi").upper)


def test_stop_code_is_independent_of_message(run, tmp_path):
    run.with_history(run.history, StopReason(StopCode.CONVERGED, "it was stopped early")).save(tmp_path / "fit.grain")
    assert not engine.load(tmp_path / "fit.grain").stop_reason.is_interrupted


@pytest.mark.parametrize("error_type", [KeyError, TypeError, ValueError, OSError])
def test_bug_during_loading_is_not_reported_as_bad_file(run_path, monkeypatch, error_type):
    def raise_error(*arguments, **options):
        raise error_type("a bug")

    monkeypatch.setattr(Featurizer, "__init__", raise_error)
    with pytest.raises(error_type, match="a bug") as raised:
        engine.load(run_path)
    assert not isinstance(raised.value, InputError)


@pytest.mark.parametrize(
    ("mutate", "message"),
    [
        (lambda document: document["estimator"].pop("featurizer"), "run.estimator lacks the field 'featurizer'"),
        (lambda document: document["estimator"].update(extra=1), "run.estimator has the unknown field 'extra'"),
        (lambda document: document["history"][1].update(points=3), r"run.history\[1\].points is not of type array"),
        (lambda document: document["history"].clear(), "run.history is empty"),
        (lambda document: document["stop_reason"].update(code="other"), "run.stop_reason.code"),
        (lambda document: document["estimator"]["settings"].update(dimensions=0), "`dimensions` must be between"),
        (lambda document: document["estimator"]["featurizer"].update(topology={}), "not of type topology"),
    ],
)
def test_schema_violation_names_its_location(run_path, tmp_path, mutate, message):
    with pytest.raises(InputError, match=message):
        engine.load(edit_document(run_path, tmp_path / "edited", mutate))


def test_more_frames_than_fit_accepts_are_rejected(run, tmp_path):
    dataset = run.data.take_frames(np.arange(200_001) % run.data.frame_count)
    replace(run, estimator=replace(run.estimator, dataset=dataset)).save(tmp_path / "large")
    with pytest.raises(InputError, match="more than a fit accepts"):
        engine.load(tmp_path / "large")


def test_dataset_arrays_of_unequal_length_are_rejected(run_path, tmp_path):
    def swap_arrays(document):
        dataset = document["estimator"]["dataset"]
        transform = document["estimator"]["featurizer"]["transform"]
        dataset["weights"], transform["std"] = transform["std"], dataset["weights"]

    with pytest.raises(InputError, match="weights has the shape"):
        engine.load(edit_document(run_path, tmp_path / "edited", swap_arrays))
