"""Generating Typer options from declared settings, and converting their values to keyword arguments."""

from collections.abc import Mapping
from inspect import Parameter
from typing import get_origin

import typer

from explorer.cli.declarations import DeclaredOption
from explorer.cli.flags import replace_keywords
from explorer.cli.option_help import format_help, format_metavar
from explorer.session.option_parsing import format_negated_flag, parse_setting_value


def create_parameter(option: DeclaredOption, command_name: str) -> Parameter:
    """Its default is None, so that the engine applies the default of the model, the preset or the resumed run.

    The engine also checks choices, ranges and files, so each of those mistakes has the same message as in Python.
    """
    typer_option = typer.Option(
        ... if option.is_required else None,
        _format_flags(option),
        help=replace_keywords(format_help(option), command_name),
        metavar=format_metavar(option),
        readable=False,
    )
    value_type = list[str] if _is_parsed_from_text(option) else option.primary_setting.value_type
    return Parameter(option.primary_setting.name, Parameter.KEYWORD_ONLY, default=typer_option, annotation=value_type)


def convert_values(options: Mapping[str, DeclaredOption], values: Mapping[str, object]) -> dict[str, object]:
    """Return Typer's `values` without the declared options that were not given."""
    keywords = {}
    for name, value in values.items():
        option = options.get(name)
        if option is None:
            keywords[name] = value
        elif isinstance(value, list) and value and _is_parsed_from_text(option):
            setting = option.settings.get(str(values.get("model")), option.primary_setting)
            keywords[name] = parse_setting_value(setting, value, subject=f"`{name}`")
        elif value not in (None, []):
            keywords[name] = value
    return keywords


def _format_flags(option: DeclaredOption) -> str:
    flag = option.primary_setting.flag
    if option.primary_setting.value_type is bool:
        for setting in option.settings.values():
            if negated_flag := format_negated_flag(setting):
                return f"{flag}/{negated_flag}"
    return flag


def _is_parsed_from_text(option: DeclaredOption) -> bool:
    """Typer can convert neither NAME=VALUE, nor a value whose type depends on the model."""
    value_type = option.primary_setting.value_type
    has_several_types = any(setting.value_type != value_type for setting in option.settings.values())
    return get_origin(value_type) is dict or (has_several_types and value_type is not bool)
