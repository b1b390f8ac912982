"""The help text and the metavar of a declared option."""

from collections.abc import Callable, Mapping
from typing import get_args, get_origin

from engine.core.settings import Setting
from explorer.cli.declarations import DeclaredOption


def format_help(option: DeclaredOption) -> str:
    """Each distinct description with its defaults, after the models that it applies to unless it applies to all."""
    settings_by_description = _group_settings(option.settings, _format_description)
    model_names = [*option.settings, *option.unsupported_models]
    parts = []
    for description, settings in settings_by_description.items():
        excluded_names = [name for name in model_names if name not in settings]
        is_exclusion_shorter = len(settings_by_description) == 1 and len(excluded_names) < len(settings)
        if excluded_names:
            parts.append(f"(not {', '.join(excluded_names)})" if is_exclusion_shorter else f"({', '.join(settings)})")
        parts.append(description)
        if defaults := _format_defaults(settings):
            parts.append(f"[default: {defaults}]")
    return " ".join(parts)


def format_metavar(option: DeclaredOption) -> str | None:
    """None leaves it to Typer, which shows the type."""
    setting = option.primary_setting
    if setting.metavar:
        return setting.metavar
    if any(each.value_type != setting.value_type for each in option.settings.values()):
        return "VALUE"
    if all(each.choices for each in option.settings.values()):
        return "|".join(dict.fromkeys(choice for each in option.settings.values() for choice in each.choices))
    if get_origin(setting.value_type) is list:
        (item_type,) = get_args(setting.value_type)
        return f"<{item_type.__name__.lower()}>"
    return None


def _format_description(setting: Setting) -> str:
    parts = [setting.description]
    if get_origin(setting.value_type) in (list, dict):
        parts.append("Repeatable.")
    if setting.unit and setting.unit.upper() != setting.metavar:
        parts.append(f"[unit: {setting.unit}]")
    return " ".join(parts)


def _format_defaults(settings: Mapping[str, Setting]) -> str:
    settings_by_default = _group_settings(settings, _format_default)
    if len(settings_by_default) == 1:
        return next(iter(settings_by_default))
    return "; ".join(f"{default or 'none'} for {', '.join(group)}" for default, group in settings_by_default.items())


def _format_default(setting: Setting) -> str:
    # That a flag is off unless it is given needs no mention.
    return "" if setting.default is False else setting.format_default()


def _group_settings(
    settings: Mapping[str, Setting], format_key: Callable[[Setting], str]
) -> dict[str, dict[str, Setting]]:
    groups: dict[str, dict[str, Setting]] = {}
    for model_name, setting in settings.items():
        groups.setdefault(format_key(setting), {})[model_name] = setting
    return groups
