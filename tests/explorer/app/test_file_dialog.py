import pytest

from explorer.app.file_dialog import FileDialog
from explorer.app.input_forms import CALIBRATION_FORM, TRAJECTORY_FORM
from explorer.session.job_state import Idle
from explorer.workers.request import FitRequest
from tests.support.page_layouts import click_button, find_widget, type_text, upload_file
from tests.support.sessions import tick_until


@pytest.fixture
def dialog(session):
    dialog = FileDialog(session).layout
    dialog.visible = True
    return dialog


@pytest.fixture
def requests(session, monkeypatch):
    """The requests that the dialog makes, none of which is started."""
    requests = []
    monkeypatch.setattr(session, "start_fit", lambda request, *mode: requests.append(request))
    return requests


@pytest.fixture
def table_path(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("w\n0\n")
    return path


def test_empty_fields_give_no_options(session, dialog, requests, top):
    upload_file(dialog, top)
    click_button(dialog, "Open")
    assert [(request.data, request.options) for request in requests] == [(session.uploads.paths, {})]


def test_fields_and_typed_flags_become_keywords(dialog, requests, top):
    upload_file(dialog, top)
    find_widget(dialog, css_classes=["model"]).value = "autoencoder"
    find_widget(dialog, css_classes=["no-pbc"]).value = True
    type_text(dialog, "the solute", " name CA ")
    type_text(dialog, "start", "1,5")
    type_text(dialog, "end", "9")
    type_text(dialog, "such as --element", "--element CL1=Cl --end 7")
    click_button(dialog, "Open")
    expected = {"model": "vae", "no_pbc": True, "select": "name CA", "begin": 1.5, "end": 7, "elements": {"CL1": "Cl"}}
    assert [request.options for request in requests] == [expected]


def test_calibration_fields_become_keywords(dialog, requests, table_path):
    upload_file(dialog, table_path)
    find_widget(dialog, css_classes=["model"]).value = "calibrate: diffusion"
    type_text(dialog, "g/mol", "39,9")
    type_text(dialog, "such as --group", "--group lab")
    click_button(dialog, "Open")
    expected = {"model": "calibration", "property": "diffusion", "molar_mass": 39.9, "group": ["lab"]}
    assert [request.options for request in requests] == [expected]


def test_invalid_number_names_its_parameter(session, dialog, top):
    upload_file(dialog, top)
    type_text(dialog, "start", "soon")
    click_button(dialog, "Open")
    assert session.error == "`begin` must be a number, not 'soon'."


def test_typed_options_are_reviewed():
    """A client without the token can set these. Before adding one, check that it cannot name a file or a device."""
    assert set(TRAJECTORY_FORM.typed_declarations) == {
        *("select", "begin", "end", "no_pbc", "elements", "length_unit", "temperature", "vacuum"),
        *("log_weights", "bias_temperature", "bias_unit", "match_by_order", "decimal", "sheet"),
    }
    assert set(CALIBRATION_FORM.typed_declarations) == {"group", "columns", "units", "decimal", "sheet", "pressure"}


@pytest.mark.parametrize("flag", ["--top", "--columns", "--mix", "--force-field", "--device", "--add-to"])
def test_typed_path_option_is_rejected(session, dialog, top, flag):
    upload_file(dialog, top)
    type_text(dialog, "such as --element", f"{flag} {top}")
    click_button(dialog, "Open")
    assert session.error.startswith(f"Unknown option '{flag}'")
    assert isinstance(session.job, Idle)


@pytest.mark.parametrize(("placeholder", "prefix"), [("no weights", ""), ("such as --element", "--log-weights ")])
def test_weights_without_table_are_rejected(session, dialog, top, table_path, placeholder, prefix):
    upload_file(dialog, top)
    type_text(dialog, placeholder, f"{prefix}{table_path}")
    click_button(dialog, "Open")
    assert session.error.startswith("Weights need a table")
    assert isinstance(session.job, Idle)


def test_weights_with_table_name_only_its_columns(session, dialog, top, table_path):
    upload_file(dialog, top)
    upload_file(dialog, table_path)
    type_text(dialog, "no weights", str(table_path))
    click_button(dialog, "Open")
    tick_until(session, lambda: session.error)
    assert "no single column" in session.error


def test_paths_are_ignored_without_access(session, dialog, requests, top):
    session.has_path_access = True
    type_text(dialog, "Or paths", str(top))
    session.has_path_access = False
    click_button(dialog, "Open")
    assert session.error == "Choose some files first."
    assert requests == []


def test_quoted_path_is_opened_with_access(session, dialog, requests, run_path):
    session.has_path_access = True
    type_text(dialog, "Or paths", f'"{run_path}"\n')
    click_button(dialog, "Open")
    assert [request.saved_run for request in requests] == [run_path]


def test_run_file_among_others_is_rejected(session, dialog, run_path, top):
    upload_file(dialog, run_path)
    upload_file(dialog, top)
    click_button(dialog, "Open")
    assert session.error == "A run file can only be opened by itself, or compared."


def test_dialog_closes_once_its_files_are_displayed(session, dialog, run_path):
    upload_file(dialog, run_path)
    click_button(dialog, "Open")
    assert dialog.visible
    tick_until(session, lambda: session.run)
    assert not dialog.visible


def test_dialog_closes_on_another_request(session, dialog, run):
    session.start_fit(FitRequest(saved_run=run))
    assert not dialog.visible


def test_upload_after_success_starts_new_batch(session, dialog, requests, run, top, table_path):
    upload_file(dialog, top)
    click_button(dialog, "Open")
    session.show_finished_run(run)
    upload_file(dialog, table_path)
    assert session.uploads.list_labels() == ["table.csv"]


def test_upload_after_error_extends_batch(session, dialog, top, table_path):
    upload_file(dialog, top)
    type_text(dialog, "no weights", "w")
    click_button(dialog, "Open")
    upload_file(dialog, table_path)
    assert session.uploads.list_labels() == ["top.pdb", "table.csv"]
