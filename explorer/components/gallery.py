"""The content of the start page: a card for each example, and a button for each lesson."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

import param
from panel.custom import JSComponent
from panel.models.esm import DataEvent

from explorer.components.resources import STYLESHEET, read_scripts


class ExampleCard(NamedTuple):
    name: str
    title: str
    description: str
    image_url: str = ""
    """If empty, the card shows a plus sign."""


class Gallery(JSComponent):
    examples = param.List()
    lesson_titles = param.Dict()

    _esm = read_scripts("dom", "gallery")
    _stylesheets: ClassVar[list[str]] = [STYLESHEET]

    def __init__(
        self,
        examples: Sequence[ExampleCard],
        lesson_titles: Mapping[str, str],
        *,
        open_example: Callable[[str], None],
        open_lesson: Callable[[str], None],
    ) -> None:
        """`lesson_titles` is keyed by name. The callbacks take the name of the clicked entry."""
        super().__init__(
            examples=[example._asdict() for example in examples],
            lesson_titles=dict(lesson_titles),
            sizing_mode="stretch_both",
            margin=0,
        )
        self._handlers_by_kind = {"example": open_example, "lesson": open_lesson}
        self.on_msg(self._dispatch_message)

    def _dispatch_message(self, event: DataEvent) -> None:
        self._handlers_by_kind[event.data["kind"]](event.data["name"])
