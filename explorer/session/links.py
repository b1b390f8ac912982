"""The query of a link, such as `?example=ala2&frames=500&point=0.4,0.3`. Anyone can write one, so it is untrusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from math import isfinite
from typing import Self
from urllib.parse import urlencode

from engine.core.errors import InputError, require_between, require_choice
from engine.core.settings import Options, Setting
from engine.runs.model_registry import get_registration
from engine.uncertainty.options import DEFAULT_LEVEL
from explorer.session.examples import EXAMPLES

INTERCHANGEABLE_MODELS = ("adaptive", "vae")
"""A link may select one of these for an example of another."""
# A link may give any setting of a model that has a fixed set of values. Other values could name a file or a device,
# or multiply the work, as `epochs` and `rounds` do. So those settings, and all input options, must be listed here.
ALLOWED_OPEN_VALUED_KEYS = frozenset(
    {
        "barrier",
        "bodies",
        "dimensions",
        "frames",
        "leave_out",
        "particles",
        "priors",
        "ratio",
        "seed",
        "temperature",
        "tilt",
    }
)
LIST_SEPARATOR = "|"


@dataclass(frozen=True, kw_only=True)
class Link:
    """To an example, with its options and the selected point; or to a step of a lesson."""

    example_name: str = ""
    options: Options = field(default_factory=dict)
    level: float = DEFAULT_LEVEL
    point: tuple[float, ...] = ()
    lesson_name: str = ""
    step_index: int = 0

    @classmethod
    def parse_query(cls, query: Mapping[str, str], lesson_step_counts: Mapping[str, int]) -> Self:
        """Keys that a link may not have are ignored. The engine validates the options when the fit starts."""
        declarations = get_link_declarations()
        try:
            link = cls(
                example_name=query.get("example", ""),
                options={key: _parse_value(declarations[key], query[key]) for key in query if key in declarations},
                level=float(query.get("level", DEFAULT_LEVEL)),
                point=tuple(float(part) for part in query.get("point", "").split(",") if part),
                lesson_name=query.get("lesson", ""),
                step_index=int(query.get("step", 1)) - 1,
            )
        except ValueError as error:
            raise InputError(f"This link is damaged: {error}.") from error
        link._validate_fields(lesson_step_counts)
        return link

    def format_query(self) -> str:
        """Without the leading "?". It omits defaults, and is empty for a user's own data."""
        if self.lesson_name:
            return urlencode({"lesson": self.lesson_name, "step": self.step_index + 1})
        if not self.example_name:
            return ""
        example_options = EXAMPLES[self.example_name].options
        query: dict[str, object] = {"example": self.example_name}
        for key, value in self.options.items():
            if key in get_link_declarations() and value not in (example_options.get(key), None, ()):
                query[key] = LIST_SEPARATOR.join(value) if isinstance(value, tuple) else value
        if self.level != DEFAULT_LEVEL:
            query["level"] = self.level
        if self.point:
            query["point"] = ",".join(f"{coordinate:.5g}" for coordinate in self.point)
        return urlencode(query, safe=",")

    def _validate_fields(self, lesson_step_counts: Mapping[str, int]) -> None:
        if not 0 < self.level < 1:
            raise InputError(f"This link is damaged: its level must lie between 0 and 1, not {self.level}.")
        if not all(map(isfinite, self.point)):
            raise InputError("This link is damaged: its point is not finite.")
        if self.example_name:
            require_choice("example", self.example_name, EXAMPLES)
        if "model" in self.options:
            require_choice("model", self.options["model"], INTERCHANGEABLE_MODELS)
            # These models would open the name of a system such as "double-well" as a path.
            if self.example_name and EXAMPLES[self.example_name].options["model"] not in INTERCHANGEABLE_MODELS:
                raise InputError(f"This link is damaged: the example {self.example_name} has no other model.")
        if self.lesson_name:
            require_choice("lesson", self.lesson_name, lesson_step_counts)
            require_between("The step", self.step_index + 1, 1, lesson_step_counts[self.lesson_name])


@cache
def get_link_declarations() -> Mapping[str, Setting]:
    """The options that a link may give, by key. They come from the models that a link can start."""
    model_names = [*INTERCHANGEABLE_MODELS, *(str(example.options["model"]) for example in EXAMPLES.values())]
    declarations = {"model": Setting(name="model", default=None, description="The method.", value_type=str)}
    rejected_keys = set()
    for registration in map(get_registration, dict.fromkeys(model_names)):
        setting_names = registration.settings_type.get_declarations().keys()
        for key, setting in registration.get_declarations().items():
            is_enumerable = key in setting_names and (bool(setting.choices) or setting.value_type is bool)
            if is_enumerable or key in ALLOWED_OPEN_VALUED_KEYS:
                declarations[key] = setting
            else:
                rejected_keys.add(key)
    return {key: setting for key, setting in declarations.items() if key not in rejected_keys}


def _parse_value(setting: Setting, text: str) -> object:
    if setting.value_type is bool:
        return text == "True"
    if setting.value_type is int:
        return int(text)
    if setting.value_type is float:
        return float(text)
    if setting.value_type == list[str]:
        return tuple(text.split(LIST_SEPARATOR))
    return text
