"""Dataclass fields that are left out of run files."""

from dataclasses import field, fields


def declare_transient[Value](default: Value) -> Value:
    """Declare a field that is neither written to a run file nor read from one, such as a user's function."""
    return field(default=default, metadata={"is_transient": True})


def list_stored_fields(dataclass_type: type) -> list[str]:
    return [each.name for each in fields(dataclass_type) if not each.metadata.get("is_transient")]
