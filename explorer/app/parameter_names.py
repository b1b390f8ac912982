"""Replacing the Python keywords in the engine's texts by the names that the page shows.

Each function keeps the references that it has no name for, so calls can be chained in order of precedence.
"""

from collections.abc import Mapping

from engine.core.errors import rename_parameters
from engine.core.settings import Setting
from engine.runs.model_registry import get_registration, get_registrations


def replace_with_labels(text: str, labels: Mapping[str, str]) -> str:
    """Rewrite `bias_unit` as “Bias unit”, and `model=liquid` as “Model: liquid”. `labels` is keyed by keyword."""

    def format_label(keyword: str, value: str | None) -> str | None:
        if keyword not in labels:
            return None
        return f"“{labels[keyword]}”" if value is None else f"“{labels[keyword]}: {value}”"

    return rename_parameters(text, format_label)


def replace_with_flags(text: str, declarations: Mapping[str, Setting]) -> str:
    """Rewrite `elements` as --element, and `decimal=,` as --decimal ,."""

    def format_flag(keyword: str, value: str | None) -> str | None:
        if keyword not in declarations:
            return None
        flag = declarations[keyword].flag
        return flag if value is None else f"{flag} {value}"

    return rename_parameters(text, format_flag)


def replace_with_command_flags(text: str, model_name: str) -> str:
    """For the options that only the command offers. Where models share a keyword, `model_name` takes precedence."""
    if "`" not in text:
        return text
    preferred_registrations = [get_registration(model_name)] if model_name else []
    for registration in (*preferred_registrations, *get_registrations().values()):
        declarations = registration.get_declarations()
        text = replace_with_flags(text, {name: each for name, each in declarations.items() if not each.is_python_only})
    return text
