"""The lessons, as read from assets/lessons/NAME.toml. The keys of those files are the fields below."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from engine.core.settings import Options
from explorer.session.playback import PlaybackMode


@dataclass(frozen=True, kw_only=True)
class LessonStep:
    panels: Sequence[str]
    text: str
    """Markdown, with LaTeX between dollar signs."""
    question: str
    answer: str
    settings: Options = field(default_factory=dict)
    """They override the options of the lesson's example."""
    pause: bool = False
    skip: bool = False
    """Whether to skip the replay, because the question is about the result."""

    @property
    def playback_mode(self) -> PlaybackMode:
        if self.skip:
            return PlaybackMode.SKIPPING
        return PlaybackMode.PAUSED if self.pause else PlaybackMode.PLAYING


@dataclass(frozen=True, kw_only=True)
class Lesson:
    title: str
    example: str
    steps: Sequence[LessonStep]


@cache
def load_lessons() -> Mapping[str, Lesson]:
    """By name, in alphabetical order."""
    lessons = {}
    for file in sorted((files("grainscope_assets") / "lessons").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            content = tomllib.loads(file.read_text(encoding="utf-8"))
            steps = [LessonStep(**step) for step in content.pop("steps")]
            lessons[file.name.removesuffix(".toml")] = Lesson(steps=steps, **content)
    return lessons
