"""Grainscope's page, notebook display and command. All statistics are computed in `engine`.

Examples
--------
>>> from explorer import explore
>>> explore("trajectory.xtc", top="structure.pdb")
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer.app.notebook import explore

__all__ = ["explore"]


def __getattr__(name: str) -> object:
    # Panel is imported on first use, so that commands start quickly.
    if name != "explore":
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    from explorer.app.notebook import explore

    return explore
