import pytest

from engine import InputError
from engine.data.options import LoadingOptions, TableOptions
from engine.models.calibration.settings import CalibrationInputOptions
from engine.models.vae.settings import VaeSettings
from explorer.session.option_parsing import parse_assignments, parse_option_text


def test_assignment_is_split_at_the_first_equals_sign():
    assert parse_assignments(["a=b=c", "d"]) == {"a": "b=c", "d": ""}


@pytest.mark.parametrize(
    ("settings_type", "text", "expected"),
    [
        (LoadingOptions, " ", {}),
        (LoadingOptions, "--element CL1=Cl --element B=72", {"elements": {"CL1": "Cl", "B": "72"}}),
        (LoadingOptions, "--select resid 1 to 5 --no-pbc", {"select": "resid 1 to 5", "no_pbc": True}),
        (LoadingOptions, "--begin 1 --begin -2,5 --frames 20", {"begin": -2.5, "frames": 20}),
        (TableOptions, '--group lab --group "first author"', {"group": ["lab", "first author"]}),
        (TableOptions, "--unit temperature=K --decimal ,", {"units": {"temperature": "K"}, "decimal": ","}),
        (VaeSettings, "--no-repair --ard", {"repair": False, "ard": True}),
    ],
)
def test_flags_become_keywords(settings_type, text, expected):
    assert parse_option_text(text, settings_type.get_declarations()) == expected


@pytest.mark.parametrize(
    ("settings_type", "text", "message"),
    [
        (LoadingOptions, "--color red", "Unknown option '--color'. Choose from: --select"),
        (LoadingOptions, "--top structure.pdb", "Unknown option '--top'"),
        (LoadingOptions, "--columns COLVAR", "Unknown option '--columns'"),
        (CalibrationInputOptions, "--measured value", "Unknown option '--measured'"),
        (LoadingOptions, "--begin early", "--begin must be a number, not 'early'"),
        (LoadingOptions, "--frames 2.5", "--frames must be an integer, not '2.5'"),
        (LoadingOptions, "--no-pbc false", "--no-pbc takes no value"),
    ],
)
def test_invalid_text_raises_input_error(settings_type, text, message):
    with pytest.raises(InputError, match=message):
        parse_option_text(text, settings_type.get_declarations())
