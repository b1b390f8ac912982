"""Clicks, drags and lassos on plots.

Not all of Bokeh's own events reach Python from Jupyter. So a `CustomJS` callback dispatches each gesture as a DOM
event, and a `GestureListener` forwards it as a component message.
"""

import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager
from enum import StrEnum

import param
from bokeh.models import CustomJS, Plot
from panel.custom import JSComponent
from panel.io import hold
from panel.models.esm import DataEvent

from explorer.compat.resources import read_bokeh_script
from explorer.components.resources import read_scripts

PICK_SCRIPT = read_scripts("pick")
DRAG_MODE_SCRIPT = read_bokeh_script("bokeh_ranges") + read_scripts("drag_modes")


class DragMode(StrEnum):
    """The effect of a drag on a plot. The browser reads it from the figure's tags."""

    PICK = "pick"
    LASSO = "lasso"
    PAN = "pan"


class GestureListener(JSComponent):
    """An invisible component that forwards gestures. It also applies the patches to BokehJS."""

    event_name = param.String()
    acknowledged_count = param.Integer(0)

    _esm = read_bokeh_script("bokeh_patches") + read_scripts("gesture_listener")


class GestureDispatcher:
    """Calls the handlers of gestures on a group of plots, which all have the same drag mode.

    Each gesture is handled within `handler_context()`, and is ignored unless `is_enabled()`.
    """

    def __init__(
        self, *, handler_context: Callable[[], AbstractContextManager[object]], is_enabled: Callable[[], bool]
    ) -> None:
        self.event_name = f"grainscope-{uuid.uuid4().hex}"
        self._handler_context = handler_context
        self._is_enabled = is_enabled
        self._handlers: list[Callable[..., None]] = []
        self._lasso_handler_indices: dict[Plot, int] = {}
        self._figures: list[Plot] = []
        self._figures_with_drag_callback: set[Plot] = set()
        self._drag_mode = DragMode.PICK

    @property
    def handler_names(self) -> list[str]:
        """By `handlerIndex`. A static page, which has no Python, identifies gestures by these."""
        return [getattr(handler, "__name__", "") for handler in self._handlers]

    def add_pick_handler(self, figure: Plot, handler: Callable[[float, float], None]) -> None:
        """Call `handler(x, y)`, in data coordinates, for each click and throughout a drag in pick mode."""
        self._add_pick_callback(figure, handler, reports_drag=False)

    def add_drag_aware_pick_handler(self, figure: Plot, handler: Callable[[float, float, bool], None]) -> None:
        """Like `add_pick_handler`, but call `handler(x, y, is_drag)`."""
        self._add_pick_callback(figure, handler, reports_drag=True)

    def add_lasso_handler(self, figure: Plot, handler: Callable[[list[float], list[float]], None]) -> None:
        """Call `handler(xs, ys)` with the vertices of each lasso."""
        # The first lasso adds a layer to many plots, and Bokeh would recompute the document's models after each.
        self._lasso_handler_indices[figure] = self._register_handler(hold(freeze=True)(handler))

    def register_figure(self, figure: Plot) -> None:
        """Make `figure` follow the drag mode. Add its handlers first."""
        self._figures.append(figure)
        self._apply_drag_mode(figure)

    def set_drag_mode(self, drag_mode: DragMode) -> None:
        self._drag_mode = drag_mode
        with hold(freeze=True):
            for figure in self._figures:
                self._apply_drag_mode(figure)

    def create_click_script(self, handler: Callable[[], None]) -> str:
        """JavaScript that calls `handler`. It has no double quotes, so it can be the value of an HTML attribute."""
        detail = f"{{ handlerIndex: {self._register_handler(handler)}, args: [], isDrag: false }}"
        return f"window.dispatchEvent(new CustomEvent('{self.event_name}', {{ detail: {detail} }}))"

    def create_listener(self) -> GestureListener:
        """One listener must be on the page with the plots."""
        listener = GestureListener(event_name=self.event_name, width=0, height=0, margin=0)

        def handle_gesture(event: DataEvent) -> None:
            with self._handler_context():
                listener.acknowledged_count += 1
                if self._is_enabled():
                    self._handlers[event.data["handlerIndex"]](*event.data["args"])

        listener.on_msg(handle_gesture)
        return listener

    def _register_handler(self, handler: Callable[..., None]) -> int:
        self._handlers.append(handler)
        return len(self._handlers) - 1

    def _add_pick_callback(self, figure: Plot, handler: Callable[..., None], *, reports_drag: bool) -> None:
        arguments = {
            "figure": figure,
            "eventName": self.event_name,
            "handlerIndex": self._register_handler(handler),
            "reportsDrag": reports_drag,
        }
        callback = CustomJS(args=arguments, code=PICK_SCRIPT, module=False)
        for event_type in ("tap", "pan"):
            figure.js_on_event(event_type, callback)

    def _apply_drag_mode(self, figure: Plot) -> None:
        # The callback is added on first use, which keeps the initial document small.
        if self._drag_mode is not DragMode.PICK and figure not in self._figures_with_drag_callback:
            self._add_drag_callback(figure)
        figure.tags = [self._drag_mode.value]

    def _add_drag_callback(self, figure: Plot) -> None:
        arguments = {
            "figure": figure,
            "eventName": self.event_name,
            "lassoHandlerIndex": self._lasso_handler_indices.get(figure),
        }
        callback = CustomJS(args=arguments, code=DRAG_MODE_SCRIPT, module=False)
        callbacks = dict(figure.js_event_callbacks)
        for event_type in ("panstart", "pan", "panend"):
            callbacks[event_type] = [*callbacks.get(event_type, ()), callback]
        # One assignment sends one change.
        figure.js_event_callbacks = callbacks
        self._figures_with_drag_callback.add(figure)
