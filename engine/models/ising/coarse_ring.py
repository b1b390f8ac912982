"""The distribution of the coarse spins, p(X) ∝ exp(Σ θₜ φₜ(X)), and its Gibbs sampler.

A term φ is the sum over all sites of the product of one, two or three spins at fixed offsets.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.jit import jit_compile, jit_inline
from engine.core.types import Array

MAX_PAIR_DISTANCE = 15
MAX_TRIPLET_STEP = 3
FIELD_TERM_INDEX = 0
INTERACTION_TERM_SLICE = slice(1, None)
# Equilibrate a persistent chain at new coefficients.
BURN_IN_SWEEP_COUNT = 2
# Prevents overflow in the acceptance probability of a global flip.
MAX_FLIP_EXPONENT = 50.0


@dataclass(frozen=True)
class CoarseRing:
    site_count: int
    max_body_count: int

    @cached_property
    def term_offsets(self) -> Array:
        """Of shape (terms, 2): the offsets of a term's second and third spin from its first, or 0 for an absent spin.

        The field term comes first, then the pairs, then the triplets.
        """
        max_distance = min(MAX_PAIR_DISTANCE, (self.site_count - 1) // 2)
        offsets = [(0, 0)]
        if self.max_body_count >= 2:
            offsets += [(distance, 0) for distance in range(1, max(max_distance, 1) + 1)]
        if self.max_body_count >= 3:
            steps = range(1, min(MAX_TRIPLET_STEP, max_distance // 3) + 1)
            offsets += [(first_step, first_step + second_step) for first_step in steps for second_step in steps]
        return np.array(offsets)

    @property
    def term_count(self) -> int:
        return len(self.term_offsets)

    @property
    def term_names(self) -> list[str]:
        """The field is "h", a pair is its distance, and a triplet is its two steps, such as "1,2"."""
        return [_format_term_name(*offsets) for offsets in self.term_offsets.tolist()]

    def compute_features(self, spins: Array) -> Array:
        """φ, from shape (..., sites) to (..., terms)."""
        features = _compute_features(np.ascontiguousarray(spins).reshape(-1, self.site_count), self.term_offsets)
        return features.reshape(*spins.shape[:-1], -1)

    def sample_spins(
        self,
        chains: Array,
        coefficients: Array,
        sweep_count: int,
        rng: np.random.Generator,
        site_fields: Array | None = None,
    ) -> Array:
        """Advance `chains` in place, and return the state after each sweep, as (chains, sweep_count, sites).

        `site_fields` has the shape of `chains`, and adds Σ site_fieldsᵢ Xᵢ to the log-density.
        """
        if site_fields is None:
            site_fields = np.zeros(chains.shape)
        coefficients = np.ascontiguousarray(coefficients)
        return _run_gibbs_sweeps(chains, self.term_offsets, coefficients, site_fields, sweep_count, rng)


def _format_term_name(second_offset: int, third_offset: int) -> str:
    if third_offset:
        return f"{second_offset},{third_offset - second_offset}"
    return str(second_offset) if second_offset else "h"


@jit_inline
def _compute_term(tiled_spins: Array, site_count: int, second_offset: int, third_offset: int) -> int:
    """`tiled_spins` holds at least two copies of the ring, so that no index wraps."""
    total = 0
    for site in range(site_count):
        second_spin = tiled_spins[site + second_offset] if second_offset else 1
        third_spin = tiled_spins[site + third_offset] if third_offset else 1
        total += tiled_spins[site] * second_spin * third_spin
    return total


@jit_compile
def _compute_features(spins: Array, offsets: Array) -> Array:
    features = np.empty((len(spins), len(offsets)))
    for row in range(len(spins)):
        tiled_spins = np.concatenate((spins[row], spins[row]))
        for term in range(len(offsets)):
            features[row, term] = _compute_term(tiled_spins, spins.shape[1], offsets[term, 0], offsets[term, 1])
    return features


@jit_compile
def _run_gibbs_sweeps(
    chains: Array, offsets: Array, coefficients: Array, site_fields: Array, sweep_count: int, rng: np.random.Generator
) -> Array:
    site_count = chains.shape[1]
    samples = np.empty((len(chains), sweep_count, site_count), np.int8)
    for chain in range(len(chains)):
        # Three copies of the ring. The sweep runs over the middle one, so that no index wraps.
        spins = np.concatenate((chains[chain], chains[chain], chains[chain]))
        for sweep in range(-BURN_IN_SWEEP_COUNT, sweep_count):
            for site in range(site_count, 2 * site_count):
                local_field = site_fields[chain, site - site_count] + coefficients[FIELD_TERM_INDEX]
                for term in range(FIELD_TERM_INDEX + 1, len(offsets)):
                    second = offsets[term, 0]
                    third = offsets[term, 1]
                    if third == 0:
                        local_field += coefficients[term] * (spins[site + second] + spins[site - second])
                    else:
                        # The site is the first, the second or the third spin of a triplet.
                        as_first = spins[site + second] * spins[site + third]
                        as_second = spins[site - second] * spins[site - second + third]
                        as_third = spins[site - third] * spins[site - third + second]
                        local_field += coefficients[term] * (as_first + as_second + as_third)
                spin = 1 if rng.random() * (1 + np.exp(-2 * local_field)) < 1 else -1
                spins[site - site_count] = spins[site] = spins[site + site_count] = spin

            # A global flip moves between the two ordered states. It negates the terms with an odd number of spins.
            odd_terms = 0.0
            for site in range(site_count):
                odd_terms += site_fields[chain, site] * spins[site]
            for term in range(len(offsets)):
                second = offsets[term, 0]
                third = offsets[term, 1]
                if second == 0 or third > 0:
                    odd_terms += coefficients[term] * _compute_term(spins, site_count, second, third)
            if rng.random() * (1 + np.exp(min(2 * odd_terms, MAX_FLIP_EXPONENT))) < 1:
                spins *= -1

            for site in range(site_count):
                samples[chain, max(sweep, 0), site] = chains[chain, site] = spins[site]
    return samples
