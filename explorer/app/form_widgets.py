"""The widgets of an input form, and parsing their values."""

import panel as pn
from panel.viewable import Viewable

from engine.core.settings import drop_none_values
from explorer.app.input_forms import FormField, InputForm
from explorer.session.option_parsing import parse_option_text, parse_setting_value
from explorer.views import layout


class FormWidgets:
    def __init__(self, form: InputForm) -> None:
        self.form = form
        self._widgets = {field.setting.name: _create_widget(field) for row in form.rows for field in row}
        self._typed_options = pn.widgets.TextInput(
            placeholder=form.typed_placeholder, **layout.get_control_options(width=form.typed_width)
        )
        self._typed_names: set[str] = set()
        self.rows = [pn.Row(*map(self._label_widget, row), align="center") for row in form.rows]
        self.rows[-1].append(layout.create_labeled_widget("Options", self._typed_options))

    def set_visible(self, is_visible: bool) -> None:
        for row in self.rows:
            row.visible = is_visible

    def read_options(self) -> dict[str, object]:
        """The keywords that were given. A typed flag takes precedence over its field."""
        self._typed_names = set()
        field_options = {field.setting.name: self._read_field(field) for row in self.form.rows for field in row}
        typed_options = parse_option_text(self._typed_options.value_input, self.form.typed_declarations)
        self._typed_names = set(typed_options)
        return drop_none_values(field_options | typed_options)

    def replace_keywords(self, text: str) -> str:
        return self.form.replace_keywords(text, self._typed_names)

    def _label_widget(self, field: FormField) -> Viewable:
        widget = self._widgets[field.setting.name]
        return widget if field.setting.value_type is bool else layout.create_labeled_widget(field.label, widget)

    def _read_field(self, field: FormField) -> object:
        widget = self._widgets[field.setting.name]
        if not isinstance(widget, pn.widgets.TextInput):
            return widget.value or None
        # `value` changes only when the field loses focus.
        text = widget.value_input.strip()
        return parse_setting_value(field.setting, [text], subject=f"`{field.setting.name}`") if text else None


def _create_widget(field: FormField) -> pn.widgets.Widget:
    setting = field.setting
    css_classes = [setting.flag.removeprefix("--")]
    if setting.value_type is bool:
        options = layout.get_control_options(css_classes=css_classes, height=None, margin=(4, layout.GAP_PX, 0, 10))
        return pn.widgets.Checkbox(label=field.label, **options)
    options = layout.get_control_options(width=field.width, css_classes=css_classes)
    if setting.choices:
        choices = {field.placeholder: None, **{choice: choice for choice in setting.choices}}
        return pn.widgets.Select(options=choices, **options)
    return pn.widgets.TextInput(placeholder=field.placeholder, **options)
