import numpy as np
import panel as pn
import pytest

from engine.workflows.coverage import run_coverage_experiment
from tests.support.card_data import get_layer_column, get_plot_message

TRIAL_COUNT = 4


@pytest.fixture(scope="module")
def experiment():
    return run_coverage_experiment(frame_count=20, trial_count=TRIAL_COUNT, seed=0)


@pytest.fixture
def task_keywords(view, experiment, monkeypatch):
    """Those of each background task, which returns `experiment` at once."""
    keywords = []

    def complete_task(handle_result, task, **kwargs):
        keywords.append(kwargs)
        handle_result(experiment)

    monkeypatch.setattr(view.session, "start_background_task", complete_task)
    return keywords


@pytest.fixture
def card(view, task_keywords):
    """After one experiment."""
    card = view.create_card("hits")
    get_widget(card, pn.widgets.Button).value = True
    return card


def get_widget(card, widget_type):
    _, toolbar = card.content
    (widget,) = toolbar.select(widget_type)
    return widget


def get_sorted_lower_edges(card):
    return np.sort(
        np.r_[get_layer_column(card, "covering", "bottom"), get_layer_column(card, "non-covering", "bottom")]
    )


def test_each_experiment_has_new_seed(card, task_keywords):
    get_widget(card, pn.widgets.Button).value = True
    assert task_keywords == [{"frame_count": 20, "trial_count": 40, "seed": seed} for seed in (0, 1)]


def test_level_updates_intervals_and_count(view, card, experiment):
    view.session.level = 0.2
    intervals = experiment.compute_intervals(0.2)
    assert intervals.covering_count < TRIAL_COUNT
    np.testing.assert_array_equal(
        get_layer_column(card, "non-covering", "top"), intervals.upper[~intervals.is_covering]
    )
    assert get_plot_message(card).startswith(f"{intervals.covering_count} of {TRIAL_COUNT} intervals")


def test_toggle_selects_laplace_posterior(card, experiment):
    np.testing.assert_array_equal(get_sorted_lower_edges(card), np.sort(experiment.compute_intervals(0.9).lower))
    get_widget(card, pn.widgets.Toggle).value = True
    expected = experiment.compute_intervals(0.9, "laplace").lower
    np.testing.assert_array_equal(get_sorted_lower_edges(card), np.sort(expected))
