"""The external field and the training configuration that the user has selected."""

import numpy as np

from engine.core.types import Array
from engine.models.ising.estimator import IsingEstimator
from engine.models.ising.field_fit import FieldFit
from engine.models.ising.predictor import IsingPredictor
from engine.runs.spin_run import SpinRun
from explorer.session.dispatcher import Published
from explorer.session.session import Session
from explorer.session.view_state import ViewState

MAX_CONFIGURATION_COUNT = 100


class SpinSelection(ViewState):
    field_index: Published[int] = Published(0)
    """Of the fitted field nearest the requested one. It changes while a replay adds fields."""
    row_index: Published[int] = Published(0)
    """Into `configurations`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._requested_field = 0.0
        session.subscribe(self._update_indices, Session.run)

    @property
    def estimator(self) -> IsingEstimator:
        return self.session.get_estimator(IsingEstimator)

    @property
    def run(self) -> SpinRun:
        return self.session.get_run(SpinRun)

    @property
    def predictor(self) -> IsingPredictor:
        predictor = self.run.predictor
        assert isinstance(predictor, IsingPredictor)
        return predictor

    @property
    def fitted_fields(self) -> Array:
        """Up to the displayed step."""
        return self.predictor.field_axis.positions

    @property
    def field(self) -> float:
        return float(self.fitted_fields[self.field_index])

    @property
    def fit(self) -> FieldFit:
        return self.predictor.fits[self.field_index]

    @property
    def configurations(self) -> Array:
        """The displayed training data at `field`, as (configurations, sites)."""
        return self.estimator.dataset.values[self.field_index, :MAX_CONFIGURATION_COUNT]

    @property
    def link_point(self) -> tuple[float, ...]:
        return () if self._requested_field == 0 else (self._requested_field,)

    def restore_point(self, point: tuple[float, ...]) -> None:
        self.select_field(point[0])

    def select_field(self, field: float) -> None:
        self._requested_field = field
        self._update_indices()

    def select_row(self, row_index: int) -> None:
        """`row_index` is clipped to the displayed configurations."""
        self.row_index = int(np.clip(row_index, 0, len(self.configurations) - 1))

    def _update_indices(self) -> None:
        with self.dispatcher.coalesce_updates():
            self.field_index = int(np.abs(self.fitted_fields - self._requested_field).argmin())
            self.select_row(self.row_index)
