"""Replacing the Python keywords in the engine's texts by the command's flags."""

import shlex
from collections.abc import Mapping
from functools import cache
from typing import get_args

from engine.core.errors import rename_parameters


def replace_keywords(text: str, command_name: str, display_names: Mapping[str, str] | None = None) -> str:
    """Rewrite `model=vae` as --model vae. `display_names` has the command's parameters that are not declared settings.

    A keyword that the command lacks gets its flag in the command that creates runs, since advice such as
    "fit with `model=vae`" refers to that one. A keyword that only Python has is kept.
    """

    def format_parameter(keyword: str, value: str | None) -> str | None:
        name = (display_names or {}).get(keyword) or _collect_flags(command_name).get(keyword)
        if name is None or value is None:
            return name
        return f"{name} {shlex.quote(value)}"

    return rename_parameters(text, format_parameter)


@cache
def _collect_flags(command_name: str) -> dict[str, str]:
    # Imported here, so that `info` loads no settings for a summary without keywords.
    from engine.runs.model_registry import Command
    from explorer.cli.declarations import list_declared_options

    flags: dict[str, str] = {}
    for name in (command_name, *get_args(Command.__value__)):
        for option in list_declared_options(name):
            flags.setdefault(option.primary_setting.name, option.primary_setting.flag)
    return flags
