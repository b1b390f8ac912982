from itertools import product

import numpy as np
import pytest
from scipy import special

from engine.simulation.ising import IsingRing

SMALL_RING = IsingRing(field=0.7, site_count=12, interaction_range=3)
ALL_SPINS = np.array(list(product((-1, 1), repeat=SMALL_RING.site_count)))


def compute_moments(spins, max_distance):
    """Each configuration's magnetization, followed by its correlations at distances from 1 to `max_distance`."""
    correlations = [(spins * np.roll(spins, distance, axis=1)).mean(axis=1) for distance in range(1, max_distance + 1)]
    return np.column_stack([spins.mean(axis=1), *correlations])


@pytest.fixture(scope="module")
def log_weights():
    bond_terms = sum(
        coupling * ALL_SPINS * np.roll(ALL_SPINS, distance, axis=1)
        for distance, coupling in enumerate(SMALL_RING.couplings, start=1)
    )
    return SMALL_RING.beta * (bond_terms + SMALL_RING.field * ALL_SPINS).sum(axis=1)


def test_partition_function_matches_enumeration(log_weights):
    assert SMALL_RING.log_partition_function == pytest.approx(special.logsumexp(log_weights))


def test_moments_match_enumeration(log_weights):
    expected = special.softmax(log_weights) @ compute_moments(ALL_SPINS, max_distance=6)
    moments = [SMALL_RING.magnetization, *SMALL_RING.compute_correlations(np.arange(1, 7))]
    np.testing.assert_allclose(moments, expected, atol=1e-6)


def test_default_ring_matches_reference_values():
    assert IsingRing().log_partition_function == pytest.approx(45.287238)
    assert IsingRing(field=1.0).magnetization == pytest.approx(0.592984, abs=1e-6)


def test_samples_have_exact_moments(rng):
    moments = compute_moments(IsingRing().sample_spins(20_000, rng), max_distance=4)
    np.testing.assert_allclose(moments.mean(axis=0), [0, 0.149875, 0.112100, 0.093820, 0.081587], atol=0.004)
