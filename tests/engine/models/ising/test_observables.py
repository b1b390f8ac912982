import numpy as np
import pytest

from engine.models.ising.observables import CORRELATION_COLUMNS, MAGNETIZATION_COLUMN, compute_spin_observables


@pytest.mark.parametrize(("site_count", "max_distance"), [(11, 5), (64, 16)])
def test_observables_match_direct_sums(rng, site_count, max_distance):
    spins = rng.choice([-1, 1], (20, site_count))
    expected = [(spins * np.roll(spins, distance, axis=1)).mean(axis=1) for distance in range(1, max_distance + 1)]
    observables = compute_spin_observables(spins)
    np.testing.assert_allclose(observables[:, MAGNETIZATION_COLUMN], spins.mean(axis=1))
    np.testing.assert_allclose(observables[:, CORRELATION_COLUMNS], np.transpose(expected), atol=1e-6)
