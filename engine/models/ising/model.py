"""The fitted Ising model: a coarse ring and a Bernoulli map for each field."""

from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array, Progress
from engine.models.ising.block_maps import (
    apply_majority_rule,
    compute_block_sums,
    compute_site_fields,
    sample_bernoulli_children,
)
from engine.models.ising.coarse_ring import CoarseRing
from engine.models.ising.parameters import IsingParameters

MAX_SAMPLED_SPIN_COUNT = 200_000_000
MAX_CHAIN_COUNT = 500
EQUILIBRATION_SWEEP_COUNT = 100
SWEEPS_PER_SAMPLE = 3
ENCODING_SWEEP_COUNT = 20


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SingleFieldIsingModel:
    """Implements `SingleFieldSpinModel`."""

    ring: CoarseRing
    ratio: int
    parameters: IsingParameters
    training_spins: Array
    """Of shape (configurations, sites). The sampler's chains start at their block majorities."""

    @property
    def max_sample_count(self) -> int:
        return MAX_SAMPLED_SPIN_COUNT // (self.ring.site_count * self.ratio)

    def sample_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        start_indices = rng.integers(len(self.training_spins), size=min(sample_count, MAX_CHAIN_COUNT))
        chains = apply_majority_rule(self.training_spins[start_indices], self.ratio, rng)
        self.ring.sample_spins(chains, self.parameters.coefficients, EQUILIBRATION_SWEEP_COUNT, rng)
        batches = []
        for completed_count in range(0, sample_count, len(chains)):
            progress("Sampling", completed_count, sample_count)
            self.ring.sample_spins(chains, self.parameters.coefficients, SWEEPS_PER_SAMPLE, rng)
            batches.append(self.decode_spins(chains, rng))
        return np.concatenate(batches)[:sample_count]

    def encode_spins(self, fine_spins: Array, rng: np.random.Generator) -> Array:
        site_fields = compute_site_fields(compute_block_sums(fine_spins, self.ratio), self.parameters.log_odds)
        chains = apply_majority_rule(fine_spins, self.ratio, rng)
        self.ring.sample_spins(chains, self.parameters.coefficients, ENCODING_SWEEP_COUNT, rng, site_fields)
        return chains

    def decode_spins(self, coarse_spins: Array, rng: np.random.Generator) -> Array:
        return sample_bernoulli_children(coarse_spins, self.ratio, self.parameters.log_odds, rng)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class IsingModel:
    """Implements `SpinModel`."""

    fields: Array
    """Those that have been fitted, in ascending order."""
    field_models: tuple[SingleFieldIsingModel, ...]

    @property
    def fine_site_count(self) -> int:
        return self.coarse_site_count * self.select_field(None).ratio

    @property
    def coarse_site_count(self) -> int:
        return self.select_field(None).ring.site_count

    @property
    def max_sample_count(self) -> int:
        return self.select_field(None).max_sample_count

    def select_field(self, field: float | None) -> SingleFieldIsingModel:
        return self.field_models[find_field_index(self.fields, field)]

    def sample_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        return self.select_field(None).sample_positions(sample_count, rng, progress)


def find_field_index(fitted_fields: Array, field: float | None) -> int:
    """The index of `field`, which must have been fitted. With None, that of the field nearest 0."""
    index = int(np.abs(fitted_fields - (field or 0.0)).argmin())
    if field is not None and not np.isclose(fitted_fields[index], field):
        raise InputError(
            f"No model was fitted at `field={field:g}`. The nearest fitted field is {fitted_fields[index]:g}."
        )
    return index
