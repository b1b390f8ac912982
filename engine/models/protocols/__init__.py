"""What a fitted model can do. Facades, exporters and views are chosen by these protocols, not by a model's class."""

from typing import get_protocol_members


def implements_protocol(model_type: type, protocol: type) -> bool:
    """Like `issubclass`, which rejects protocols that have properties. A dataclass field counts as a member."""
    field_names = getattr(model_type, "__dataclass_fields__", ())
    return all(hasattr(model_type, name) or name in field_names for name in get_protocol_members(protocol))
