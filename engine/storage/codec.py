"""Converting dataclasses to JSON and arrays, and back.

`create_codec` derives a tree of codecs from a type annotation. Decoding follows that tree and never a name in the
file, so a file cannot cause any code to run. The same tree generates the schema in docs/run-schema.md.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from enum import Enum
from functools import cache
from numbers import Integral, Real
from types import NoneType
from typing import Any, TypeAliasType, Union, cast, get_args, get_origin, get_type_hints

import mdtraj as md
import numpy as np
from numpy.typing import NDArray

from engine.core.errors import InputError
from engine.core.fields import list_stored_fields
from engine.core.types import Array, JsonValue
from engine.data.topology.record import TopologyRecord, decode_topology, encode_topology
from engine.storage.errors import SchemaError

type ArrayReader = Callable[[int], Array]

SCALAR_TYPES: dict[object, tuple[type, ...]] = {bool: (bool, np.bool_), int: (Integral,), float: (Real,), str: (str,)}


class Codec(ABC):
    name: str
    """In the schema, and as the tag of a union's member."""

    @abstractmethod
    def accepts(self, value: object) -> bool: ...

    @abstractmethod
    def encode_accepted(self, value: Any, arrays: list[Array]) -> JsonValue: ...

    @abstractmethod
    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> Any:
        """`location` is the path of `node` in the document, for messages."""

    def encode(self, value: object, arrays: list[Array]) -> JsonValue:
        """Append the value's arrays to `arrays`, and return its JSON, which refers to them by index."""
        if not self.accepts(value):
            raise TypeError(f"A field of type {self.name} holds a {type(value).__name__}.")
        return self.encode_accepted(value, arrays)

    @property
    def children(self) -> Sequence[Codec]:
        return ()

    def iterate_descendants(self) -> Iterator[Codec]:
        yield self
        for child in self.children:
            yield from child.iterate_descendants()

    def create_error(self, location: str) -> SchemaError:
        return SchemaError(f"{location} is not of type {self.name}")


class ScalarCodec(Codec):
    def __init__(self, scalar_type: type) -> None:
        self.name = scalar_type.__name__
        self._type = scalar_type

    def accepts(self, value: object) -> bool:
        return isinstance(value, SCALAR_TYPES[self._type])

    def encode_accepted(self, value: object, arrays: list[Array]) -> JsonValue:
        return self._type(value)

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> object:
        is_overflow = self._type is float and isinstance(node, int) and abs(node) > sys.float_info.max
        if is_overflow or not self.accepts(node):
            raise self.create_error(location)
        return self._type(node)


class EnumCodec(Codec):
    def __init__(self, enum_type: type[Enum]) -> None:
        self.name = " or ".join(f'"{member.value}"' for member in enum_type)
        self._type = enum_type

    def accepts(self, value: object) -> bool:
        return value in self._type

    def encode_accepted(self, value: object, arrays: list[Array]) -> JsonValue:
        return self._type(value).value

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> Enum:
        if not self.accepts(node):
            raise self.create_error(location)
        return self._type(node)


class ArrayCodec(Codec):
    name = "array"

    def accepts(self, value: object) -> bool:
        return isinstance(value, np.ndarray)

    def encode_accepted(self, value: Array, arrays: list[Array]) -> JsonValue:
        arrays.append(value)
        return {"array": len(arrays) - 1}

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> Array:
        match node:
            case {"array": int(index)}:
                return read_array(index)
        raise self.create_error(location)


class TopologyCodec(Codec):
    name = "topology"

    def accepts(self, value: object) -> bool:
        return isinstance(value, md.Topology)

    def encode_accepted(self, value: md.Topology, arrays: list[Array]) -> JsonValue:
        return cast(JsonValue, encode_topology(value))

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> md.Topology:
        try:
            return decode_topology(cast(TopologyRecord, node))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self.create_error(location) from error


class TupleCodec(Codec):
    """A homogeneous tuple, of any length unless `length` is given."""

    def __init__(self, item_codec: Codec, length: int | None) -> None:
        self.name = f"list of {item_codec.name}" if length is None else f"list of {length} {item_codec.name}"
        self._item_codec = item_codec
        self._length = length

    @property
    def children(self) -> Sequence[Codec]:
        return (self._item_codec,)

    def accepts(self, value: object) -> bool:
        return isinstance(value, tuple) and self._length in (None, len(value))

    def encode_accepted(self, value: tuple[object, ...], arrays: list[Array]) -> JsonValue:
        return [self._item_codec.encode(item, arrays) for item in value]

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> tuple[object, ...]:
        if not (isinstance(node, list) and self._length in (None, len(node))):
            raise self.create_error(location)
        return tuple(
            self._item_codec.decode(item, read_array, f"{location}[{index}]") for index, item in enumerate(node)
        )


class OptionalCodec(Codec):
    def __init__(self, codec: Codec) -> None:
        self.name = f"{codec.name} or null"
        self._codec = codec

    @property
    def children(self) -> Sequence[Codec]:
        return (self._codec,)

    def accepts(self, value: object) -> bool:
        return value is None or self._codec.accepts(value)

    def encode_accepted(self, value: object, arrays: list[Array]) -> JsonValue:
        return None if value is None else self._codec.encode(value, arrays)

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> object:
        return None if node is None else self._codec.decode(node, read_array, location)


class UnionCodec(Codec):
    """Stored as {"type": tag, "value": …}. The tag selects only among the members of the annotation."""

    def __init__(self, member_codecs: Sequence[Codec]) -> None:
        self.name = f"tagged ({', '.join(codec.name for codec in member_codecs)})"
        # A bool is also an int, and an int also a float, so the narrowest is tried first.
        order = {"bool": 0, "int": 1}
        self._codecs = {each.name: each for each in sorted(member_codecs, key=lambda each: order.get(each.name, 2))}
        if len(self._codecs) < len(member_codecs):
            raise TypeError(f"The members of the union {self.name} need distinct names.")

    @property
    def children(self) -> Sequence[Codec]:
        return list(self._codecs.values())

    def accepts(self, value: object) -> bool:
        return any(codec.accepts(value) for codec in self.children)

    def encode_accepted(self, value: object, arrays: list[Array]) -> JsonValue:
        codec = next(codec for codec in self.children if codec.accepts(value))
        return {"type": codec.name, "value": codec.encode(value, arrays)}

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> object:
        match node:
            case {"type": str(tag), "value": value} if tag in self._codecs:
                return self._codecs[tag].decode(value, read_array, location)
        raise self.create_error(location)


class RecordCodec(Codec):
    """A dataclass, as a JSON object. A field that has a default may be absent."""

    def __init__(self, record_type: type, annotations: dict[str, object]) -> None:
        self.name = record_type.__name__
        self.record_type = record_type
        self.field_codecs = {name: create_codec(annotations[name]) for name in list_stored_fields(record_type)}
        self.required_names = {
            each.name for each in fields(record_type) if each.default is MISSING and each.default_factory is MISSING
        }

    @property
    def children(self) -> Sequence[Codec]:
        return list(self.field_codecs.values())

    def accepts(self, value: object) -> bool:
        # A subclass would lose its own fields.
        return type(value) is self.record_type

    def encode_accepted(self, value: object, arrays: list[Array]) -> JsonValue:
        return {name: codec.encode(getattr(value, name), arrays) for name, codec in self.field_codecs.items()}

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> Any:
        if not isinstance(node, dict):
            raise self.create_error(location)
        if unknown_names := node.keys() - self.field_codecs.keys():
            raise SchemaError(f"{location} has the unknown field {min(unknown_names)[:80]!r}")
        if missing_names := self.required_names - node.keys():
            raise SchemaError(f"{location} lacks the field {min(missing_names)!r}")
        values = {
            name: self.field_codecs[name].decode(child, read_array, f"{location}.{name}")
            for name, child in node.items()
        }
        try:
            return self.record_type(**values)
        except InputError as error:
            raise SchemaError(f"{location}: {str(error).rstrip('.')}") from error


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The stored attributes of an `mdtraj.Trajectory`."""

    xyz: Array
    topology: md.Topology
    unitcell_lengths: Array | None
    unitcell_angles: Array | None


class TrajectoryCodec(RecordCodec):
    def __init__(self) -> None:
        super().__init__(Trajectory, get_type_hints(Trajectory))

    def accepts(self, value: object) -> bool:
        return isinstance(value, md.Trajectory)

    def decode(self, node: JsonValue, read_array: ArrayReader, location: str) -> md.Trajectory:
        record = super().decode(node, read_array, location)
        try:
            return md.Trajectory(**vars(record))
        except (TypeError, ValueError) as error:
            raise SchemaError(f"the arrays of {location} do not match each other or its topology") from error


@cache
def create_codec(annotation: Any) -> Codec:
    """Raises `TypeError` for a type that a run file cannot hold."""
    arguments = get_args(annotation)
    if (get_origin(annotation) or annotation) in (np.ndarray, NDArray):
        return ArrayCodec()
    if isinstance(annotation, TypeAliasType):
        return create_codec(annotation.__value__)
    if annotation in SCALAR_TYPES:
        return ScalarCodec(annotation)
    if annotation is md.Topology:
        return TopologyCodec()
    if annotation is md.Trajectory:
        return TrajectoryCodec()
    if get_origin(annotation) is Union:
        members = [create_codec(member) for member in arguments if member is not NoneType]
        codec = members[0] if len(members) == 1 else UnionCodec(members)
        return OptionalCodec(codec) if NoneType in arguments else codec
    if get_origin(annotation) is tuple and len(set(arguments) - {Ellipsis}) == 1:
        return TupleCodec(create_codec(arguments[0]), None if Ellipsis in arguments else len(arguments))
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return EnumCodec(annotation)
    if isinstance(annotation, type) and is_dataclass(annotation):
        return RecordCodec(annotation, get_type_hints(annotation))
    raise TypeError(f"A run file cannot hold a field of type {annotation!r}.")
