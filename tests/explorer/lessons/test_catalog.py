import pytest

from engine.runs.model_registry import get_registration
from explorer.lessons.catalog import load_lessons
from explorer.session.examples import create_example_request
from explorer.views.registry import find_view_type

STEPS = [
    pytest.param(lesson, step, id=f"{name}-{index}")
    for name, lesson in load_lessons().items()
    for index, step in enumerate(lesson.steps)
]


def test_lessons_are_ordered_by_number():
    assert [name.partition("-")[0] for name in load_lessons()] == list("1234567")


@pytest.mark.parametrize(("lesson", "step"), STEPS)
def test_step_names_existing_panels(lesson, step):
    """The page would silently omit an unknown one."""
    model_name = create_example_request(lesson.example, step.settings).get_model_name()
    assert set(step.panels) <= set(find_view_type(model_name).card_factories)


@pytest.mark.parametrize(("lesson", "step"), STEPS)
def test_step_names_declared_settings(lesson, step):
    model_name = create_example_request(lesson.example, step.settings).get_model_name()
    assert set(step.settings) <= {"model", *get_registration(model_name).get_declarations()}
