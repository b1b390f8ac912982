"""The frames that the user has selected with the lasso, and the variable that colors all frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.core.types import Array
from engine.geometry.polygon import is_inside_polygon
from engine.observables.backbone import assign_basins
from explorer.session.dispatcher import Published
from explorer.session.view_state import ViewState

if TYPE_CHECKING:
    from explorer.session.selection import Selection

# The labels of the color variables.
TIME_VARIABLE = "time (frame)"
BASIN_VARIABLE = "basin"
LOG_WEIGHT_VARIABLE = "log-weight"
DIHEDRAL_VARIABLES = {"φ (°)": "phi", "ψ (°)": "psi"}
SHAPE_VARIABLES = {"Rg (nm)": "rg", "RMSD (nm)": "rmsd"}
USER_COLUMN_PREFIX = "your "

BASIN_BAR_HALF_WIDTH = 0.3
NO_INDICES = np.empty(0, dtype=int)


class FrameSelection(ViewState):
    indices: Published[Array] = Published(NO_INDICES)
    """Into the displayed dataset."""
    color_variable: Published[str | None] = Published(None)
    """One of `color_variables`, or None."""

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection.session)
        self._selection = selection

    @property
    def color_variables(self) -> list[str]:
        dataset = self._selection.dataset
        variables = [TIME_VARIABLE]
        if self._selection.residue_labels:
            variables += [BASIN_VARIABLE, *DIHEDRAL_VARIABLES]
        variables += SHAPE_VARIABLES
        if np.ptp(dataset.weights) > 0:
            variables.append(LOG_WEIGHT_VARIABLE)
        return variables + [USER_COLUMN_PREFIX + name for name in dataset.column_names]

    def get_variable_values(self, variable: str) -> Array:
        """One value for each frame. Dihedrals and basins are those of `Selection.primary_residue_index`."""
        dataset = self._selection.dataset
        values = self._selection.observed_values
        if variable == TIME_VARIABLE:
            return dataset.frame_indices + 1
        if variable == LOG_WEIGHT_VARIABLE:
            return np.log(dataset.weights)
        if variable == BASIN_VARIABLE:
            return self._assign_basins(self._selection.primary_residue_index)
        if variable in DIHEDRAL_VARIABLES:
            return values[DIHEDRAL_VARIABLES[variable]][:, self._selection.primary_residue_index]
        if variable in SHAPE_VARIABLES:
            return values[SHAPE_VARIABLES[variable]][:, 0]
        return dataset.columns[dataset.column_names.index(variable.removeprefix(USER_COLUMN_PREFIX))]

    def select_in_polygon(self, x: Array, y: Array, vertices_x: Sequence[float], vertices_y: Sequence[float]) -> None:
        """Select the frames that have a point inside the polygon. `x` and `y` have the shape (frames, points)."""
        is_inside = is_inside_polygon(x, y, np.array(vertices_x), np.array(vertices_y))
        self.indices = np.flatnonzero(is_inside.any(axis=1))

    def select_in_histogram(self, observable: str, vertices_x: Sequence[float]) -> None:
        """Select the frames that have a value within the horizontal extent of a lasso."""
        margin = 0.0
        if observable == "basins":
            values = self._assign_basins(self._selection.residue_indices)
            margin = BASIN_BAR_HALF_WIDTH
        elif observable in DIHEDRAL_VARIABLES.values():
            values = self._selection.observed_values[observable][:, self._selection.residue_indices]
        else:
            values = self._selection.observed_values[observable]
        is_inside = (values >= min(vertices_x) - margin) & (values <= max(vertices_x) + margin)
        self.indices = np.flatnonzero(is_inside.any(axis=1))

    def reset_for_new_dataset(self) -> None:
        self.indices = NO_INDICES
        if self.color_variable not in self.color_variables:
            self.color_variable = None

    def _assign_basins(self, residue_indices: int | list[int]) -> Array:
        values = self._selection.observed_values
        return assign_basins(values["phi"][:, residue_indices], values["psi"][:, residue_indices])
