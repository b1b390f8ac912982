from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pytest

from engine import InputError
from engine.core.settings import ModelSettings, declare_setting


@dataclass(frozen=True, kw_only=True)
class ExampleSettings(ModelSettings):
    step_count: int = declare_setting(3, "Steps.", bounds=(1, 10))
    cutoff: float | None = declare_setting(None, "Cutoff.", unit="nm", is_positive=True)
    basis: str = declare_setting("splines", "Basis.", choices=("splines", "sines"))
    device: str = declare_setting("cpu", "Device.")
    ard: bool = declare_setting(True, "Pruning.", label="ARD", flag="--prune")


def test_declaration_derives_flag_label_and_type_from_field():
    setting = ExampleSettings.get_declarations()["step_count"]
    assert (setting.flag, setting.label, setting.value_type) == ("--step-count", "Step count", int)


def test_declaration_keeps_explicit_flag_and_label():
    setting = ExampleSettings.get_declarations()["ard"]
    assert (setting.flag, setting.label) == ("--prune", "ARD")


def test_optional_field_has_type_of_its_value():
    assert ExampleSettings.get_declarations()["cutoff"].value_type is float


def test_numpy_scalars_become_built_in_types():
    settings = ExampleSettings(step_count=np.int64(4), cutoff=np.float32(0.5), ard=np.False_)
    assert [type(value) for value in (settings.step_count, settings.cutoff, settings.ard)] == [int, float, bool]


def test_object_for_text_setting_is_converted_to_text():
    assert ExampleSettings(device=PurePath("cuda")).device == "cuda"


def test_largest_seed_is_not_rounded():
    assert ExampleSettings(seed=2**63 - 1).seed == 2**63 - 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("step_count", 11),
        ("step_count", 2.5),
        ("step_count", "3"),
        ("step_count", float("nan")),
        ("step_count", 10**400),
        ("cutoff", 0),
        ("cutoff", float("inf")),
        ("basis", "cosines"),
        ("basis", ["sines"]),
        ("ard", "no"),
        ("seed", -1),
    ],
)
def test_invalid_value_raises_input_error_naming_its_parameter(name, value):
    with pytest.raises(InputError) as raised:
        ExampleSettings(**{name: value})
    assert raised.value.parameters == (name,)


def test_options_round_trip_ignores_foreign_keys_and_omits_none():
    options = ExampleSettings.from_options({"basis": "sines", "top": "a.pdb"}).to_options()
    assert options == {"seed": 0, "step_count": 3, "basis": "sines", "device": "cpu", "ard": True}
