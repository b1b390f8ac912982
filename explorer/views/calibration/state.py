"""The Lennard-Jones parameters that the user has selected."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.core.types import Array
from engine.models.calibration.estimator import CalibrationEstimator
from engine.models.calibration.model import CalibrationModel
from engine.models.calibration.snapshots import CalibrationSnapshot
from explorer.components import theme
from explorer.session.dispatcher import Published
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.session.view_state import ViewState


class ParameterSelection(ViewState):
    point: Published[Array | None] = Published(None)
    """(ε/k in K, σ in nm). It is always None for a user's forward model, which a run may not hold."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.subscribe(self._clear_point, Session.untrained_run, requires=Requirement.DATA)

    @property
    def estimator(self) -> CalibrationEstimator:
        return self.session.get_estimator(CalibrationEstimator)

    @property
    def history(self) -> Sequence[CalibrationSnapshot]:
        """Up to the displayed stage."""
        return self.session.require_run().history

    @property
    def model(self) -> CalibrationModel:
        model = self.session.require_run().model
        assert isinstance(model, CalibrationModel)
        return model

    @property
    def active_group_labels(self) -> list[str]:
        """Those of the first grouping that are not left out, in the order of the hierarchical model's groups."""
        table = self.estimator.problem.active_table
        return list(table.split_by_group()) if table.grouping_names else []

    @property
    def link_point(self) -> tuple[float, ...]:
        return () if self.point is None else tuple(self.point.tolist())

    def restore_point(self, point: tuple[float, ...]) -> None:
        self.select_point(point[0], point[-1])

    def select_point(self, epsilon: float, sigma: float) -> None:
        """A point is ignored unless both values are positive."""
        if self.estimator.problem.is_gas and epsilon > 0 and sigma > 0:
            self.point = np.array([epsilon, sigma], dtype=float)

    def get_group_colors(self, labels: Iterable[str]) -> list[str]:
        """`labels` belong to the first grouping."""
        return theme.get_group_colors(self.estimator.dataset.group_labels[:, :1], labels)

    def _clear_point(self) -> None:
        self.point = None
