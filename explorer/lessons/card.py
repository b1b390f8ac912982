"""One step of a lesson, as a card beside the plots."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape

import panel as pn
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from panel.viewable import Viewable

from explorer.lessons.catalog import Lesson
from explorer.session.session import Session
from explorer.views import layout
from explorer.views.widgets import create_button

CARD_WIDTH_PX = 370


def create_lesson_card(
    session: Session,
    lesson: Lesson,
    step_index: int,
    *,
    open_step: Callable[[int], None],
    leave_lesson: Callable[[], None],
) -> Viewable:
    """`open_step` takes the index of a step."""
    if step_index == len(lesson.steps) - 1:
        forward_button = create_button(session, "Finish", leave_lesson, color="primary")
    else:
        forward_button = create_button(session, "Next", partial(open_step, step_index + 1), color="primary")
    buttons = layout.create_toolbar(
        create_button(session, "Back", partial(open_step, step_index - 1), disabled=step_index == 0),
        forward_button,
        pn.HSpacer(),
        create_button(session, "Leave the lesson", leave_lesson),
        margin=(0, 10, 6, 10),
    )
    text = layout.create_html_pane(
        format_step_html(lesson, step_index),
        sizing_mode="stretch_both",
        align="start",
        margin=(12, 16),
        css_classes=["full-width", "scrollable"],
    )
    return pn.Column(
        text,
        buttons,
        width=CARD_WIDTH_PX,
        sizing_mode="stretch_height",
        margin=layout.GAP_PX,
        **layout.get_style_options("card"),
    )


def format_step_html(lesson: Lesson, step_index: int) -> str:
    step = lesson.steps[step_index]
    text_html = MarkdownIt().use(dollarmath_plugin, renderer=_convert_to_mathml).render(step.text)
    return (
        f'<div class="lesson"><small>Step {step_index + 1} of {len(lesson.steps)}</small>'
        f"<h2>{escape(lesson.title)}</h2>{text_html}"
        f'<p class="question">{escape(step.question)}</p>'
        f"<details><summary>Answer</summary>{escape(step.answer)}</details></div>"
    )


def _convert_to_mathml(latex: str, options: Mapping[str, object]) -> str:
    """Browsers render MathML without a script."""
    return convert(latex, display="block" if options["display_mode"] else "inline")
