import json
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.typing import NDArray

from engine.core.fields import declare_transient
from engine.core.types import Array
from engine.storage.codec import create_codec
from engine.storage.errors import SchemaError


@dataclass(frozen=True)
class Harmonic:
    stiffness: float


@dataclass(frozen=True)
class Quartic:
    stiffness: float


@dataclass(frozen=True)
class Term:
    form: Harmonic | Quartic | None
    values: tuple[float | int | bool | str, ...]
    secret: str = declare_transient("")


def round_trip(annotation, value):
    codec = create_codec(annotation)
    arrays = []
    text = json.dumps(codec.encode(value, arrays))
    return codec.decode(json.loads(text), arrays.__getitem__, "root")


floats = st.floats(allow_nan=False)


@given(
    form=st.none() | st.builds(Harmonic, floats) | st.builds(Quartic, floats),
    values=st.lists(floats | st.integers() | st.booleans() | st.text()).map(tuple),
)
def test_union_round_trip_preserves_member_type(form, values):
    assert repr(round_trip(Term, Term(form, values))) == repr(Term(form, values))


def test_union_with_array_preserves_array():
    np.testing.assert_array_equal(round_trip(float | Array, np.arange(3)), np.arange(3), strict=True)


def test_tag_outside_annotation_is_rejected():
    with pytest.raises(SchemaError, match="root is not of type"):
        create_codec(Harmonic | Quartic).decode({"type": "Term", "value": {}}, None, "root")


def test_transient_field_is_not_written():
    assert round_trip(Term, Term(None, (), "a path")).secret == ""


def test_transient_field_cannot_be_set_by_file():
    with pytest.raises(SchemaError, match="unknown field 'secret'"):
        create_codec(Term).decode({"form": None, "values": [], "secret": "a path"}, None, "root")


def test_value_that_contradicts_annotation_fails_before_it_is_written():
    with pytest.raises(TypeError, match="holds a Quartic"):
        create_codec(Harmonic).encode(Quartic(1.0), [])


def test_unsupported_annotation_raises_type_error():
    with pytest.raises(TypeError, match="cannot hold"):
        create_codec(dict[str, int])


@pytest.mark.parametrize("annotation", [Array, np.ndarray, NDArray[np.float64]])
def test_every_array_annotation_is_supported(annotation):
    np.testing.assert_array_equal(round_trip(annotation, np.ones(2)), np.ones(2))


def test_integer_beyond_float_range_is_rejected():
    with pytest.raises(SchemaError, match="not of type float"):
        create_codec(float).decode(10**400, None, "root")
