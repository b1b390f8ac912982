"""A long-range Ising ring, solved and sampled exactly by its transfer matrix.

U = −Σₖ (Jₖ / 2) Σᵢ xᵢ xᵢ₊ₖ − μ Σᵢ xᵢ,  with Jₖ ∝ k^−decay_exponent for k up to `interaction_range`.

A state of the transfer matrix is a window of `interaction_range` consecutive spins. Bit 0 of its index is the last
spin of the window.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.types import Array

SWEEP_FIELDS = np.linspace(-4, 4, 41).round(12)
"""The external fields at which `simulate` samples the ring."""


@dataclass(frozen=True)
class IsingRing:
    field: float = 0.0
    site_count: int = 64
    strength: float = 1.5
    decay_exponent: float = 0.8
    interaction_range: int = 8
    beta: float = 0.3

    @property
    def couplings(self) -> Array:
        """Jₖ / 2, the energy of one bond, for k from 1 to `interaction_range`."""
        power_law = np.arange(1, self.interaction_range + 1) ** -self.decay_exponent
        return self.strength * self.interaction_range ** (1 - self.decay_exponent) * power_law / power_law.sum() / 2

    @property
    def log_partition_function(self) -> float:
        return float(np.log(self._state_weights.sum()))

    @property
    def magnetization(self) -> float:
        return float(self._last_spins @ self._state_weights / self._state_weights.sum())

    def compute_correlations(self, distances: Array) -> Array:
        """⟨xᵢ xᵢ₊ₖ⟩ for each k in `distances`."""
        spins = self._last_spins
        powers = self._transfer_matrix_powers
        traces = [spins @ (powers[k] * powers[self.site_count - k].T) @ spins for k in distances]
        return np.array(traces) / self._state_weights.sum()

    def sample_spins(self, sample_count: int, rng: np.random.Generator) -> Array:
        """Independent configurations, of shape (sample_count, site_count).

        The initial state is drawn from its marginal. Each spin is then drawn given the current state, and given that
        the ring returns to the initial state.
        """
        powers = self._transfer_matrix_powers
        initial_states = rng.choice(self._state_count, sample_count, p=self._state_weights / self._state_weights.sum())
        states = initial_states
        spins = np.empty((sample_count, self.site_count), np.int8)
        for site in range(self.site_count):
            successors = self._successors[states]
            return_weights = powers[self.site_count - 1 - site][successors, initial_states[:, None]]
            weights = powers[1][states[:, None], successors] * return_weights
            is_spin_down = rng.random(sample_count) * weights.sum(axis=1) < weights[:, 0]
            states = np.where(is_spin_down, successors[:, 0], successors[:, 1])
            spins[:, site] = self._last_spins[states]
        return spins

    @property
    def _state_count(self) -> int:
        return 2**self.interaction_range

    @cached_property
    def _state_spins(self) -> Array:
        """The spins of each state, from the last to the first."""
        bits = (np.arange(self._state_count)[:, None] >> np.arange(self.interaction_range)) & 1
        return 2 * bits - 1

    @property
    def _last_spins(self) -> Array:
        return self._state_spins[:, 0]

    @cached_property
    def _successors(self) -> Array:
        """The two states that follow each state: after a spin of −1, and after a spin of +1."""
        return (2 * np.arange(self._state_count)[:, None] + [0, 1]) % self._state_count

    @property
    def _state_weights(self) -> Array:
        """The unnormalized marginal probability of each state. Their sum is the partition function."""
        return np.diag(self._transfer_matrix_powers[self.site_count])

    @cached_property
    def _transfer_matrix_powers(self) -> list[Array]:
        """The powers from 0 to `site_count`. Each row of the transfer matrix has only two nonzero entries."""
        local_fields = self._state_spins @ self.couplings + self.field
        boltzmann_factors = np.exp(self.beta * np.outer(local_fields, [-1, 1]))
        powers = [np.eye(self._state_count)]
        for _ in range(self.site_count):
            powers.append(np.einsum("sn,snt->st", boltzmann_factors, powers[-1][self._successors]))
        return powers
