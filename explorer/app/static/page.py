"""The HTML export: the panels of a run's view, with Bokeh and NGL, in one file."""

import base64
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

import jinja2
import panel as pn
from bokeh.embed import components
from bokeh.resources import Resources

from engine.core.atomic import check_output_path, write_text
from engine.exporters.request import ExportRequest
from engine.runs.html_summary import format_html_summary
from engine.runs.run import Run
from explorer.app.parameter_names import replace_with_command_flags
from explorer.app.static.structure_grid import decode_structure_grid
from explorer.compat.resources import read_bokeh_script
from explorer.components.molecule_viewer import VIEWER_SCRIPT, MoleculeViewer
from explorer.components.resources import CAPTION_STYLESHEET, STYLESHEET
from explorer.session.selection import Selection
from explorer.session.session import Session
from explorer.views.base import View
from explorer.views.card import Card
from explorer.views.registry import find_view_type

VIEWER_PLACEHOLDER_HTML = '<div id="viewer"></div>'
MOLECULE_CARD_WIDTH_PX = 270
DEFAULT_CARD_WIDTH_PX = 410


class _Section(NamedTuple):
    """The HTML of one card."""

    heading: str
    parts: list[str]


def export_html(run: Run, request: ExportRequest) -> None:
    path = check_output_path(request.path)
    write_text(path, render_html(run))


def render_html(run: Run) -> str:
    session = Session()
    try:
        session.show_finished_run(run)
        return _render_view(find_view_type(run.model_name)(session), run)
    finally:
        session.close()


def _render_view(view: View, run: Run) -> str:
    cards = [view.create_card(name) for name in view.panel_names if name not in view.live_only_panel_names]
    figures = [plot.figure for card in cards for plot in card.plots]
    plot_script, figure_elements = components(figures) if figures else ("", ())
    elements_by_figure = dict(zip(figures, figure_elements, strict=True))
    viewer = next((part for card in cards for part in card.content if isinstance(part, MoleculeViewer)), None)
    is_molecule = isinstance(view.state, Selection)
    return jinja2.Template(_read_file("page.html"), autoescape=True).render(
        description=replace_with_command_flags(run.estimator.describe_input(), run.model_name),
        stylesheet=STYLESHEET.replace(":host {", ":root {") + CAPTION_STYLESHEET,
        card_width=MOLECULE_CARD_WIDTH_PX if is_molecule else DEFAULT_CARD_WIDTH_PX,
        bokeh_scripts=Resources("inline", components=["bokeh"]).js_raw,
        sections=[_create_section(card, elements_by_figure) for card in cards],
        legend=view.create_legend().object,
        level=f"{view.session.level:.0%}",
        remark="Clicks snap to a grid of saved structures." if is_molecule else "Clicks need the live page.",
        summary=replace_with_command_flags(format_html_summary(run.info()), run.model_name),
        plot_script=plot_script,
        saved_state=None if viewer is None else _serialize_state(view, viewer),
        viewer_script=VIEWER_SCRIPT + read_bokeh_script("bokeh_documents") + _read_file("page.js"),
    )


def _read_file(name: str) -> str:
    return (files("explorer.app.static") / name).read_text(encoding="utf-8")


def _create_section(card: Card, elements_by_figure: Mapping[object, str]) -> _Section:
    """A card's widgets need Python, so it keeps only its plots, or else its first object."""
    first_part = card.content[0]
    if card.plots:
        parts = [elements_by_figure[plot.figure] for plot in card.plots]
    elif isinstance(first_part, MoleculeViewer):
        parts = [VIEWER_PLACEHOLDER_HTML]
    else:
        parts = [first_part.object] if isinstance(first_part, pn.pane.HTML) else []
    return _Section(card.format_heading_html(), parts)


def _serialize_state(view: View, viewer: MoleculeViewer) -> dict[str, object]:
    """The value of `savedState` in page.js."""
    positions = {name: base64.b64encode(content).decode() for name, content in viewer.frame["positions"].items()}
    return {
        "viewerModel": {
            "layers": viewer.layers,
            "frame": viewer.frame | {"positions": positions},
            "caption_html": viewer.caption_html,
            "background_color": viewer.background_color,
            "ngl_source": viewer.ngl_source,
        },
        "grid": decode_structure_grid(view.state) if isinstance(view.state, Selection) else None,
        "gestureEventName": view.gestures.event_name,
        "handlerNames": view.gestures.handler_names,
    }
