"""The panel of the model comparison, with the legend of the groups."""

from collections.abc import Iterable
from html import escape

from engine.models.calibration.model import CalibrationModel
from explorer.components.gestures import GestureDispatcher
from explorer.session.session import Session
from explorer.views import layout
from explorer.views.calibration.state import ParameterSelection
from explorer.views.card import Card

HEADINGS = ("model", "ln evidence", "probability")


def create_evidence_card(selection: ParameterSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    pane = layout.create_html_pane(
        "", sizing_mode="stretch_both", align="start", margin=(0, 10), css_classes=["full-width", "scrollable"]
    )

    def redraw() -> None:
        pane.object = _format_table(selection.model, is_complete=session.is_at_end) + _format_group_legend(selection)

    session.subscribe(redraw, Session.run)
    return Card("Evidence", "The marginal likelihood of each model, with its Monte Carlo error.", pane)


def _format_table(model: CalibrationModel, *, is_complete: bool) -> str:
    """The probabilities are normalized over the sampled models, so they are omitted unless `is_complete`."""
    probabilities = model.probabilities
    rows = [_format_row("th", HEADINGS)]
    for name in model.problem.candidates:
        posterior = model.posteriors.get(name)
        evidence_text = "…"
        probability_text = ""
        if posterior is not None:
            evidence_text = f"{posterior.log_evidence:.1f} ± {posterior.log_evidence_error:.1f}"
            if is_complete:
                probability_text = f"{probabilities[name]:.2g}" if name in probabilities else "other data"
        rows.append(_format_row("td", (name, evidence_text, probability_text)))
    return f'<table class="value-table">{"".join(rows)}</table>'


def _format_row(cell_tag: str, texts: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{cell_tag}>{escape(text)}" for text in texts)


def _format_group_legend(selection: ParameterSelection) -> str:
    labels = selection.active_group_labels
    entries = " ".join(
        f'<span><b style="color: {color}">●</b> {escape(label)}</span>'
        for label, color in zip(labels, selection.get_group_colors(labels), strict=True)
    )
    return f'<div class="group-legend">{entries}</div>'
