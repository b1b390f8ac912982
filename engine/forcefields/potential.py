"""The coarse-grained potential of a liquid, in kT.

U = Σ pairs [core(r) + Σ θₖ basisₖ(r)] + strength · Σ triplets g(r₁) g(r₂) (cos ω − cos ω₀)²

The second sum is the Stillinger-Weber three-body term, with the constants that the thesis uses for water.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline

from engine.core.constants import KJ_PER_KCAL, KJ_PER_MOL_K
from engine.core.types import Array
from engine.forcefields.parameters import BASIS_SIZES, ForceFieldParameters

WATER_STRENGTH_KJ_PER_MOL = 63.68316 * KJ_PER_KCAL
WATER_DECAY_LENGTH_NM = 0.1868649
WATER_CUTOFF_NM = 0.3759461
EQUILIBRIUM_COSINE = -0.487217
"""cos ω₀."""
REFERENCE_TEMPERATURE_K = 300.0
"""The temperature for which the constants of water were fitted."""

CORE_ENERGY_KT = 6.0
"""The repulsive core's energy at the contact distance."""
CORE_PLATEAU_FRACTION = 0.3
"""Below this fraction of the contact distance, the core is constant."""
BASIS_START_FRACTION = 0.8
"""Below this fraction of the contact distance, the basis functions are 0."""
SINE_TAPER_FRACTION = 0.08
"""The fraction of the basis's interval, at each end, over which the sines are tapered."""
KNOTS_PER_SPLINE = 5
"""A cubic B-spline spans five knots."""
TABLE_SIZE = 2048


class ThreeBodyTerm(NamedTuple):
    """prefactor · Σ g(r₁) g(r₂) (cos ω − cos ω₀)², with g(r) = exp(decay_length / (r − cutoff)) below the cutoff."""

    prefactor: float
    """In kT."""
    decay_length: float
    cutoff: float
    """0 if the term is disabled."""


class TabulatedPotential(NamedTuple):
    """The potential at given parameters, in the form that the Numba kernels take."""

    pair_table: Array
    """The pair energy at `TABLE_SIZE + 1` distances, uniform in r². The last two are at and beyond the cutoff."""
    cutoff: float
    three_body: ThreeBodyTerm


@dataclass(frozen=True, eq=False)
class FunctionalForm:
    """Everything that defines the potential except its parameters. Distances are in nm."""

    basis: str
    contact_distance: float
    """Approximately the shortest distance between two beads in the data."""
    cutoff: float
    three_body_scale: float
    """The length scale of the three-body term relative to that of water. 0 disables the term."""
    temperature: float
    """In K. It only converts water's three-body strength to kT, and so sets the scale of that parameter."""

    @property
    def basis_size(self) -> int:
        return BASIS_SIZES[self.basis]

    @property
    def three_body(self) -> ThreeBodyTerm:
        """The term at a strength of 1."""
        return ThreeBodyTerm(
            prefactor=WATER_STRENGTH_KJ_PER_MOL / (KJ_PER_MOL_K * self.temperature),
            decay_length=self.three_body_scale * WATER_DECAY_LENGTH_NM,
            cutoff=self.three_body_scale * WATER_CUTOFF_NM,
        )

    @cached_property
    def basis_table(self) -> Array:
        """The basis at the distances of `TabulatedPotential.pair_table`."""
        return self.compute_basis(self._table_distances)

    def compute_core(self, distances: Array) -> Array:
        """The fixed r⁻¹² repulsion, switched smoothly to 0 at the cutoff."""
        r = np.clip(distances, CORE_PLATEAU_FRACTION * self.contact_distance, self.cutoff)
        switch = ((self.cutoff**2 - r**2) / (self.cutoff**2 - self.contact_distance**2)) ** 2
        return CORE_ENERGY_KT * (self.contact_distance / r) ** 12 * switch

    def compute_basis(self, distances: Array) -> Array:
        """Of shape (distances, basis_size). Each function goes smoothly to 0 inside the core and at the cutoff."""
        min_distance = BASIS_START_FRACTION * self.contact_distance
        r = np.clip(distances, min_distance, self.cutoff)
        if self.basis == "sines":
            fractions = (r[:, None] - min_distance) / (self.cutoff - min_distance)
            taper = np.sin(np.pi / 2 * np.minimum(np.minimum(fractions, 1 - fractions) / SINE_TAPER_FRACTION, 1))
            return taper * np.sin(np.pi * fractions * np.arange(1, self.basis_size + 1))
        # The knots are uniform in 1/r, because the first coordination shell is narrower than the outer ones.
        knots = 1 / np.linspace(1 / min_distance, 1 / self.cutoff, self.basis_size + KNOTS_PER_SPLINE - 1)
        splines = [
            BSpline.basis_element(knots[start : start + KNOTS_PER_SPLINE], extrapolate=False)(r)
            for start in range(self.basis_size)
        ]
        return np.nan_to_num(np.column_stack(splines))

    def compute_pair_potential(self, distances: Array, parameters: Array) -> Array:
        pair_coefficients = ForceFieldParameters.from_vector(parameters).pair_coefficients
        return self.compute_core(distances) + self.compute_basis(distances) @ pair_coefficients

    def tabulate_potential(self, parameters: Array) -> TabulatedPotential:
        named_parameters = ForceFieldParameters.from_vector(parameters)
        prefactor = self.three_body.prefactor * named_parameters.three_body_strength
        return TabulatedPotential(
            pair_table=self._core_table + self.basis_table @ named_parameters.pair_coefficients,
            cutoff=self.cutoff,
            three_body=self.three_body._replace(prefactor=prefactor),
        )

    @property
    def _table_distances(self) -> Array:
        """Uniform in r², so that a lookup needs no square root."""
        return self.cutoff * np.sqrt(np.arange(TABLE_SIZE + 1) / (TABLE_SIZE - 1))

    @cached_property
    def _core_table(self) -> Array:
        return self.compute_core(self._table_distances)
