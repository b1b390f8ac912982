"""Renaming the fields of nested JSON objects."""

from collections.abc import Mapping

from engine.core.types import JsonValue

type Renames = Mapping[str, str | tuple[str, Renames] | Renames]
"""For each old key: its new name, the renames within its value, or both."""


def rename_fields(node: JsonValue, renames: Renames) -> JsonValue:
    """A list is renamed item by item. Other values and unlisted keys pass through, for the codec to validate."""
    if isinstance(node, list):
        return [rename_fields(item, renames) if isinstance(item, dict) else item for item in node]
    if not isinstance(node, dict):
        return node
    renamed = {}
    for key, value in node.items():
        match renames.get(key, key):
            case str(new_key):
                renamed[new_key] = value
            case (str(new_key), inner_renames):
                renamed[new_key] = rename_fields(value, inner_renames)
            case Mapping() as inner_renames:
                renamed[key] = rename_fields(value, inner_renames)
    return renamed
