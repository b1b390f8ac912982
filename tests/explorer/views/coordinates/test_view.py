import panel as pn
import pytest

import engine
from tests.support.card_data import get_layer_column, open_finished_view


@pytest.fixture(scope="module")
def mixture_view():
    with open_finished_view(engine.learn("two-gaussians")) as view:
        yield view


@pytest.fixture(scope="module")
def one_coordinate_view():
    training = engine.train(lambda points: points[:, 0] ** 2, model="potential", bounds=[(-4, 4)])
    next(training)
    with open_finished_view(training.result()) as view:
        yield view


def test_potential_panel_names_are_released_ones(view):
    assert view.panel_names == ["samples", "learned", "walk", "temperature", "bound", "potentials", "x1"]


def test_mixture_panel_names_are_released_ones(mixture_view):
    assert mixture_view.panel_names == ["probes", "learned", "biased", "walk", "growth", "potentials", "x1"]


def test_biased_surface_of_converged_mixture_is_flat(mixture_view):
    assert abs(get_layer_column(mixture_view.create_card("biased"), "map", "image")).max() < 0.1


def test_growth_table_has_one_row_per_step(mixture_view):
    table = mixture_view.create_card("growth").get_table()
    assert list(table) == ["log₁₀ SD", "first weight", "evaluations"]
    assert len(table["evaluations"]) == mixture_view.session.step_count


@pytest.mark.parametrize("name", ["samples", "learned", "walk", "potentials", "x1"])
def test_panels_accept_one_coordinate(one_coordinate_view, name):
    first_column, *_ = one_coordinate_view.create_card(name).get_table().values()
    assert len(first_column) > 0


def test_double_well_settings_are_hidden_for_energy_function(one_coordinate_view):
    rows = one_coordinate_view.create_setting_widgets()
    visible_names = [select.css_classes[0] for row in rows if row.visible for select in row.select(pn.widgets.Select)]
    assert visible_names == ["temperature"]
