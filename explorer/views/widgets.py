"""Widgets whose handlers run within `Session.handle_action`."""

from collections.abc import Callable, Mapping
from html import escape
from typing import NamedTuple
from weakref import WeakSet

import panel as pn
import param
from panel.viewable import Viewable

from explorer.session.dispatcher import Published
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.session.view_state import ViewState
from explorer.views import layout

_muted_widgets: WeakSet[pn.widgets.Widget] = WeakSet()


class LabeledSelect(NamedTuple):
    row: pn.Row
    """The label and the widget."""
    widget: pn.widgets.Select


def update_widget(widget: pn.widgets.Widget, **values: object) -> None:
    """Set parameters of `widget` without calling its input handlers."""
    _muted_widgets.add(widget)
    try:
        widget.param.update(**values)
    finally:
        _muted_widgets.discard(widget)


def add_input_handler[Value](session: Session, widget: pn.widgets.Widget, handler: Callable[[Value], object]) -> None:
    """Call `handler` with each value that the user enters."""

    def handle_change(event: param.parameterized.Event) -> None:
        if widget not in _muted_widgets:
            with session.handle_action():
                handler(event.new)

    widget.param.watch(handle_change, "value")


def create_button(session: Session, label: str, handler: Callable[[], object], **options: object) -> pn.widgets.Button:
    def handle_change(is_pressed: bool) -> None:
        if is_pressed:
            handler()

    button = pn.widgets.Button(label=label, **layout.get_control_options(**options))
    add_input_handler(session, button, handle_change)
    return button


def create_toggle(state: ViewState, label: str, attribute: Published[bool], **options: object) -> pn.widgets.Toggle:
    """A toggle that is bound to an attribute of `state`, such as `Selection.is_showing_noise`."""
    toggle = pn.widgets.Toggle(label=label, **layout.get_control_options(**options))
    bind_widget(state, toggle, attribute)
    return toggle


def bind_widget[Value](state: ViewState, widget: pn.widgets.Widget, attribute: Published[Value]) -> None:
    """Keep the value of `widget` and an attribute of `state` equal."""

    def set_attribute(value: Value) -> None:
        attribute.set_value(state, value)

    def show_attribute() -> None:
        update_widget(widget, value=attribute.get_value(state))

    add_input_handler(state.session, widget, set_attribute)
    state.session.subscribe(show_attribute, attribute, requires=Requirement.NOTHING)


def create_select[Value](
    session: Session,
    label: str,
    handler: Callable[[Value], object],
    *,
    width: int,
    options: Mapping[str, Value] | None = None,
    tooltip: str = "",
    css_class: str = "",
) -> LabeledSelect:
    """`options` maps texts to values. `css_class` defaults to `label` in lowercase, with hyphens."""
    css_class = css_class or label.lower().replace(" ", "-")
    widget = pn.widgets.Select(
        options=dict(options or {}), **layout.get_control_options(width=width, css_classes=[css_class])
    )
    add_input_handler(session, widget, handler)
    return LabeledSelect(add_label(widget, label, tooltip), widget)


def create_menu(session: Session, label: str, actions: Mapping[str, Callable[[], object]], *, width: int) -> Viewable:
    """A drop-down list that calls the action of the selected entry, and then shows `label` again."""
    widget = pn.widgets.Select(
        options=[label, *actions], **layout.get_control_options(width=width, css_classes=[label.lower()])
    )

    def run_action(entry: str) -> None:
        update_widget(widget, value=label)
        if entry in actions:
            actions[entry]()

    add_input_handler(session, widget, run_action)
    return widget


def add_label(widget: Viewable, label: str, tooltip: str = "") -> pn.Row:
    """Return a row of the label and the widget. `label` and `tooltip` are plain text."""
    return layout.create_labeled_widget(f'<span title="{escape(tooltip)}">{escape(label)}</span>', widget)
