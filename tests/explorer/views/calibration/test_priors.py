import panel as pn
import pytest

from tests.support.card_data import record_refits


@pytest.fixture
def editor(view):
    (column,) = view.create_card("priors").content
    return column


def list_visible_fields(editor):
    return [field for row in editor if row.visible for field in row.select(pn.widgets.TextInput)]


def test_each_prior_has_field(editor, run):
    assert [field.value for field in list_visible_fields(editor)] == list(map(str, run.estimator.priors))


def test_edit_refits_with_that_prior(view, editor, monkeypatch):
    refit_options = record_refits(view.session, monkeypatch)
    list_visible_fields(editor)[2].value = "0.3:0.4"
    assert refit_options == [{"priors": ("sigma=0.3:0.4",)}]


def test_failed_refit_restores_field(view, editor, run, monkeypatch):
    refit_options = record_refits(view.session, monkeypatch)
    field = list_visible_fields(editor)[0]
    field.value = "invalid"
    view.session.error = "The prior is invalid."
    assert field.value == str(run.estimator.priors[0])
    assert len(refit_options) == 1
    view.session.error = ""


def test_defaults_button_drops_overrides(view, editor, monkeypatch):
    refit_options = record_refits(view.session, monkeypatch)
    (button,) = editor.select(pn.widgets.Button)
    button.value = True
    assert refit_options == [{"priors": ()}]
