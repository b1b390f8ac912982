"""The files that a fit reads."""

import os
from collections.abc import Iterator
from pathlib import Path

from engine.core.paths import get_record_sidecar_path, get_topology_sidecar_path
from engine.core.settings import Options

PATH_OPTIONS = ("top", "columns", "log_weights", "mix", "force_field")


def list_input_paths(data: object, options: Options) -> Iterator[Path]:
    """The existing files that a fit with these arguments reads."""
    # With a table, `log_weights` is the name of a column.
    names = [name for name in PATH_OPTIONS if name != "log_weights" or options.get("columns") is None]
    for value in (data, *map(options.get, names)):
        for source in _list_sources(value):
            if isinstance(source, str | os.PathLike) and (path := Path(source).expanduser()).is_file():
                candidates = (path, get_topology_sidecar_path(path), get_record_sidecar_path(path))
                yield from filter(Path.is_file, candidates)


def _list_sources(value: object) -> list[object]:
    if isinstance(value, list | tuple):
        return [source for item in value if not isinstance(item, float | int) for source in _list_sources(item)]
    if hasattr(value, "universe"):
        trajectory = getattr(value.universe, "trajectory", None)
        return [value.universe.filename, *getattr(trajectory, "filenames", [getattr(trajectory, "filename", None)])]
    return [value]
