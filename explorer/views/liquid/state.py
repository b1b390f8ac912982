"""The spherical shell that the user has selected in the radial distribution function."""

import numpy as np

from engine.models.liquid.estimator import LiquidEstimator
from engine.models.liquid.snapshot import LiquidSnapshot
from explorer.session.dispatcher import Published
from explorer.session.view_state import ViewState

SHELL_WIDTH_PER_SPACING = 0.15


class ShellSelection(ViewState):
    distance: Published[float | None] = Published(None)
    """The mean radius of the shell, in nm."""
    is_showing_molecules: Published[bool] = Published(False)

    @property
    def estimator(self) -> LiquidEstimator:
        return self.session.get_estimator(LiquidEstimator)

    @property
    def snapshot(self) -> LiquidSnapshot:
        """That of the displayed iteration."""
        return self.session.require_run().history[-1]

    @property
    def shell_width(self) -> float:
        """In nm."""
        return SHELL_WIDTH_PER_SPACING * self.estimator.mapping.mean_spacing

    @property
    def link_point(self) -> tuple[float, ...]:
        return () if self.distance is None else (self.distance,)

    def restore_point(self, point: tuple[float, ...]) -> None:
        self.select_distance(point[0])

    def select_distance(self, distance: float) -> None:
        """`distance` is clipped to the range of the radial distribution function."""
        _, max_distance, _ = self.estimator.observables.resolve_bins("rdf")
        self.distance = float(np.clip(distance, 0, max_distance))
