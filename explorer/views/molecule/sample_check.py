"""The caption below the decoded molecule, which compares the model's samples with held-out frames."""

from collections.abc import Mapping
from html import escape

from engine.runs.sample_check_text import (
    HYDROGEN_BONDS,
    TOO_FEW_FRAMES_TEXT,
    CheckedProperty,
    format_mean_count,
    format_verdict,
    list_checked_properties,
)
from explorer.session.job_state import Finished
from explorer.session.session import Session

SHORT_LABELS = {HYDROGEN_BONDS: "H-bonds"}
EXPLANATION = (
    "A quarter of the frames is held out, and samples are drawn from the others. An error is 0 if a distribution "
    "equals that of the held-out frames, and 1 if they are disjoint. Samples pass if their error is hardly above that "
    "of the training frames."
)


def format_sample_check_html(session: Session) -> str:
    """Like the bands, the check belongs to the last step."""
    if not session.is_at_end:
        return _format_placeholder("after the last step")
    if session.sample_check is None:
        return _format_placeholder("unavailable" if isinstance(session.job, Finished) else "computing…")
    summary = session.sample_check.summary
    return _format_placeholder(TOO_FEW_FRAMES_TEXT) if summary is None else _format_result(summary)


def _format_placeholder(reason: str) -> str:
    return _format_caption("Check of samples against held-out frames", f"<span>{reason}</span>", tooltip=EXPLANATION)


def _format_result(summary: Mapping[str, object]) -> str:
    properties = list_checked_properties(summary)
    details = [f"{each.name.replace('_', ' ').capitalize()}: {each.format_details()}" for each in properties]
    return _format_caption(
        format_verdict(summary).capitalize(),
        "".join(map(_format_property, properties)) or "<span>no H-bonds, contacts or dihedrals to compare</span>",
        tooltip="\n".join([*details, EXPLANATION]),
        css_class="passed" if summary["passed"] else "failed",
    )


def _format_property(checked: CheckedProperty) -> str:
    label = SHORT_LABELS.get(checked.name, checked.name)
    if checked.counts is not None:
        label += " " + " / ".join(map(format_mean_count, checked.counts))
    css_class, mark = ("passed", "✓") if checked.is_passed else ("failed", "✗")
    return f'<span class="{css_class}"><i>{mark}</i> {escape(label)}</span>'


def _format_caption(heading: str, items_html: str, *, tooltip: str, css_class: str = "pending") -> str:
    return (
        f'<div class="sample-check {css_class}" title="{escape(tooltip)}">'
        f"<b>{escape(heading)}</b><div>{items_html}</div></div>"
    )
