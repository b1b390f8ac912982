"""Models with a coarse-grained force field."""

from typing import TYPE_CHECKING, Protocol, Self

import numpy as np

from engine.core.types import Array, Progress
from engine.models.protocols.generative import AtomisticModel

if TYPE_CHECKING:
    from engine.forcefields.mapping import BeadMapping
    from engine.forcefields.potential import FunctionalForm, ThreeBodyTerm


class BeadModel(AtomisticModel, Protocol):
    """A potential between beads in the periodic box `mapping.mean_box`, with one bead per molecule."""

    @property
    def mapping(self) -> BeadMapping: ...

    @property
    def form(self) -> FunctionalForm: ...

    @property
    def three_body_term(self) -> ThreeBodyTerm:
        """At the fitted strength, with its prefactor in `energy_unit`."""

    @property
    def temperature(self) -> float | None:
        """That of the training frames in K, if it is known."""

    @property
    def energy_unit(self) -> str:
        """kJ/mol, or kT without a temperature."""

    @property
    def thermal_energy(self) -> float:
        """kT in `energy_unit`."""

    def convert_to_molar_energy(self, temperature: float | None) -> Self:
        """The model in kJ/mol. Raises `InputError` if `temperature` is needed, or contradicts the known one."""

    def compute_pair_potential(self, distances: Array) -> Array:
        """In `energy_unit`, at distances in nm."""

    def compute_energies(self, bead_positions: Array) -> Array:
        """In `energy_unit`, of configurations of shape (configurations, beads, 3)."""

    def sample_bead_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        """Of shape (sample_count, beads, 3), in nm, wrapped into the box."""
