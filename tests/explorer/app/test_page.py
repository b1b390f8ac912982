import gc
import subprocess
import sys
import weakref

import psutil
import pytest

import engine
from explorer.app.page import ExplorerPage
from explorer.components.label import Label
from explorer.session.examples import create_example_request
from tests.support.page_layouts import click_button, find_alert, find_widget, type_text, upload_file
from tests.support.run_assertions import assert_same_run
from tests.support.sessions import receive_download, tick_until

LATE_COMPONENTS_SCRIPT = """
import importlib, sys
importlib.import_module(sys.argv[1])
from panel.custom import JSComponent
known_components = set(JSComponent.__subclasses__())

import explorer.app.file_dialog, explorer.app.static.page, explorer.views.generic
from engine.runs.model_registry import get_registrations
from explorer.views.registry import find_view_type
for model_name in get_registrations():
    find_view_type(model_name)
print(set(JSComponent.__subclasses__()) - known_components)
"""


@pytest.fixture
def root(session):
    return ExplorerPage(session).create_layout().root


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("Reduce `frames`.", "Reduce “Frames”."),
        ("Check `level`.", "Check “Band”."),
        ("Use `model=vae`.", "Use “Method: vae”."),
        ("Check `bias_temperature`.", "Check “Bias temperature (K)”."),
        ("Set `elements`.", "Set --element."),
        ("Increase `rounds`.", "Increase --rounds."),
        ("A column named `absent`.", "A column named `absent`."),
    ],
)
def test_alert_names_parameter_as_shown(session, root, run, error, expected):
    session.show_finished_run(run)
    session.error = error
    assert find_alert(root).text == expected


def test_open_dialog_takes_precedence_over_view(session, root, run):
    session.show_finished_run(run)
    click_button(root, "Open…")
    session.error = "Use `model=liquid`."
    assert find_alert(root).text == "Use “Model: liquid”."


def test_calibration_form_has_its_own_flags(session, root):
    click_button(root, "Open…")
    find_widget(root, css_classes=["model"]).value = "calibrate: viscosity"
    session.error = "Check `columns` and `molar_mass`."
    assert find_alert(root).text == "Check --column and “Molar mass”."


def test_typed_option_is_named_by_its_flag(session, root, top):
    click_button(root, "Open…")
    upload_file(root, top)
    type_text(root, "such as --element", "--temperature -5")
    click_button(root, "Open")
    tick_until(session, lambda: session.error)
    assert find_alert(root).text.startswith("--temperature must be a positive number")


def test_dismissing_alert_clears_error(session, root):
    session.error = "An error."
    find_alert(root).text = ""
    assert session.error == ""


def test_description_names_parameter_as_shown(session, root, run, monkeypatch):
    monkeypatch.setattr(type(run.estimator), "describe_input", lambda self: "`elements` overrides it.")
    session.show_finished_run(run)
    assert "--element overrides it." in [label.text for label in root.select(Label)]


@pytest.mark.parametrize("label", ["Save run", "Save page"])
def test_saving_without_fit_shows_error(root, label):
    click_button(root, label)
    assert find_alert(root).text == "There is no fit yet."


def test_saved_run_round_trip(session, root, run, tmp_path):
    session.show_finished_run(run)
    click_button(root, "Save run")
    tick_until(session, lambda: session.downloads.chunk)
    (tmp_path / "fit.grain").write_bytes(receive_download(session.downloads))
    assert_same_run(engine.load(tmp_path / "fit.grain"), run)


def test_switching_examples_frees_views_and_processes(session):
    initial_processes = set(psutil.Process().children())
    page = ExplorerPage(session)
    state_references = []
    figure_references = []
    for name in ("two-gaussians", "krypton", "ala2", "two-gaussians"):
        request = create_example_request(name)
        model_name = request.get_model_name()
        session.start_fit(request)
        tick_until(session, lambda expected=model_name: session.run and session.run.model_name == expected)
        panel_name = page.view.panel_names[2]
        figure_references += [weakref.ref(plot.figure) for plot in page.view.create_card(panel_name).plots]
        session.stop()
        state_references.append(weakref.ref(page.view.state))
    gc.collect()
    for references in (state_references, figure_references):
        assert [reference() is None for reference in references] == [True, True, True, False]
    session.close()
    assert set(psutil.Process().children()) <= initial_processes


@pytest.mark.parametrize("entry_module", ["explorer.app.browser_tab", "explorer.app.notebook"])
def test_all_components_are_defined_before_page_is_sent(entry_module):
    output = subprocess.check_output([sys.executable, "-c", LATE_COMPONENTS_SCRIPT, entry_module], text=True)
    assert output == "set()\n"
