"""The building blocks of every view's layout. Text is inserted as HTML, so escape any that comes from the user."""

import panel as pn
from panel.viewable import Viewable

from explorer.compat.panel import IsolatedLayout
from explorer.components.resources import STYLESHEET
from explorer.components.theme import LegendEntry

GAP_PX = 3
CONTROL_HEIGHT_PX = 28


def get_style_options(*css_classes: str) -> dict[str, object]:
    """Keyword arguments that give a Panel object the stylesheet."""
    return {"stylesheets": [STYLESHEET], "css_classes": list(css_classes)}


def get_control_options(**overrides: object) -> dict[str, object]:
    """Keyword arguments for a widget in a toolbar."""
    return {"height": CONTROL_HEIGHT_PX, **_get_inline_options(), **overrides}


def create_html_pane(html: str, **overrides: object) -> pn.pane.HTML:
    return pn.pane.HTML(html, disable_math=True, **(_get_inline_options() | overrides))


def create_labeled_widget(label: str, widget: Viewable) -> pn.Row:
    label_pane = create_html_pane(f'<div class="label-text">{label}</div>', margin=(0, 1, 0, 8))
    return pn.Row(label_pane, widget, align="center", margin=0)


def create_row(*children: Viewable, flex_grow: float = 1) -> pn.Row:
    return pn.Row(*children, **_get_flex_options(flex_grow))


def create_column(*children: Viewable, flex_grow: float = 1) -> pn.Column:
    return pn.Column(*children, **_get_flex_options(flex_grow))


def create_toolbar(*children: Viewable, height: int = 36, **overrides: object) -> pn.Row:
    return pn.Row(*children, **{"height": height, "sizing_mode": "stretch_width", "margin": 0, **overrides})


def create_isolated_layout(content: Viewable) -> IsolatedLayout:
    return IsolatedLayout(content, **_get_flex_options(1))


def create_isolated_toolbar(content: Viewable, *, height: int) -> IsolatedLayout:
    return IsolatedLayout(content, height=height, sizing_mode="stretch_width", margin=0)


def create_legend(*entries: LegendEntry) -> pn.pane.HTML:
    items = "".join(f'<i style="{entry.swatch_css}"></i>{entry.label}' for entry in entries)
    return create_html_pane(f'<div class="legend">{items}</div>')


def _get_inline_options() -> dict[str, object]:
    return {"margin": (0, GAP_PX), "align": "center", **get_style_options()}


def _get_flex_options(flex_grow: float) -> dict[str, object]:
    styles = {"flex": f"{flex_grow} 1 0", "min-width": "0", "min-height": "0"}
    return {"sizing_mode": "stretch_both", "margin": 0, "styles": styles}
