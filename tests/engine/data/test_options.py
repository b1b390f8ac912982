import subprocess
import sys
from pathlib import Path

import pytest

from engine import InputError
from engine.data.options import LoadingOptions, SpinOptions, TableOptions


def test_module_imports_no_heavy_library():
    code = "import sys, engine.data.options; print(*{'mdtraj', 'scipy', 'pandas', 'numba'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize("options_type", [LoadingOptions, SpinOptions, TableOptions])
def test_every_option_has_a_text_form_unless_it_is_python_only(options_type):
    text_types = (bool, int, float, str, Path, list[str], list[Path], dict[str, str])
    for setting in options_type.get_declarations().values():
        assert setting.is_python_only or setting.value_type in text_types, setting.name


@pytest.mark.parametrize(("text", "expected"), [("KJ/MOL", "kJ/mol"), ("kcal/mol", "kcal/mol"), ("kt", "kT")])
def test_bias_unit_is_case_insensitive(text, expected):
    assert LoadingOptions(log_weights="bias", bias_unit=text).bias_unit == expected


@pytest.mark.parametrize(
    ("options_type", "options", "parameter"),
    [
        (LoadingOptions, {"temperature": 0}, "temperature"),
        (LoadingOptions, {"length_unit": -1}, "length_unit"),
        (LoadingOptions, {"decimal": ";"}, "decimal"),
        (LoadingOptions, {"bias_temperature": 300}, "log_weights"),
        (SpinOptions, {"frames": 2.5}, "frames"),
        (TableOptions, {"pressure": 0}, "pressure"),
    ],
)
def test_invalid_option_is_named(options_type, options, parameter):
    with pytest.raises(InputError) as raised:
        options_type(**options)
    assert parameter in raised.value.parameters
