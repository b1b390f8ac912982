"""The options that are generated from declared settings."""

import re
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import MagicMock

import pytest

import engine
from engine.core.settings import ModelSettings, declare_setting
from engine.runs import model_registry
from tests.support.in_process_commands import invoke_command

PUBLIC_FLAGS = {
    "serve": "--port --browser --no-browser --address --host",
    "fit": """--out --top --model --select --frames --begin --end --no-pbc --element --length-unit --temperature --seed
        --columns --log-weights --bias-temperature --bias-unit --match-by-order --decimal --sheet --add-to --dimensions
        --coordinates --noise --repair --no-repair --max-kernels --preset --prior --sampler --epochs --learning-rate
        --device --basis --three-body --cutoff --ard --no-ard --ratio --bodies --scheduler""",
    "learn": """--out --temperature --seed --rounds --force-field --vacuum --select --no-pbc --element --mix --frames
        --frames-share --barrier --tilt""",
    "calibrate": """--out --property --molar-mass --seed --group --leave-out --prior --noise --particles --column --unit
        --decimal --sheet --pressure --scheduler""",
    "simulate": "--out --frames --seed --scheduler",
    "sample": "--out -n --count --seed --field",
    "bands": "--out --level --bins --residue --posterior --field --temperature --scheduler",
    "export": "--out --format --temperature",
    "compare": "--level",
    "info": "--json",
}


@dataclass(frozen=True, kw_only=True)
class ConflictingSettings(ModelSettings):
    noise: float = declare_setting(0.5, "A built-in model declares this name as a string.")
    out: str = declare_setting("", "The command has a parameter of this name.")


@pytest.fixture
def parse_keywords(capsys, monkeypatch):
    """A function from a command line to the keywords with which it calls the engine's function of that name."""

    def invoke_with_mock(command_line):
        command_name, *arguments = command_line.split()
        function = MagicMock(**{"return_value.info.return_value": {}})
        monkeypatch.setitem(vars(engine), command_name, function)
        invoke_command(capsys, command_name, "input", "--out", "output", *arguments)
        keywords = function.call_args.kwargs
        return {name: value for name, value in keywords.items() if name not in ("out", "progress", "add_to")}

    return invoke_with_mock


@pytest.fixture
def conflicting_model(monkeypatch):
    monkeypatch.setattr(model_registry, "_registrations", dict(model_registry.get_registrations()))
    engine.register_model("conflicting", "unused:Estimator", ConflictingSettings)


def list_flags(help_text):
    """Those in the first column, and not those that a description mentions."""
    return set(" ".join(re.findall(r"^  (-\S+(?:,? (?:/ )?--\S+)?)", help_text, re.MULTILINE)).replace(",", "").split())


@pytest.mark.parametrize("command_name", PUBLIC_FLAGS)
def test_public_flags_exist(command_name, capsys):
    assert set(PUBLIC_FLAGS[command_name].split()) <= list_flags(invoke_command(capsys, command_name, "--help").out)


@pytest.mark.parametrize("command_name", PUBLIC_FLAGS)
def test_help_shows_no_python_keyword(command_name, capsys):
    assert "`" not in invoke_command(capsys, command_name, "--help").out


@pytest.mark.parametrize(
    ("command_name", "flag"), [("fit", "--fields"), ("learn", "--bounds"), ("calibrate", "--forward")]
)
def test_python_only_setting_has_no_flag(command_name, flag, capsys):
    assert flag not in list_flags(invoke_command(capsys, command_name, "--help").out)


@pytest.mark.parametrize(
    ("command_name", "expected"),
    [
        ("fit", "--model adaptive|vae|liquid|ising"),
        ("fit", "--dimensions <int> (adaptive, vae) The number of latent dimensions. [default: 2]"),
        ("fit", "--top <path> (not ising) The topology"),
        ("fit", "--seed <int> The same seed"),
        ("fit", "The temperature of the biased simulation. [unit: K]"),
        ("fit", "a column of --columns"),
        ("learn", "[default: 30 for force-field; 15 for potential]"),
        ("learn", "[default: 330] (potential, mixture) kT, in the units of the energy. [default: 1]"),
        ("export", "--format torchscript|plumed|lammps|html"),
    ],
)
def test_help_follows_from_declarations(command_name, expected, capsys):
    assert expected in " ".join(invoke_command(capsys, command_name, "--help").out.split()).replace("- ", "-")


@pytest.mark.parametrize(
    ("command_line", "flag"),
    [
        ("calibrate table.csv --out out --molar-mass 80", "--property"),
        ("calibrate table.csv --out out --property viscosity", "--molar-mass"),
        ("export fit.grain --out out", "--format"),
    ],
)
def test_missing_required_option_is_reported(command_line, flag, capsys):
    assert f"Missing option '{flag}'" in invoke_command(capsys, *command_line.split(), expected_status=2).err


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("fit", {}),
        ("fit --no-repair --ard --no-pbc", {"repair": False, "ard": True, "no_pbc": True}),
        ("fit --max-kernels 0 --begin 0", {"max_kernels": 0, "begin": 0.0}),
        ("fit --element CL=Cl --element B=72", {"elements": {"CL": "Cl", "B": "72"}}),
        ("fit --columns a --columns b --top c", {"columns": [Path("a"), Path("b")], "top": Path("c")}),
        ("learn --force-field a.xml --force-field b.xml", {"force_field": ["a.xml", "b.xml"]}),
        (
            "calibrate --property viscosity --molar-mass 80 --column temperature=T --prior sigma=0.3:0.4",
            {"property": "viscosity", "molar_mass": 80.0, "columns": {"temperature": "T"}, "priors": ["sigma=0.3:0.4"]},
        ),
    ],
)
def test_only_given_options_become_keywords(command_line, expected, parse_keywords):
    assert parse_keywords(command_line) == expected


@pytest.mark.parametrize(("model_name", "text", "expected"), [("conflicting", "0.25", 0.25), ("vae", "1", "1")])
def test_shared_name_has_the_type_of_the_selected_model(model_name, text, expected, conflicting_model, parse_keywords):
    assert parse_keywords(f"fit --model {model_name} --noise {text}") == {"model": model_name, "noise": expected}
