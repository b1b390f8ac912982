"""Typed access to the displayed step of a potential's fit. The user selects nothing in these views."""

from collections.abc import Sequence

import numpy as np

from engine.core.types import Array
from engine.models.learn.coordinate_estimator import CoordinateEstimator
from engine.models.learn.coordinate_model import CoordinateModel
from engine.models.learn.snapshots import CoordinateSnapshot
from explorer.session.view_state import ViewState


class CoordinateState(ViewState):
    @property
    def estimator(self) -> CoordinateEstimator[CoordinateSnapshot, CoordinateModel]:
        estimator = self.session.require_untrained_run().estimator
        assert isinstance(estimator, CoordinateEstimator)
        return estimator

    @property
    def history(self) -> Sequence[CoordinateSnapshot]:
        """Up to the displayed step."""
        return self.session.require_run().history

    @property
    def snapshot(self) -> CoordinateSnapshot:
        return self.history[-1]

    @property
    def model_plane(self) -> Array:
        """−ln q(x), on the grid of the estimator's `energy_plane`."""
        preview = self.session.preview
        assert isinstance(preview, np.ndarray)
        return preview
