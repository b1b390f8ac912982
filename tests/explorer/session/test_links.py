from urllib.parse import parse_qsl

import pytest

from engine.core.errors import InputError
from explorer.session.links import ALLOWED_OPEN_VALUED_KEYS, Link, get_link_declarations

LESSON_STEP_COUNTS = {"bands": 3}
RELEASED_OPTIONS = {
    "model": "vae",
    "preset": "published",
    "coordinates": "cartesian",
    "basis": "sines",
    "three_body": "off",
    "noise": "relative",
    "frames": 500,
    "dimensions": 3,
    "seed": 1,
    "ratio": 4,
    "bodies": 2,
    "particles": 500,
    "barrier": 4.0,
    "tilt": 0.25,
    "temperature": 300.0,
    "leave_out": ("a", "b"),
    "priors": ("noise=1",),
    "ard": False,
}


def parse_link(query):
    return Link.parse_query(dict(parse_qsl(query)), LESSON_STEP_COUNTS)


@pytest.mark.parametrize(
    "link",
    [
        Link(
            example_name="krypton",
            options={"leave_out": ("a & b",), "priors": ("sigma=0.3:0.4", "noise=1"), "particles": 500},
            level=0.5,
            point=(180.0, 0.36),
        ),
        Link(example_name="ala2", options=RELEASED_OPTIONS),
        Link(lesson_name="bands", step_index=2),
    ],
)
def test_format_parse_round_trip(link):
    assert parse_link(link.format_query()) == link


def test_link_of_manual():
    query = "example=ala2&frames=500&point=0.4,0.3"
    link = parse_link(query)
    assert link == Link(example_name="ala2", options={"frames": 500}, point=(0.4, 0.3))
    assert link.format_query() == query


def test_defaults_and_own_data_are_omitted():
    options = {"model": "adaptive", "frames": 200, "preset": None, "top": "own.pdb"}
    assert Link(example_name="ala2", options=options).format_query() == "example=ala2"
    assert Link(options=options, point=(0.5,)).format_query() == ""


@pytest.mark.parametrize(
    "key",
    [
        "top",
        "force_field",
        "columns",
        "log_weights",
        "mix",
        "add_to",
        "out",
        "device",
        "epochs",
        "rounds",
        "max_kernels",
    ],
)
def test_keys_for_files_devices_and_iteration_counts_are_ignored(key):
    assert parse_link(f"example=ala2&{key}=1").options == {}


def test_every_allowed_key_is_declared():
    assert get_link_declarations().keys() >= ALLOWED_OPEN_VALUED_KEYS


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("example=ala2&frames=many", "damaged"),
        ("example=ala2&level=1", "damaged"),
        ("example=ala2&point=nan,0", "damaged"),
        ("example=double-well&model=vae", "no other model"),
        ("example=ala2&model=force-field", "Unknown model"),
        ("example=absent", "Unknown example"),
        ("lesson=absent", "Unknown lesson"),
        ("lesson=bands&step=4", "between 1 and 3"),
    ],
)
def test_invalid_link_raises_input_error(query, message):
    with pytest.raises(InputError, match=message):
        parse_link(query)
