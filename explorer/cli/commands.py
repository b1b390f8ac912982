"""The commands of `grainscope`. Each imports the engine's modules when it runs, so that --help answers at once.

`**options` receives those options of explorer.cli.declarations that were given. A docstring is the command's help.
"""

import json
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import engine
from explorer.cli import terminal
from explorer.cli.application import CommandFunction, run_application

if TYPE_CHECKING:
    from engine.core.types import JsonValue

type OptionValue = Any
"""Its type is known only at run time, from the declaration against which the engine validates it."""

LOOPBACK_ADDRESS = "127.0.0.1"

# With readable=False the engine checks a path, and reports the cause in one line.
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run file.", readable=False)]
OutputOption = Annotated[Path, typer.Option(help="The file to write.", readable=False)]
PortOption = Annotated[
    int | None, typer.Option(min=1, max=65535, help="The port to listen on. [default: 5006, or a free one]")
]
BrowserOption = Annotated[bool, typer.Option(help="Open the page in a browser.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run independent tasks on the cluster of this Dask scheduler.")
]


def serve_by_default(context: typer.Context, *, port: PortOption = None, browser: BrowserOption = True) -> None:
    """Bayesian coarse-graining of molecular simulations. Without a command, opens the explorer."""
    if context.invoked_subcommand is None:
        serve_explorer(port=port, browser=browser)


def serve_explorer(
    run: Annotated[Path | None, typer.Argument(metavar="RUN", help="A run file to show.", readable=False)] = None,
    *,
    port: PortOption = None,
    browser: BrowserOption = True,
    address: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 accepts connections from other machines.")
    ] = LOOPBACK_ADDRESS,
    host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:PORT]", help="A host name by which clients reach this server. Repeatable."),
    ] = None,
) -> None:
    """Open the explorer."""
    if run is not None:
        # Reject an invalid file before the server starts.
        engine.info(run)
    from explorer.app.server import serve_forever

    serve_forever(run_path=run, address=address, port=port, hosts=host or [], open_browser=browser)


def fit_model(
    data: Annotated[list[Path], typer.Argument(metavar="DATA", help="Trajectory files, in order.", readable=False)],
    *,
    out: OutputOption,
    add_to: Annotated[
        Path | None,
        typer.Option(
            metavar="RUN", help="Also fit this run's frames. Its settings become the defaults.", readable=False
        ),
    ] = None,
    scheduler: SchedulerOption = None,
    **options: OptionValue,
) -> None:
    """Fit a coarse model to a trajectory."""
    from engine.core.errors import require_choice
    from engine.runs.model_registry import get_registrations

    if "model" in options:
        require_choice("`model`", options["model"], get_registrations("fit"))
    with terminal.show_progress_bars() as progress, engine.executing(scheduler):
        run = engine.fit(data, add_to=add_to, out=out, progress=progress, **options)
    _print_summary(run.info(), "fit")
    _print_saved_path(out)


def learn_model(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET",
            help="A structure file (the force-field model), double-well (the potential model), "
            "two-gaussians (the mixture model), or a run to continue.",
        ),
    ],
    *,
    out: OutputOption,
    **options: OptionValue,
) -> None:
    """Learn a generative model from an energy alone. Ctrl+C saves the run so far."""
    with terminal.show_progress_bars() as progress, terminal.handle_interruption(out):
        run = engine.learn(target, out=out, progress=progress, **options)
    _print_summary(run.info(), "learn")
    _print_saved_path(out)


def calibrate_parameters(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Measurements, as CSV, TSV or xlsx.", readable=False)],
    *,
    out: OutputOption,
    scheduler: SchedulerOption = None,
    **options: OptionValue,
) -> None:
    """Calibrate Lennard-Jones parameters against measurements."""
    with terminal.show_progress_bars() as progress, engine.executing(scheduler):
        run = engine.calibrate(table, out=out, progress=progress, **options)
    _print_summary(run.info(), "calibrate")
    _print_saved_path(out)


def simulate_system(
    system: Annotated[
        str, typer.Argument(metavar="SYSTEM", help="ala2, ala15, hairpin, water, ising, argon, or krypton (synthetic).")
    ],
    *,
    out: OutputOption,
    frames: Annotated[
        int | None,
        typer.Option(help="The number of frames. [default: 500 for ala2, 300 for ala15, 9 for krypton, else 20]"),
    ] = None,
    platform: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The OpenMM platform for a molecule or water, such as CUDA or OpenCL. [default: one CPU thread]",
        ),
    ] = None,
    scheduler: SchedulerOption = None,
    **options: OptionValue,
) -> None:
    """Simulate a built-in system."""
    with terminal.show_progress_bars() as progress, engine.executing(scheduler):
        engine.simulate(system, frames=frames, platform=platform, out=out, progress=progress, **options)
    _print_saved_path(out)


def write_samples(
    run: RunArgument,
    *,
    out: OutputOption,
    count: Annotated[int, typer.Option("-n", "--count", help="The number of configurations.")] = 1000,
    **options: OptionValue,
) -> None:
    """Draw new configurations from a run."""
    _check_output_path(out, run)
    with terminal.show_progress_bars() as progress:
        engine.load(run).sample(count, out=out, progress=progress, **options)
    _print_saved_path(out)


def write_bands(
    run: RunArgument,
    observable: Annotated[str, typer.Argument(metavar="OBSERVABLE", help="One of those that the info command lists.")],
    *,
    out: OutputOption,
    scheduler: SchedulerOption = None,
    **options: OptionValue,
) -> None:
    """Write an observable and its credible band as CSV."""
    _check_output_path(out, run)
    with terminal.show_progress_bars() as progress, engine.executing(scheduler):
        engine.load(run).bands(observable, progress=progress, **options).save(out)
    _print_saved_path(out)


def export_run(
    run: RunArgument,
    *,
    out: Annotated[Path, typer.Option(help="The file to write or, for LAMMPS, the directory.", readable=False)],
    **options: OptionValue,
) -> None:
    """Write a run for another program."""
    if not out.is_dir():
        _check_output_path(out, run)
    engine.load(run).export(out=out, **options)
    _print_saved_path(out)


def compare_runs(first: RunArgument, second: RunArgument, **options: OptionValue) -> None:
    """Show how two runs differ, and how much their bands overlap."""
    with terminal.show_progress_bars() as progress:
        comparison = engine.compare(first, second, progress=progress, **options)
    _print_summary(comparison, "compare")


def print_info(
    run: RunArgument, *, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Describe a run."""
    summary = engine.info(run)
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
    else:
        _print_summary(summary, "info")


COMMANDS: dict[str, CommandFunction] = {
    "serve": serve_explorer,
    "fit": fit_model,
    "learn": learn_model,
    "calibrate": calibrate_parameters,
    "simulate": simulate_system,
    "sample": write_samples,
    "bands": write_bands,
    "export": export_run,
    "compare": compare_runs,
    "info": print_info,
}


def main() -> None:
    terminal.suppress_native_output()
    run_application(COMMANDS, serve_by_default, sys.argv[1:])


def _check_output_path(output_path: Path, run_path: Path) -> None:
    from engine.core.atomic import check_output_path

    check_output_path(output_path, [run_path])


def _print_summary(summary: Mapping[str, JsonValue], command_name: str) -> None:
    from engine.runs.sample_check_text import describe_sample_check
    from explorer.cli.flags import replace_keywords

    terminal.print_summary(describe_sample_check(summary), partial(replace_keywords, command_name=command_name))


def _print_saved_path(output_path: Path) -> None:
    typer.echo(f"Saved {output_path}")
