"""The files that `make finished-runs` writes."""

import pytest

import engine
from explorer.session.examples import EXAMPLES, get_bundled_run_path


@pytest.fixture(scope="module", params=[name for name, example in EXAMPLES.items() if example.has_bundled_run])
def example_name(request):
    return request.param


@pytest.fixture(scope="module")
def bundled_run(example_name):
    return engine.load(get_bundled_run_path(example_name))


def test_bundled_run_has_options_of_its_example(bundled_run, example_name):
    summary = bundled_run.info()
    values = summary | summary["settings"]
    expected = EXAMPLES[example_name].options
    assert {name: values[name] for name in expected} == expected


def test_bundled_run_is_complete(bundled_run):
    assert not bundled_run.stop_reason.is_interrupted
