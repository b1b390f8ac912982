"""Evenly spaced frame indices and times, in constant memory. A trajectory can have tens of millions of frames."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike

from engine.core.types import Array


@dataclass(frozen=True, eq=False)
class Progression(NDArrayOperatorsMixin):
    """An ascending arithmetic progression. Indexing computes only the requested terms; arithmetic computes all."""

    first: float
    step: float
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, key: slice | ArrayLike) -> Progression | Array:
        if isinstance(key, slice):
            terms = range(self.length)[key]
            return Progression(self.first + self.step * terms.start, self.step * terms.step, len(terms))
        key = np.asarray(key)
        indices = np.flatnonzero(key) if key.dtype == bool else np.where(key < 0, key + self.length, key)
        return self.first + self.step * indices

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.first + self.step * np.arange(self.length), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> object:
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options)


def create_progression(first: float, step: float, length: int) -> Array:
    """A `Progression`, which stands in for a one-dimensional array."""
    return cast(Array, Progression(first, step, length))
