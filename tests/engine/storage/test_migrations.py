"""Each file in tests/released was written by an earlier format, and is never written again."""

import json
from pathlib import Path

import numpy as np
import pytest

import engine
from tests.support.archives import edit_document
from tests.support.released_outputs import compute_outputs, get_record_path
from tests.support.run_assertions import assert_same_run

FILE_ONLY_KEYS = {"grainscope", "format_version", "observables"}
RELEASED_DIRECTORY = Path(__file__).parents[2] / "released"
for_each_released_file = pytest.mark.parametrize(
    "path", sorted(RELEASED_DIRECTORY.glob("*.grain")), ids=lambda path: path.name
)


def assert_contains(actual, expected):
    """`actual` may have more keys, and may differ in the last digits."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_contains(*pair)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-5, abs=1e-9)
    else:
        assert actual == expected


@for_each_released_file
def test_stored_summary_follows_from_loaded_run(path):
    expected = {key: value for key, value in engine.info(path).items() if key not in FILE_ONLY_KEYS}
    assert_contains(json.loads(json.dumps(engine.load(path).info())), expected)


@pytest.mark.parametrize("path", sorted(RELEASED_DIRECTORY.glob("*-1.grain")), ids=lambda path: path.name)
def test_migrated_run_gives_recorded_outputs(path):
    outputs = compute_outputs(engine.load(path))
    with np.load(get_record_path(path)) as expected:
        for name, values in expected.items():
            # Another processor rounds differently, which moves a few samples of a histogram to the next bin.
            relative_tolerance = 1e-2 if name.startswith("bands") else 1e-3
            np.testing.assert_allclose(
                outputs[name], values, atol=relative_tolerance * np.abs(values).max(), err_msg=name
            )


@for_each_released_file
def test_migrated_run_save_load_round_trip(path, tmp_path):
    run = engine.load(path)
    run.save(tmp_path / "saved.grain")
    assert_same_run(engine.load(tmp_path / "saved.grain"), run)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("adaptive-1", "limit_reached"),
        ("calibration-1", "completed"),
        ("force-field-1", "interrupted"),
        ("ising-1", "completed"),
        ("mixture-1", "converged"),
        ("potential-1", "completed"),
    ],
)
def test_stop_sentence_migrates_to_code(name, code):
    assert engine.load(RELEASED_DIRECTORY / f"{name}.grain").stop_reason.code == code


def test_version_1_settings_of_other_numeric_type_are_coerced(tmp_path):
    source_path = RELEASED_DIRECTORY / "ising-1.grain"
    path = edit_document(source_path, tmp_path / "run", lambda document: document["settings"].update(ard=1, bodies=3.0))
    assert repr(engine.load(path).settings) == repr(engine.load(source_path).settings)


@pytest.mark.parametrize("path", sorted(RELEASED_DIRECTORY.glob("*-2.grain")), ids=lambda path: path.name)
def test_version_2_file_equals_version_1_file_that_it_was_saved_from(path):
    assert_same_run(engine.load(path), engine.load(path.with_name(path.name.replace("-2", "-1"))))
