"""Models that coarse-grain a ring of spins."""

from typing import Protocol

import numpy as np

from engine.core.types import Array
from engine.models.protocols.generative import FieldDependentModel, GenerativeModel


class SingleFieldSpinModel(GenerativeModel, Protocol):
    """The model at one external field. Spins are ±1, of shape (configurations, sites)."""

    def encode_spins(self, fine_spins: Array, rng: np.random.Generator) -> Array:
        """One draw from p(X | x) for each fine configuration x."""

    def decode_spins(self, coarse_spins: Array, rng: np.random.Generator) -> Array:
        """One draw from p(x | X) for each coarse configuration X."""


class SpinModel(FieldDependentModel, Protocol):
    """Maps between fine and coarse spins, for each fitted field."""

    @property
    def fine_site_count(self) -> int: ...

    @property
    def coarse_site_count(self) -> int: ...

    def select_field(self, field: float | None) -> SingleFieldSpinModel: ...
