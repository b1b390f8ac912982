"""Running the `grainscope` command in this process, which saves the start-up for each invalid input."""

import sys

import pytest

from explorer.cli.application import run_application
from explorer.cli.commands import COMMANDS, serve_by_default


def invoke_command(capsys, *arguments, expected_status=0):
    """Return the captured output."""
    with pytest.MonkeyPatch.context() as monkeypatch, pytest.raises(SystemExit) as exit_info:
        # Typer installs its own hook.
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)
        run_application(COMMANDS, serve_by_default, [str(argument) for argument in arguments])
    output = capsys.readouterr()
    assert exit_info.value.code == expected_status, output.err
    return output
