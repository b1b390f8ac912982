"""Assembling the Typer application from command functions, and running it.

A command function takes its arguments by position, its own options by keyword, and its declared options as `**options`.
Declarations import NumPy and all plugins, so they are loaded only for the command that is invoked.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter

import typer

from explorer.cli import terminal

type CommandFunction = Callable[..., None]


def run_application(
    commands: Mapping[str, CommandFunction], default_command: CommandFunction, arguments: Sequence[str]
) -> None:
    """An `InputError` ends the process with status 2 and one message, which names the command's flags."""
    command_name = next((argument for argument in arguments if argument in commands), "")
    try:
        create_application(commands, default_command, command_name)(arguments)
    except ValueError as error:
        from engine.core.errors import InputError
        from explorer.cli.flags import replace_keywords

        if not isinstance(error, InputError):
            raise
        display_names = get_display_names(commands.get(command_name, default_command))
        terminal.exit_with_error(replace_keywords(str(error), command_name, display_names))


def create_application(
    commands: Mapping[str, CommandFunction], default_command: CommandFunction, invoked_name: str
) -> typer.Typer:
    application = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    application.callback(invoke_without_command=True)(default_command)
    for name, function in commands.items():
        callback = _add_declared_options(function, name) if name == invoked_name else _do_nothing
        application.command(name, help=inspect.getdoc(function))(callback)
    return application


def get_display_names(function: CommandFunction) -> dict[str, str]:
    """How the usage shows each of a command's own parameters, by keyword."""
    return {
        each.name: f"--{each.name.replace('_', '-')}" if each.kind is Parameter.KEYWORD_ONLY else each.name.upper()
        for each in _list_own_parameters(function)
    }


def _add_declared_options(function: CommandFunction, command_name: str) -> CommandFunction:
    own_parameters = _list_own_parameters(function)
    if len(own_parameters) == len(inspect.signature(function).parameters):
        return function
    from explorer.cli.declarations import list_declared_options
    from explorer.cli.options import convert_values, create_parameter

    options = {option.primary_setting.name: option for option in list_declared_options(command_name)}
    # A plugin's setting must not replace a parameter such as `out`.
    for parameter in own_parameters:
        options.pop(parameter.name, None)

    def invoke_command(**values: object) -> None:
        function(**convert_values(options, values))

    declared_parameters = [create_parameter(option, command_name) for option in options.values()]
    vars(invoke_command)["__signature__"] = inspect.Signature([*own_parameters, *declared_parameters])
    return invoke_command


def _list_own_parameters(function: CommandFunction) -> list[Parameter]:
    return [each for each in inspect.signature(function).parameters.values() if each.kind is not Parameter.VAR_KEYWORD]


def _do_nothing() -> None:
    """The callback of a command that is only listed."""
