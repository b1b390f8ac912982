"""The dialog in which users upload or name their own files."""

from collections.abc import Callable
from pathlib import Path

import panel as pn
from panel.viewable import Viewable

from engine.core.errors import InputError, require_file
from engine.core.settings import Options
from engine.data.roles import classify_files, is_run_file
from engine.models.calibration.settings import PROPERTY_NAMES
from engine.runs.model_registry import get_registrations
from explorer.app.form_widgets import FormWidgets
from explorer.app.input_forms import CALIBRATION_FORM, MODEL_LABEL, TRAJECTORY_FORM
from explorer.components.file_transfer import FileChunk, FileUploader
from explorer.components.label import Label
from explorer.session.dispatcher import Scope, Topic
from explorer.session.playback import PlaybackMode
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.widgets import add_input_handler, create_button
from explorer.workers.request import FitRequest

DROP_ZONE_CAPTION = "Drop a trajectory with its topology, a table, spins or a run file here, or click to choose"
SOURCE_HEIGHT_PX = 52
MODEL_TITLES = {"vae": "autoencoder", "ising": "Ising"}


class FileDialog:
    """It starts hidden. After a submission it stays open until those files are displayed, so an error can be fixed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._is_submission_pending = False
        self._is_batch_consumed = False
        """Whether the next upload starts a new batch of files."""
        self._options_by_model = _list_model_options()
        source_sizing = {"height": SOURCE_HEIGHT_PX, "sizing_mode": "stretch_width", "margin": layout.GAP_PX}
        self._uploader = FileUploader(self._store_chunk, caption=DROP_ZONE_CAPTION, **source_sizing)
        self._path_input = pn.widgets.TextAreaInput(
            placeholder="Or paths on this machine, one a line", **source_sizing, **layout.get_style_options()
        )
        self._source_row = layout.create_toolbar(height=62, margin=(4, 6, 0, 6))
        self._file_list = Label(sizing_mode="stretch_width", align="center", styles={"min-width": "0"})
        self._model_select = pn.widgets.Select(
            options=list(self._options_by_model), **layout.get_control_options(width=160, css_classes=["model"])
        )
        self._trajectory_form = FormWidgets(TRAJECTORY_FORM)
        self._calibration_form = FormWidgets(CALIBRATION_FORM)
        self._show_selected_form()
        self.layout = pn.Column(
            self._source_row,
            *self._create_option_rows(),
            visible=False,
            sizing_mode="stretch_width",
            margin=6,
            **layout.get_style_options("card", "file-dialog"),
        )
        add_input_handler(session, self._model_select, lambda title: self._show_selected_form())
        self._show_sources()
        self._subscribe(self._show_sources, Session.has_path_access)
        self._subscribe(self._complete_submission, Session.untrained_run, Session.comparison_predictions)
        self._subscribe(self._close_unless_pending, Session.fit_requested)

    def replace_keywords(self, text: str) -> str:
        """Rewrite the parameter references that the visible fields and typed options cover."""
        return self._selected_form.replace_keywords(text)

    @property
    def _model_options(self) -> Options:
        return self._options_by_model[self._model_select.value]

    @property
    def _selected_form(self) -> FormWidgets:
        return self._calibration_form if "property" in self._model_options else self._trajectory_form

    def _subscribe(self, callback: Callable[[], None], *topics: Topic) -> None:
        self._session.subscribe(callback, *topics, requires=Requirement.NOTHING, scope=Scope.SESSION, call_now=False)

    def _create_option_rows(self) -> list[Viewable]:
        session = self._session
        frame_row, weight_row = self._trajectory_form.rows
        model_field = layout.create_labeled_widget(MODEL_LABEL, self._model_select)
        buttons = [
            create_button(session, "Clear", self._clear_uploads),
            create_button(session, "Compare with this run", self._compare_run),
            create_button(session, "Add to this run", lambda: self._open_files({"add_to": session.get_result()})),
            create_button(session, "Open", lambda: self._open_files({}), color="primary", width=70),
        ]
        rows = [[model_field, frame_row, *self._calibration_form.rows], [weight_row], [self._file_list, *buttons]]
        return [layout.create_toolbar(*row, margin=(0, 6, 2, 2)) for row in rows]

    def _show_sources(self) -> None:
        path_inputs = [self._path_input] if self._session.has_path_access else []
        self._source_row.objects = [self._uploader, *path_inputs]

    def _show_selected_form(self) -> None:
        for form in (self._trajectory_form, self._calibration_form):
            form.set_visible(form is self._selected_form)

    def _complete_submission(self) -> None:
        if self._is_submission_pending:
            self._is_submission_pending = False
            self._is_batch_consumed = True
            self.layout.visible = False

    def _close_unless_pending(self) -> None:
        if not self._is_submission_pending:
            self.layout.visible = False

    def _store_chunk(self, chunk: FileChunk) -> bool:
        uploads = self._session.uploads
        is_stored = False
        with self._session.handle_action():
            if self._is_batch_consumed and chunk.offset == 0:
                self._clear_uploads()
            self._path_input.param.update(value="", value_input="")
            uploads.write_chunk(
                file_name=chunk.file_name, file_size=chunk.file_size, offset=chunk.offset, content=chunk.content
            )
            is_stored = True
        received_size = chunk.offset + len(chunk.content)
        if is_stored and received_size < chunk.file_size:
            self._uploader.caption = f"{chunk.file_name}: {received_size / chunk.file_size:.0%}"
        else:
            self._uploader.caption = DROP_ZONE_CAPTION
        self._file_list.text = ", ".join(uploads.list_labels())
        return is_stored

    def _clear_uploads(self) -> None:
        self._session.start_upload_batch()
        self._file_list.text = ""
        self._is_batch_consumed = False

    def _list_paths(self) -> list[Path]:
        """Typed paths take precedence over uploads."""
        lines = self._path_input.value_input.splitlines() if self._session.has_path_access else []
        typed_paths = [require_file(line.strip().strip("\"'")) for line in lines if line.strip()]
        paths = typed_paths or self._session.uploads.paths
        if not paths:
            raise InputError("Choose some files first.")
        return paths

    def _compare_run(self) -> None:
        path, *other_paths = self._list_paths()
        if other_paths or not is_run_file(path) or self._session.run is None:
            raise InputError("To compare, choose one run file.")
        self._session.compare_with_run(path)
        self._is_submission_pending = True
        self._is_batch_consumed = True

    def _open_files(self, base_options: Options) -> None:
        """`base_options` is empty, or has `add_to`."""
        paths = self._list_paths()
        is_single_file = len(paths) == 1 and not base_options
        self._is_submission_pending = True
        self._is_batch_consumed = False
        if any(map(is_run_file, paths)):
            if not is_single_file:
                raise InputError("A run file can only be opened by itself, or compared.")
            self._session.start_fit(FitRequest(saved_run=paths[0]), PlaybackMode.SKIPPING)
        elif self._selected_form is self._calibration_form:
            if not is_single_file:
                raise InputError("A calibration takes one table, by itself.")
            options = {**self._model_options, **self._calibration_form.read_options()}
            self._session.start_fit(FitRequest(data=paths[0], options=options))
        else:
            files = classify_files(paths)
            options = {**base_options, **files.options, **self._model_options, **self._trajectory_form.read_options()}
            # Without a table, the engine would open the column's name as a path.
            if options.get("log_weights") is not None and not options.get("columns"):
                raise InputError("Weights need a table among the files, such as a COLVAR file.")
            self._session.start_fit(FitRequest(data=files.data_paths, options=options))


def _list_model_options() -> dict[str, Options]:
    """The options that each entry of the model's drop-down list stands for, by its title."""
    return {
        "to suit the files": {},
        **{MODEL_TITLES.get(name, name): {"model": name} for name in get_registrations("fit")},
        "force field only": {"model": "force-field"},
        **{f"calibrate: {name}": {"model": "calibration", "property": name} for name in PROPERTY_NAMES},
    }
