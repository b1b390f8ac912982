from itertools import product

import numpy as np
import pytest
from scipy import special

from engine.models.ising.coarse_ring import CoarseRing

RING = CoarseRing(site_count=14, max_body_count=3)


@pytest.fixture(scope="module")
def states():
    return np.array(list(product((-1, 1), repeat=RING.site_count)), dtype=np.int8)


@pytest.fixture(scope="module")
def features(states):
    def shift_spins(offset):
        return np.roll(states, -offset, axis=1) if offset else 1

    products = [states * shift_spins(second) * shift_spins(third) for second, third in RING.term_offsets]
    return np.column_stack([each.sum(axis=1) for each in products])


@pytest.mark.parametrize(
    ("max_body_count", "expected"),
    [
        (1, ["h"]),
        (2, ["h", "1", "2", "3", "4", "5", "6"]),
        (3, ["h", "1", "2", "3", "4", "5", "6", "1,1", "1,2", "2,1", "2,2"]),
    ],
)
def test_term_names(max_body_count, expected):
    assert CoarseRing(site_count=14, max_body_count=max_body_count).term_names == expected


def test_features_match_their_definition(states, features):
    np.testing.assert_array_equal(RING.compute_features(states), features)


def test_gibbs_sampler_matches_enumeration(states, features, rng):
    coefficients = rng.normal(0, 0.08, RING.term_count)
    site_fields = rng.normal(0, 0.3, RING.site_count)
    probabilities = special.softmax(features @ coefficients + states @ site_fields)
    (samples,) = RING.sample_spins(states[:1].copy(), coefficients, 100_000, rng, site_fields[None])
    np.testing.assert_allclose(RING.compute_features(samples).mean(axis=0), probabilities @ features, atol=0.08)
    np.testing.assert_allclose(samples.mean(axis=0), probabilities @ states, atol=0.02)


def test_chains_end_at_their_last_sample(rng):
    chains = np.ones((3, RING.site_count), np.int8)
    samples = RING.sample_spins(chains, np.zeros(RING.term_count), 5, rng)
    np.testing.assert_array_equal(chains, samples[:, -1])
