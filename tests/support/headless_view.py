"""A view without a browser, on a session whose jobs run in the test's own process."""

import os
from contextlib import closing, contextmanager

import numpy as np
import panel as pn

from engine.core.errors import InputError
from engine.core.types import ignore_progress
from engine.runs import model_registry
from explorer.components.label import Label
from explorer.session.playback import PlaybackMode
from explorer.session.session import Session
from explorer.views.registry import find_view_type
from explorer.workers.messages import JobCompleted, JobFailed
from tests.support.sessions import receive_download, tick_until


class InProcessWorker:
    """It sees what the test has registered. Each poll advances the job by one message."""

    def __init__(self):
        self.process_id = os.getpid()
        self._messages = None

    def submit_job(self, job, *args, **kwargs):
        self._messages = job(ignore_progress, *args, **kwargs)

    def cancel_job(self):
        self._messages = None

    def close(self):
        self.cancel_job()

    def poll_messages(self):
        if self._messages is None:
            return
        try:
            message = next(self._messages, JobCompleted())
        except InputError as error:
            message = JobFailed(str(error))
        if isinstance(message, JobCompleted | JobFailed):
            self._messages = None
        yield message


class HeadlessView:
    """The whole layout, built before the data arrive as on the page."""

    def __init__(self, session):
        self.session = session
        self.view = find_view_type(session.model_name)(session)
        self.state = self.view.state
        self.layout = self.view.create_layout()
        self.view.loader.load_all()

    def wait_until(self, condition):
        tick_until(self.session, lambda: self.session.error or condition())
        assert not self.session.error
        self.view.loader.load_all()

    def wait_for_bands(self):
        self.wait_until(lambda: self.session.is_at_end and self.session.predictions and not self.session.activity)

    def find_widget(self, css_class):
        (widget,) = [each for each in self.layout.select(pn.widgets.Widget) if css_class in each.css_classes]
        return widget

    def select_option(self, css_class, text):
        widget = self.find_widget(css_class)
        widget.value = widget.options[text]

    def get_selected_option(self, css_class):
        widget = self.find_widget(css_class)
        return next(text for text, value in widget.options.items() if value == widget.value)

    def find_button(self, label):
        buttons = [*self.layout.select(pn.widgets.Button), *self.layout.select(pn.widgets.Toggle)]
        return next(each for each in buttons if each.label == label)

    def click_button(self, label):
        self.find_button(label).param.trigger("value")

    def list_label_texts(self):
        return [label.text for label in self.layout.select(Label)]

    def find_figure(self, name):
        return next(pane.object for pane in self.layout.select(pn.pane.Bokeh) if pane.object.name == name)

    def get_column(self, source_name, column_name):
        """A column of a plot's layer, such as ("phi.band", "y")."""
        figure_name, _ = source_name.rsplit(".", 1)
        return np.asarray(self.find_figure(figure_name).select_one({"name": source_name}).data[column_name])

    def get_message(self, figure_name):
        return next(each.text for each in self.find_figure(figure_name).center if hasattr(each, "text"))

    def receive_file(self, output_directory):
        self.wait_until(lambda: self.session.downloads.chunk)
        path = output_directory / self.session.downloads.chunk.file_name
        path.write_bytes(receive_download(self.session.downloads))
        return path


@contextmanager
def open_headless_view(request):
    """Yield the view while the fit is starting."""
    with closing(Session(create_worker=InProcessWorker)) as session:
        session.start_fit(request, PlaybackMode.SKIPPING)
        yield HeadlessView(session)


def register_temporary_model(monkeypatch, name, estimator_type, settings_type):
    monkeypatch.setattr(model_registry, "_registrations", dict(model_registry.get_registrations()))
    model_registry.register_model(name, estimator_type, settings_type)
