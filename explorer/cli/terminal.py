"""The command's terminal output: progress bars, summaries and errors."""

import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from engine.core.types import JsonValue, Progress

INPUT_ERROR_STATUS = 2
INTERRUPTED_STATUS = 128 + signal.SIGINT
STREAM_DESCRIPTORS = {"stdout": 1, "stderr": 2}
INDENT = "  "


def exit_with_error(message: str) -> NoReturn:
    print(f"Error: {_replace_control_characters(message)}", file=sys.stderr)
    sys.exit(INPUT_ERROR_STATUS)


@contextmanager
def show_progress_bars() -> Iterator[Progress]:
    """One bar for each task, on standard error, if that is a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    task_ids: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:

        def report_progress(task: str, completed_count: int, total_count: int | None) -> None:
            if task not in task_ids:
                task_ids[task] = bars.add_task(task, total=total_count)
            bars.update(task_ids[task], completed=completed_count)

        yield report_progress


@contextmanager
def handle_interruption(output_path: Path) -> Iterator[None]:
    """Treat SIGTERM, which batch systems send, like Ctrl+C. If the block saved a run, print how to resume it."""
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    initial_time = _get_modification_time(output_path)
    try:
        yield
    except KeyboardInterrupt:
        if _get_modification_time(output_path) not in (None, initial_time):
            path = _replace_control_characters(shlex.quote(str(output_path)))
            print(f"Stopped, and saved. To resume: grainscope learn {path} --out {path}", file=sys.stderr)
        sys.exit(INTERRUPTED_STATUS)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def print_summary(summary: Mapping[str, JsonValue], rewrite_text: Callable[[str], str], indent: str = "") -> None:
    """One aligned line for each entry that has a value, after passing the value through `rewrite_text`."""
    label_width = max(map(len, summary), default=0) + len(INDENT)
    for key, value in summary.items():
        label = indent + _replace_control_characters(key).replace("_", " ").ljust(label_width)
        if isinstance(value, Mapping):
            print(label.rstrip())
            print_summary(value, rewrite_text, indent + INDENT)
        elif value not in ([], (), None):
            # Each note is a sentence.
            text = _format_value(value, separator=" " if key == "notes" else ", ")
            print(label + _replace_control_characters(rewrite_text(text)))


def suppress_native_output() -> None:
    """Discard what mdtraj's C readers write to descriptors 1 and 2. Python's streams move to duplicates of those."""
    with Path(os.devnull).open("w") as null_device:
        for name, descriptor in STREAM_DESCRIPTORS.items():
            setattr(sys, name, os.fdopen(os.dup(descriptor), "w", buffering=1, errors="backslashreplace"))
            os.dup2(null_device.fileno(), descriptor)


def _get_modification_time(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _format_value(value: object, separator: str) -> str:
    if isinstance(value, list | tuple):
        return separator.join(_format_value(item, separator) for item in value)
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _replace_control_characters(text: str) -> str:
    """A name from an input file must not inject terminal escape sequences."""
    return "".join(character if character.isprintable() else "?" for character in text)
