from explorer.lessons.card import format_step_html
from explorer.lessons.catalog import Lesson, LessonStep


def format_html(text="", question=""):
    step = LessonStep(panels=[], text=text, question=question, answer="")
    return format_step_html(Lesson(title="Title", example="ala2", steps=[step, step]), 1)


def test_step_number_starts_at_one():
    assert "Step 2 of 2" in format_html()


def test_formulas_become_mathml():
    html = format_html(text="Inline $z$.\n\n$$p(z)$$")
    assert html.count("<math") == 2
    assert html.count('display="block"') == 1


def test_question_is_plain_text():
    assert "Is a &lt;b?" in format_html(question="Is a <b?")
