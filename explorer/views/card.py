"""The content of one panel: a title, a line of help, and plots or other objects."""

from collections.abc import Callable
from html import escape

import panel as pn
from panel.viewable import Viewable

from engine.core.errors import InputError
from engine.data.writers.tables import format_csv
from explorer.components.gestures import GestureDispatcher
from explorer.components.theme import ColorScale
from explorer.plots.live import LivePlot
from explorer.plots.tables import PlotTable
from explorer.session.session import Session
from explorer.views import layout

HEADING_HEIGHT_PX = 43
NO_BAND_MESSAGE = "After the last step"


class Card:
    """`title` and `help_text` are plain text. The CSV download has `get_table()`, or else the first plot's data."""

    def __init__(
        self,
        title: str,
        help_text: str,
        *content: LivePlot | Viewable,
        color_scale: ColorScale | None = None,
        get_table: Callable[[], PlotTable] | None = None,
    ) -> None:
        self.title = title
        self.help_text = help_text
        self.content = content
        self.color_scale = color_scale
        self.plots = [part for part in content if isinstance(part, LivePlot)]
        self._get_table = get_table

    def get_table(self) -> PlotTable:
        return self.plots[0].get_table() if self._get_table is None else self._get_table()

    def format_heading_html(self, buttons_html: str = "") -> str:
        legend_html = ""
        if self.color_scale is not None:
            legend_html = f'<span class="color-scale">{self.color_scale.format_legend_html()}</span>'
        help_html = escape(self.help_text)
        return (
            f'<div class="heading"><b>{escape(self.title)}</b>{legend_html}{buttons_html}</div>'
            f'<div class="help" title="{help_html}">{help_html}</div>'
        )

    def create_layout(self, panel_name: str, session: Session, gestures: GestureDispatcher) -> Viewable:
        buttons_html = self._create_download_button(panel_name, session, gestures) if self.plots else ""
        for plot in self.plots:
            gestures.register_figure(plot.figure)
        heading = layout.create_html_pane(
            self.format_heading_html(buttons_html),
            height=HEADING_HEIGHT_PX,
            sizing_mode="stretch_width",
            align="start",
            margin=(6, 8, 0, 10),
            css_classes=["full-width"],
        )
        parts = [
            pn.pane.Bokeh(part.figure, sizing_mode="stretch_both", margin=0) if isinstance(part, LivePlot) else part
            for part in self.content
        ]
        return pn.Column(
            heading, *parts, sizing_mode="stretch_both", margin=layout.GAP_PX, **layout.get_style_options("card")
        )

    def _create_download_button(self, panel_name: str, session: Session, gestures: GestureDispatcher) -> str:
        """Return its HTML."""

        def download_table() -> None:
            session.downloads.enqueue_content(f"{panel_name}.csv", format_csv(self.get_table()).encode())

        script = gestures.create_click_script(download_table)
        tooltip = escape(f"Download the data of {panel_name}")
        return f'<button class="csv" title="{tooltip}" onclick="{script}">CSV</button>'


def tabulate_band(session: Session, observable: str) -> PlotTable:
    """The table of a card whose plot does not hold the band's own values."""
    band = session.compute_band(observable)
    if band is None:
        raise InputError("Bands are computed for the last step only. Skip to the end, and wait for them.")
    return band.to_columns()
