"""Parsing option values from text, for the command and for the page's text fields."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import get_args, get_origin

from engine.core.errors import InputError, require_choice
from engine.core.settings import Setting

FLAG_SEPARATOR = re.compile(r"(?:^|\s+)(?=--)")
PATH_TYPES = (Path, list[Path])


def parse_assignments(texts: Iterable[str]) -> dict[str, str]:
    """Split each NAME=VALUE at its first "=". Without one the value is empty, which the engine reports."""
    assignments = {}
    for text in texts:
        name, _, value = text.partition("=")
        assignments[name] = value
    return assignments


def parse_number(subject: str, text: str) -> float | None:
    """Accept a decimal point or comma. Blank text gives None. `subject` starts the error message."""
    if not text.strip():
        return None
    try:
        return float(text.replace(",", "."))
    except ValueError as error:
        raise InputError(f"{subject} must be a number, not {text!r}.") from error


def format_negated_flag(setting: Setting) -> str | None:
    """The flag that turns a boolean off, such as --no-repair. One that is off by default has none."""
    if setting.value_type is not bool or setting.default is False:
        return None
    return f"--no-{setting.flag.removeprefix('--')}"


def parse_setting_value(setting: Setting, texts: Sequence[str], subject: str) -> object:
    """Convert all the texts that were given for one flag. Of a scalar, the last one applies."""
    container_type = get_origin(setting.value_type)
    if container_type is dict:
        return parse_assignments(texts)
    if container_type is list:
        (item_type,) = get_args(setting.value_type)
        return [_parse_scalar(item_type, text, subject) for text in texts]
    return _parse_scalar(setting.value_type, texts[-1], subject)


def parse_option_text(text: str, declarations: Mapping[str, Setting]) -> dict[str, object]:
    """Convert flags such as "--element CL1=Cl --no-pbc" to keyword arguments.

    A value extends to the next flag, so it may contain spaces. Settings whose type is a path are rejected as
    unknown, because the text may come from a client that must not read the server's files.
    """
    settings = [each for each in declarations.values() if not each.is_python_only and each.value_type not in PATH_TYPES]
    settings_by_flag = {flag: each for each in settings for flag in (each.flag, format_negated_flag(each)) if flag}
    texts_by_flag: dict[str, list[str]] = {}
    for clause in filter(None, FLAG_SEPARATOR.split(text.strip())):
        flag, _, value = clause.partition(" ")
        require_choice("option", flag, settings_by_flag)
        texts_by_flag.setdefault(flag, []).append(value.strip().replace('"', ""))
    options: dict[str, object] = {}
    for flag, texts in texts_by_flag.items():
        setting = settings_by_flag[flag]
        if setting.value_type is not bool:
            options[setting.name] = parse_setting_value(setting, texts, subject=flag)
        elif any(texts):
            raise InputError(f"{flag} takes no value, but got {' '.join(texts).strip()!r}.")
        else:
            options[setting.name] = flag == setting.flag
    return options


def _parse_scalar(value_type: object, text: str, subject: str) -> object:
    if value_type is Path:
        return Path(text)
    if value_type not in (int, float):
        return text
    number = parse_number(subject, text)
    if value_type is float or number is None:
        return number
    try:
        return int(text)
    except ValueError as error:
        raise InputError(f"{subject} must be an integer, not {text!r}.") from error
