"""The page in a browser tab, where it also has a start page, lessons, links and arrow keys."""

import gc
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Protocol, runtime_checkable

import panel as pn
from panel.io import hold
from panel.viewable import Viewable

import engine
from engine.core.paths import get_topology_sidecar_path
from explorer.app import access
from explorer.app.page import TICK_INTERVAL_MS, ExplorerPage
from explorer.app.start_page import OWN_DATA_CARD, create_gallery
from explorer.compat.bokeh import call_periodically_while_connected, disable_nagle_algorithm
from explorer.compat.panel import use_local_stylesheets
from explorer.components.browser_window import BrowserWindow
from explorer.components.gallery import Gallery
from explorer.components.molecule_viewer import create_preload_viewer
from explorer.lessons.card import create_lesson_card
from explorer.lessons.catalog import load_lessons
from explorer.session.examples import EXAMPLES, create_example_request
from explorer.session.links import INTERCHANGEABLE_MODELS, Link
from explorer.session.playback import PlaybackMode
from explorer.session.session import Session
from explorer.views.registry import find_view_type
from explorer.views.widgets import create_button

MIN_WIDTH_PX = 1200
MIN_HEIGHT_PX = 620


@runtime_checkable
class _MovableSelection(Protocol):
    def move_point(self, step_x: float, step_y: float) -> None: ...


class TabPage(ExplorerPage):
    def __init__(self, session: Session, query: Mapping[str, str]) -> None:
        super().__init__(session)
        self._lesson_name = ""
        self._lesson_step_index = 0
        self._linked_point: tuple[float, ...] = ()
        """It is selected once the first step of the fit is displayed."""
        self._gallery: Gallery | None = None
        self._preload_steps: Iterator[None] = iter(())
        self._preload_container = pn.Column(margin=0)
        self._window = BrowserWindow(handle_token=self._redeem_token, handle_arrow_key=self._move_point)
        self._redeem_token(query.get("token"))
        with session.handle_action():
            step_counts = {name: len(lesson.steps) for name, lesson in load_lessons().items()}
            self._open_link(Link.parse_query(query, step_counts))
        self.layout = self.create_layout(sizing_mode="stretch_both", min_height=MIN_HEIGHT_PX, min_width=MIN_WIDTH_PX)
        self._set_start_page_visible(not session.model_name)
        self._subscribe(self._handle_tick, Session.ticked, call_now=False)
        self._subscribe(lambda: self._set_start_page_visible(False), Session.fit_requested, call_now=False)
        self._subscribe(self._leave_lesson_unless_example, Session.untrained_run, call_now=False)

    def open_example(self, name: str) -> None:
        self._leave_lesson()
        super().open_example(name)

    def start_preloading(self) -> None:
        """Call this once the browser has loaded the page. Each tick without a run then performs one step."""
        self._preload_steps = self._iterate_preload_steps()

    def _create_view_layout(self) -> Viewable:
        if not self._lesson_name:
            return super()._create_view_layout()
        lesson = load_lessons()[self._lesson_name]
        card = create_lesson_card(
            self.session,
            lesson,
            self._lesson_step_index,
            open_step=lambda step_index: self._open_lesson(self._lesson_name, step_index),
            leave_lesson=self._leave_lesson,
        )
        return self.view.create_focused_layout(lesson.steps[self._lesson_step_index].panels, card)

    def _create_extra_header_items(self) -> list[Viewable]:
        def toggle_start_page() -> None:
            self._set_start_page_visible(self.layout.view_container.visible or not self.session.model_name)

        return [create_button(self.session, "Home", toggle_start_page), self._window, self._preload_container]

    def _open_link(self, link: Link) -> None:
        if link.lesson_name:
            self._open_lesson(link.lesson_name, link.step_index)
        elif link.example_name:
            self.session.level = link.level
            self._linked_point = link.point
            mode = PlaybackMode.SKIPPING if link.point else PlaybackMode.PLAYING
            self.session.start_fit(create_example_request(link.example_name, link.options), mode)

    def _open_lesson(self, name: str, step_index: int = 0) -> None:
        lesson = load_lessons()[name]
        step = lesson.steps[step_index]
        had_view = self._view is not None
        self._lesson_name = name
        self._lesson_step_index = step_index
        self.session.start_fit(create_example_request(lesson.example, step.settings), step.playback_mode)
        if had_view:
            self.session.rebuild_view()

    def _leave_lesson(self) -> None:
        if self._lesson_name:
            self._lesson_name = ""
            self.session.rebuild_view()

    def _leave_lesson_unless_example(self) -> None:
        if not self.session.request.example_name:
            self._leave_lesson()

    def _set_start_page_visible(self, is_visible: bool) -> None:
        if is_visible and self._gallery is None:
            self._gallery = create_gallery(open_example=self._handle_card_click, open_lesson=self._handle_lesson_click)
            self.layout.root.append(self._gallery)
        if self._gallery is not None:
            self._gallery.visible = is_visible
            self.layout.view_container.visible = not is_visible

    def _handle_card_click(self, name: str) -> None:
        with self.session.handle_action():
            if name == OWN_DATA_CARD.name:
                self._leave_lesson()
                self.layout.dialog.layout.visible = True
            else:
                self.open_example(name)

    def _handle_lesson_click(self, name: str) -> None:
        with self.session.handle_action():
            self._open_lesson(name)

    def _redeem_token(self, candidate: object) -> None:
        with self.session.handle_action():
            if access.redeem_token(candidate):
                self._window.token = access.get_token()
                self.session.has_path_access = True

    def _move_point(self, step_x: int, step_y: int) -> None:
        with self.session.handle_action():
            if self.session.run is not None and isinstance(self.view.state, _MovableSelection):
                self.view.state.move_point(step_x, step_y)

    def _handle_tick(self) -> None:
        session = self.session
        if session.run is None:
            next(self._preload_steps, None)
            return
        state = self.view.state
        if point := self._linked_point:
            self._linked_point = ()
            state.restore_point(point)
        link = Link(
            example_name=session.request.example_name,
            options=session.request.options,
            level=session.level,
            point=state.link_point,
            lesson_name=self._lesson_name,
            step_index=self._lesson_step_index,
        )
        self._window.param.update(
            query=link.format_query(),
            accepts_arrow_keys=isinstance(state, _MovableSelection) and self.layout.view_container.visible,
        )

    def _iterate_preload_steps(self) -> Iterator[None]:
        """Load NGL and import the views while the user is choosing, so that the first example need not."""
        if not self.session.model_name:
            import mdtraj as md

            structure = md.load(get_topology_sidecar_path(engine.example()))
            self._preload_container.objects = [create_preload_viewer(structure)]
            self.session.is_ngl_loaded = True
        example_models = (str(example.options["model"]) for example in EXAMPLES.values())
        for model_name in dict.fromkeys([*INTERCHANGEABLE_MODELS, *example_models]):
            yield
            find_view_type(model_name)
        _freeze_imports_once()


@cache
def _freeze_imports_once() -> None:
    """Exempt the imported objects from garbage collection. Each scan of them would block all tabs for 0.2 s."""
    gc.freeze()


def create_tab_layout(session: Session) -> Viewable:
    """Build the page of the current Bokeh document. `session` is closed when that is destroyed."""
    document = pn.state.curdoc
    use_local_stylesheets(document)
    query = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    page = TabPage(session, query)
    # The messages that have arrived are included in the initial document, which saves the browser a second paint.
    session.tick()
    session.batch_context = hold

    def start_ticking() -> None:
        page.start_preloading()
        disable_nagle_algorithm(document)
        call_periodically_while_connected(document, page.tick, TICK_INTERVAL_MS)

    pn.state.onload(start_ticking)
    pn.state.on_session_destroyed(lambda context: session.close())
    return page.layout.root
