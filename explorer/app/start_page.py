"""The start page: a card for each example and for the user's own data, and a button for each lesson."""

import base64
from collections.abc import Callable
from importlib.resources import files

from explorer.components.gallery import ExampleCard, Gallery
from explorer.lessons.catalog import load_lessons
from explorer.session.examples import EXAMPLES

OWN_DATA_CARD = ExampleCard(
    name="own", title="Open your own data", description="A trajectory, a structure, a table or a saved run."
)


def create_gallery(*, open_example: Callable[[str], None], open_lesson: Callable[[str], None]) -> Gallery:
    """`open_example` also receives the name of `OWN_DATA_CARD`."""
    example_cards = [
        ExampleCard(name=name, title=example.title, description=example.description, image_url=_read_image_url(name))
        for name, example in EXAMPLES.items()
    ]
    lesson_titles = {name: lesson.title for name, lesson in load_lessons().items()}
    return Gallery([*example_cards, OWN_DATA_CARD], lesson_titles, open_example=open_example, open_lesson=open_lesson)


def _read_image_url(example_name: str) -> str:
    content = (files("grainscope_assets") / "pictures" / f"{example_name}.jpg").read_bytes()
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
