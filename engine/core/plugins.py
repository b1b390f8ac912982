"""Installed packages that register models, observables or exporters."""

from functools import cache
from importlib.metadata import entry_points

ENTRY_POINT_GROUP = "grainscope.plugins"


@cache
def load_plugins() -> None:
    """Import each module in the entry-point group. A registry calls this before its first lookup."""
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        entry_point.load()
