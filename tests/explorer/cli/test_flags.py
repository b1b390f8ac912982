"""Messages name parameters as the command shows them."""

import json

import pytest

import engine
from explorer.cli.application import get_display_names
from explorer.cli.commands import COMMANDS
from explorer.cli.flags import replace_keywords
from tests.support.in_process_commands import invoke_command
from tests.support.structures import create_perchlorate_file

CALIBRATE = "calibrate {table} --property viscosity --molar-mass"


@pytest.fixture(scope="module")
def path_with_notes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("notes")
    engine.fit(create_perchlorate_file(directory), dimensions=1, out=directory / "fit.grain")
    return directory / "fit.grain"


@pytest.mark.parametrize(
    ("command_name", "text", "expected"),
    [
        ("fit", "`columns`", "--columns"),
        ("calibrate", "`columns`", "--column"),
        ("fit", "`add_to`", "--add-to"),
        ("export", "`model=vae`", "--model vae"),
        ("bands", "`rounds`", "--rounds"),
        ("bands", "`observable`", "OBSERVABLE"),
        ("fit", "`select=name CA`", "--select 'name CA'"),
        ("learn", "`energy`", "`energy`"),
    ],
)
def test_keyword_is_replaced_by_its_display_name(command_name, text, expected):
    assert replace_keywords(text, command_name, get_display_names(COMMANDS[command_name])) == expected


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        (
            "fit {frames} --model force-field",
            "Unknown --model 'force-field'. Choose from: adaptive, vae, liquid, ising.",
        ),
        ("fit {frames} --epochs 5", "The adaptive model has no setting --epochs. It has: --seed, --dimensions"),
        ("fit {frames} --frames 100000", "--frames is 100"),
        ("fit {frames} --dimensions 0", "--dimensions must be between"),
        ("fit {frames} --element XY=C", "--element names"),
        ("fit {frames} --bias-unit kT", "--bias-temperature and --bias-unit apply"),
        ("learn double-well --rounds 0", "--rounds must be between"),
        ("learn two-gaussians --tilt 1", "The mixture model has no setting --tilt"),
        (f"{CALIBRATE} 0.08", "--molar-mass must be between"),
        (f"{CALIBRATE} 83.8 --sheet first", "--sheet applies to a workbook"),
        ("simulate ising --frames 0", "--frames must be between"),
        ("simulate ising --seed -1", "--seed must be between"),
        ("simulate ising --platform CPU", "--platform does not apply to ising"),
        ("simulate hairpin --platform TPU", "--platform 'TPU' is not available"),
        ("sample {run} -n 0", "--count must be between"),
        ("sample {run} --field 1", "--field does not apply"),
        ("bands {run} phi --level 90", "--level must lie between"),
        ("bands {run} rg --residue ALA2", "takes no --residue"),
        ("bands {run} phi --bins 10 0 5", "--bins must run"),
        ("bands {run} phi --posterior exact", "Unknown --posterior"),
        ("export {run} --format plumed", "--model vae"),
        ("export {run} --format html --temperature 300", "--temperature does not apply"),
    ],
)
def test_error_names_the_flag(command_line, expected, run_path, tmp_path, capsys):
    paths = {"frames": engine.example("ala2"), "table": engine.example("krypton"), "run": run_path}
    arguments = [each.format(**paths) for each in command_line.split()]
    message = invoke_command(capsys, *arguments, "--out", tmp_path / "output.csv", expected_status=2).err
    assert expected in message
    assert "`" not in message


def test_compare_error_names_the_flag(run_path, capsys):
    message = invoke_command(capsys, "compare", run_path, run_path, "--level", 90, expected_status=2).err
    assert message.startswith("Error: --level must lie between")


def test_info_notes_name_the_flag(path_with_notes, capsys):
    output = invoke_command(capsys, "info", path_with_notes).out
    assert "--element overrides" in output
    assert "`" not in output


def test_info_json_keeps_the_stored_text(path_with_notes, capsys):
    output = invoke_command(capsys, "info", path_with_notes, "--json").out
    assert "`elements`" in output
    assert json.loads(output) == engine.info(path_with_notes)
