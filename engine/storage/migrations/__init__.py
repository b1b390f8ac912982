"""Converting the run.json of each earlier format version to that of the next."""

from collections.abc import Callable

from engine.core.types import JsonValue
from engine.storage.archive import FORMAT_VERSION
from engine.storage.errors import SchemaError
from engine.storage.migrations.version_1 import migrate_version_1

type Migration = Callable[[dict[str, JsonValue], str], dict[str, JsonValue]]
"""Takes a document and its model's name."""

MIGRATIONS: dict[int, Migration] = {1: migrate_version_1}


def migrate_document(document: JsonValue, format_version: int, model_name: str) -> JsonValue:
    if not isinstance(document, dict):
        raise SchemaError("run.json is not an object")
    if format_version < 1:
        raise SchemaError(f"there is no format version {format_version}")
    # Some files of version 2 have the layout of version 1, with further optional fields.
    if format_version == 2 and "ending" in document:
        format_version = 1
    for source_version in range(format_version, FORMAT_VERSION):
        document = MIGRATIONS[source_version](document, model_name)
    return document
