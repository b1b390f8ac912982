"""The widgets of a model's settings, derived from their declarations. A change starts a new fit."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import panel as pn
from panel.viewable import Viewable

from engine.core.errors import rename_parameters
from engine.core.settings import Setting
from engine.runs.model_registry import get_registration
from explorer.session.option_parsing import parse_number
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.widgets import add_input_handler, add_label, create_select, update_widget

AUTOMATIC_CHOICE = "auto"
LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)
LEVEL_LABEL = "Band"
NUMBER_WIDTH_PX = 86
SELECT_PADDING_PX = 46
CHARACTER_WIDTH_PX = 5.6


class SettingWidgetFactory:
    """Each widget shows the value of the displayed fit, and returns to it if a refit fails.

    Its CSS class is the name of its setting, with hyphens.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._registration = get_registration(session.model_name)
        self.declarations = self._registration.get_declarations()
        self.labels: dict[str, str] = {}
        """The label of each keyword that has a widget, for error messages."""

    def create_select(
        self, name: str, presets: Sequence[float] = (), *, get_resolved_value: Callable[[], object] | None = None
    ) -> Viewable:
        """Offer the declared choices, on and off for a Boolean, or else `presets`.

        `get_resolved_value` returns what the estimator has made of an automatic value, which is then not offered.
        """
        setting = self.declarations[name]
        values = _list_values(setting, presets)
        if get_resolved_value is not None:
            values = [value for value in values if value != AUTOMATIC_CHOICE]
        options = {_format_value(setting, value): value for value in values}
        return self.create_dynamic_select(
            name, lambda: options, get_value=get_resolved_value, width=_estimate_select_width(options)
        )

    def create_choice_selects(self) -> list[Viewable]:
        """One for each setting that declares choices or is a Boolean."""
        settings = self._registration.settings_type.get_declarations().values()
        return [self.create_select(each.name) for each in settings if each.choices or each.value_type is bool]

    def create_dynamic_select(
        self,
        name: str,
        list_options: Callable[[], Mapping[str, object]],
        *,
        width: int,
        get_value: Callable[[], object] | None = None,
    ) -> Viewable:
        """For options that depend on the data. `list_options` maps texts to values, and the current value is added."""
        setting = self.declarations[name]
        self.labels[name] = setting.label
        select = create_select(
            self._session,
            setting.label,
            lambda value: self._session.refit({name: value}),
            width=width,
            tooltip=self._format_tooltip(setting),
            css_class=_get_css_class(setting),
        )

        def show_value() -> None:
            value = self._get_value(name) if get_value is None else get_value()
            options = dict(list_options())
            if value not in options.values():
                options[_format_value(setting, value)] = value
            # A number that is None does not apply, such as the barrier of a user's own energy function.
            select.row.visible = value is not None or setting.value_type not in (int, float)
            update_widget(select.widget, options=options, value=value)

        self.subscribe_to_settings(show_value)
        return select.row

    def create_frame_count_select(self, presets: Sequence[int]) -> Viewable:
        """Offer those of `presets` that the input has enough frames for, and all its frames if they are fewer."""

        def get_frame_count() -> int:
            return self._session.require_untrained_run().data.frame_count

        def list_options() -> dict[str, int]:
            max_count = min(self._session.available_frame_count, max(presets))
            counts = {get_frame_count(), max_count, *(count for count in presets if count <= max_count)}
            return {f"{count:,}": count for count in sorted(counts)}

        return self.create_dynamic_select("frames", list_options, get_value=get_frame_count, width=NUMBER_WIDTH_PX)

    def create_number_field(self, name: str) -> Viewable:
        """A text field for an optional number. Blank text stands for None."""
        setting = self.declarations[name]
        self.labels[name] = setting.label
        field = pn.widgets.TextInput(
            placeholder=setting.default_text or "unknown",
            **layout.get_control_options(width=NUMBER_WIDTH_PX, css_classes=[_get_css_class(setting)]),
        )

        def refit_with_text(text: str) -> None:
            self._session.refit({name: parse_number(f"`{name}`", text)})

        def show_value() -> None:
            value = self._get_value(name)
            update_widget(field, value="" if value is None else f"{value:g}")

        add_input_handler(self._session, field, refit_with_text)
        self.subscribe_to_settings(show_value)
        label = f"{setting.label} ({setting.unit})" if setting.unit else setting.label
        return add_label(field, label, self._format_tooltip(setting))

    def create_level_select(self) -> Viewable:
        """The level of the credible bands, which needs no refit."""
        session = self._session
        self.labels["level"] = LEVEL_LABEL
        options = {f"{level:.0%}": level for level in LEVELS}

        def set_level(level: float) -> None:
            session.level = level

        def show_level() -> None:
            # A link can have any level.
            all_options = options if session.level in LEVELS else options | {f"{100 * session.level:g}%": session.level}
            update_widget(select.widget, options=all_options, value=session.level)

        select = create_select(session, LEVEL_LABEL, set_level, options=options, width=_estimate_select_width(options))
        session.subscribe(show_level, Session.level, requires=Requirement.NOTHING)
        return select.row

    def subscribe_to_settings(self, callback: Callable[[], None]) -> None:
        """Call `callback` when the displayed fit has new settings, and when a refit has failed."""
        self._session.subscribe(callback, Session.untrained_run, Session.error, requires=Requirement.DATA)

    def _get_value(self, name: str) -> object:
        return getattr(self._session.require_untrained_run().settings, name)

    def _format_tooltip(self, setting: Setting) -> str:
        labels = {name: each.label for name, each in self.declarations.items()}
        return rename_parameters(setting.description, lambda name, value: labels.get(name) if value is None else None)


def _list_values(setting: Setting, presets: Sequence[float]) -> Sequence[object]:
    if setting.value_type is bool:
        return (True, False)
    minimum, maximum = setting.bounds or (-math.inf, math.inf)
    return setting.choices or [value for value in presets if minimum <= value <= maximum]


def _format_value(setting: Setting, value: object) -> str:
    match value:
        case None:
            return setting.default_text or "none"
        case bool():
            return "on" if value else "off"
        case int() | float():
            number = f"{value:,}" if isinstance(value, int) else f"{value:g}"
            return f"{number} {setting.unit}".rstrip()
    return str(value)


def _estimate_select_width(texts: Iterable[str]) -> int:
    return round(SELECT_PADDING_PX + CHARACTER_WIDTH_PX * max(map(len, texts), default=0))


def _get_css_class(setting: Setting) -> str:
    return setting.name.replace("_", "-")
