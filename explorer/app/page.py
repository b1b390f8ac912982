"""What a browser tab and a notebook share: a header, the file dialog, and the view of the session's model."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import panel as pn
from panel.viewable import Viewable

from explorer.app.downloads import create_downloader, download_run, download_static_page
from explorer.app.input_forms import get_input_form
from explorer.app.parameter_names import replace_with_command_flags, replace_with_labels

# A page can show only the components that were defined before it was sent, so those of later views are imported here.
from explorer.components import gestures, molecule_viewer, render_monitor  # noqa: F401
from explorer.components.label import Label
from explorer.session.dispatcher import Scope, Topic
from explorer.session.examples import EXAMPLES, create_example_request
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.registry import find_view_type
from explorer.views.widgets import create_button, create_menu

if TYPE_CHECKING:
    from explorer.app.file_dialog import FileDialog
    from explorer.views.base import View

TICK_INTERVAL_MS = 50
HEADER_HEIGHT_PX = 40
# The dialog overlays the plots, which keep their size, but not the controls, which show the progress.
DIALOG_STYLES = {"position": "absolute", "top": "76px", "width": "100%", "z-index": "100"}


class PageLayout:
    """One rendering of a page. A notebook has one in each cell that displays the explorer."""

    def __init__(self, session: Session, **sizing: object) -> None:
        self._session = session
        self._dialog_container = pn.Column(sizing_mode="stretch_width", margin=0, styles=DIALOG_STYLES)
        self.header = layout.create_toolbar(height=HEADER_HEIGHT_PX, **layout.get_style_options("app-header"))
        self.view_container = layout.create_column()
        self.root = pn.Column(
            self.header,
            self._dialog_container,
            self.view_container,
            **sizing,
            **layout.get_style_options("page-background"),
        )

    @property
    def is_dialog_open(self) -> bool:
        return bool(self._dialog_container.objects) and self.dialog.layout.visible

    @cached_property
    def dialog(self) -> FileDialog:
        """It is built on first use, because it imports the readers of all file formats."""
        from explorer.app.file_dialog import FileDialog

        dialog = FileDialog(self._session)
        self._dialog_container.append(dialog.layout)
        return dialog

    def toggle_dialog(self) -> None:
        self.dialog.layout.visible = not self.dialog.layout.visible


class ExplorerPage:
    """Keeps the view that suits the session's model, and builds layouts of it."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._view: View | None = None
        self._page_layouts: list[PageLayout] = []
        self._subscribe(self._replace_view, Session.model_name)

    @property
    def view(self) -> View:
        assert self._view is not None, "The session has no model yet."
        return self._view

    def create_layout(self, **sizing: object) -> PageLayout:
        page_layout = PageLayout(self.session, **sizing)
        self._page_layouts.append(page_layout)

        def show_view() -> None:
            page_layout.view_container.objects = [] if self._view is None else [self._create_view_layout()]

        self._subscribe(show_view, Session.model_name)
        page_layout.header.objects = self._create_header_items(page_layout)
        return page_layout

    def tick(self) -> None:
        """Call this every `TICK_INTERVAL_MS`. It sends nothing while the browser is rendering the previous panel."""
        with self.session.handle_action():
            if self._view is None:
                self.session.tick()
            elif self._view.loader.is_rendered:
                self._view.loader.load_next()
                self.session.tick()
            else:
                self._view.loader.prebuild_next()

    def open_example(self, name: str) -> None:
        self.session.start_fit(create_example_request(name))

    def _subscribe(self, callback: Callable[[], object], *topics: Topic, call_now: bool = True) -> None:
        self.session.subscribe(callback, *topics, requires=Requirement.NOTHING, scope=Scope.SESSION, call_now=call_now)

    def _replace_view(self) -> None:
        if self.session.model_name:
            self._view = find_view_type(self.session.model_name)(self.session)

    def _create_view_layout(self) -> Viewable:
        return self.view.create_layout()

    def _create_extra_header_items(self) -> list[Viewable]:
        return []

    def _create_header_items(self, page_layout: PageLayout) -> list[Viewable]:
        session = self.session
        example_actions = {example.title: partial(self.open_example, name) for name, example in EXAMPLES.items()}
        comparison_actions = {
            "Keep these bands": session.keep_for_comparison,
            "Drop the compared run": session.clear_comparison,
        }
        return [
            layout.create_html_pane('<div class="brand">Grain<span>scope</span></div>', margin=(0, 12)),
            self._create_input_description(),
            create_menu(session, "Examples", example_actions, width=100),
            create_button(session, "Open…", page_layout.toggle_dialog),
            create_menu(session, "Compare", comparison_actions, width=98),
            create_button(session, "Save run", partial(download_run, session)),
            create_button(session, "Save page", partial(download_static_page, session)),
            *self._create_extra_header_items(),
            *self._create_overlays(),
            pn.Spacer(width=4),
        ]

    def _create_input_description(self) -> Label:
        label = Label(
            sizing_mode="stretch_width", align="center", css_classes=["dark-background"], styles={"min-width": "0"}
        )

        def show_description() -> None:
            run = self.session.untrained_run
            label.text = "" if run is None else self._replace_keywords(run.estimator.describe_input())

        self._subscribe(show_description, Session.untrained_run)
        return label

    def _create_overlays(self) -> list[Viewable]:
        """The error alert and the downloader. They take no space, and every display needs them."""
        session = self.session
        alert = Label(is_dismissible=True, css_classes=["error"], width=0, margin=0)

        def show_error() -> None:
            alert.text = self._replace_keywords(session.uploads.strip_directory(session.error))

        def clear_dismissed_error(event: object) -> None:
            if not alert.text:
                session.error = ""

        self._subscribe(show_error, Session.error)
        alert.param.watch(clear_dismissed_error, "text")
        return [alert, create_downloader(session)]

    def _replace_keywords(self, text: str) -> str:
        """Name each parameter by the first that has it of: an open dialog, the view, the dialog, and the command."""
        for page_layout in self._page_layouts:
            if page_layout.is_dialog_open:
                text = page_layout.dialog.replace_keywords(text)
        if self._view is not None:
            text = replace_with_labels(text, self._view.setting_widgets.labels)
        text = get_input_form(self.session.model_name).replace_keywords(text)
        return replace_with_command_flags(text, self.session.model_name)
