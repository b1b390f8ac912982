import pytest

from engine import InputError
from engine.models.calibration.settings import CalibrationSettings


@pytest.mark.parametrize(
    "priors",
    [{"epsilon": (150, 160)}, {"epsilon": "150:160"}, ["epsilon=150:160"], "epsilon=150:160"],
    ids=["mapping of tuples", "mapping of strings", "list", "string"],
)
def test_priors_are_normalized_to_strings(priors):
    assert CalibrationSettings.from_options({"priors": priors}).priors == ("epsilon=150:160",)


@pytest.mark.parametrize("leave_out", ["group 1", ["group 1"], {"group 1"}], ids=["string", "list", "set"])
def test_leave_out_is_normalized_to_tuple(leave_out):
    assert CalibrationSettings.from_options({"leave_out": leave_out}).leave_out == ("group 1",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"property": "viscosity", "molar_mass": 0.0838}, "between 1 and 2,000 g/mol"),
        ({"property": "viscosity"}, "give `molar_mass`"),
        ({"property": "density", "molar_mass": 40}, "Unknown `property` 'density'"),
        ({"priors": {"epsilon": "200:100"}}, "prior of epsilon must be"),
    ],
)
def test_invalid_settings_raise_input_error(options, message):
    with pytest.raises(InputError, match=message):
        CalibrationSettings.from_options(options)
