"""Normalized histograms of observable values."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import ClassVar

import numpy as np

from engine.core.quantities import Quantity
from engine.core.types import Array, Bins
from engine.observables.axes import Axis, compute_bin_centers
from engine.observables.backbone import BASINS, assign_basins
from engine.observables.observable import Observable

type ObservableValues = dict[str, Array]
"""For each observable's name, an array of shape (frames, values per frame)."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Histogram(ABC):
    """A binning of one or two observables. It holds no counts, so it applies to any set of frames."""

    max_value: ClassVar[float] = np.inf

    name: str
    observables: Mapping[str, Observable]
    column: int | None = None
    """The column of values that counts. None pools all columns."""

    @property
    @abstractmethod
    def axes(self) -> tuple[Axis, ...]: ...

    @property
    @abstractmethod
    def quantity(self) -> Quantity: ...

    @property
    @abstractmethod
    def cell_volume(self) -> float: ...

    @abstractmethod
    def assign_cells(self, *values: Array) -> Array:
        """The flat cell index of each value. A value outside all cells gets the number of cells."""

    def compute_density(self, values: ObservableValues, weights: Array | None = None) -> Array:
        """Normalized over all frames, so that it integrates to less than 1 if some lie outside the cells."""
        columns = slice(None) if self.column is None else [self.column]
        cells = self.assign_cells(*(values[name][:, columns] for name in self.observables))
        frame_count, column_count = cells.shape
        if weights is None:
            weights = np.ones(frame_count)
        shape = tuple(len(axis.positions) for axis in self.axes)
        cell_count = prod(shape)
        masses = np.bincount(cells.ravel(), np.repeat(weights, column_count), cell_count + 1)
        return masses[:cell_count].reshape(shape) / (masses.sum() * self.cell_volume)


@dataclass(frozen=True, eq=False, kw_only=True)
class DensityHistogram(Histogram):
    """A probability density. Its observables share their bins and their unit."""

    bins: Bins

    @property
    def axes(self) -> tuple[Axis, ...]:
        centers = compute_bin_centers(self.bins)
        return tuple(Axis(Quantity(each.label, each.unit), centers) for each in self.observables.values())

    @property
    def quantity(self) -> Quantity:
        unit = next(iter(self.observables.values())).unit
        if not unit:
            return Quantity("density")
        denominator = unit if unit.isalpha() else f"({unit})"
        exponent = f"^{len(self.observables)}" if len(self.observables) > 1 else ""
        return Quantity("density", f"1/{denominator}{exponent}")

    @property
    def cell_volume(self) -> float:
        low, high, count = self.bins
        return ((high - low) / count) ** len(self.observables)

    def assign_cells(self, *values: Array) -> Array:
        low, high, count = self.bins
        cells = np.zeros(values[0].shape, dtype=np.intp)
        is_inside = np.ones(values[0].shape, dtype=bool)
        for observable, axis_values in zip(self.observables.values(), values, strict=True):
            offsets = axis_values.astype(float) - low
            if observable.period is not None:
                offsets -= observable.period * np.floor(offsets / observable.period)
            indices = np.floor(offsets * (count / (high - low)))
            # As in NumPy, the last bin includes its upper edge, where a bounded quantity can have a point mass.
            is_inside &= (indices >= 0) & ((indices < count) | (axis_values == high))
            cells = cells * count + np.where(is_inside, np.minimum(indices, count - 1), 0).astype(np.intp)
        return np.where(is_inside, cells, count ** len(values))


@dataclass(frozen=True, eq=False, kw_only=True)
class BasinHistogram(Histogram):
    """The population of each basin of the Ramachandran plot."""

    max_value: ClassVar[float] = 1.0

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (Axis(Quantity("basin"), np.array(BASINS)),)

    @property
    def quantity(self) -> Quantity:
        return Quantity("population", "fraction")

    @property
    def cell_volume(self) -> float:
        return 1.0

    def assign_cells(self, *values: Array) -> Array:
        return assign_basins(*values)
