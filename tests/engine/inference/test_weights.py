import subprocess
import sys

import numpy as np
import pytest
from scipy import special

from engine.inference.weights import compute_ess, compute_relative_ess, normalize_log_weights, resample_indices


def test_normalization_does_not_overflow(rng):
    log_weights = 1_000 + rng.standard_normal(20)
    normalized = normalize_log_weights(log_weights)
    np.testing.assert_allclose(normalized.weights, special.softmax(log_weights))
    assert normalized.log_normalizer == pytest.approx(special.logsumexp(log_weights))


@pytest.mark.parametrize(("weights", "expected"), [([2, 2, 2, 2], 4), ([0, 5, 0], 1), ([1, 3], 1.6)])
def test_ess_of_unnormalized_weights(weights, expected):
    assert compute_ess(np.array(weights, dtype=float)) == pytest.approx(expected)


def test_relative_ess_is_ess_per_weight(rng):
    log_weights = rng.standard_normal(50)
    assert compute_relative_ess(log_weights) == pytest.approx(compute_ess(np.exp(log_weights)) / 50)


def test_resampled_counts_are_within_one_of_expectation(rng):
    weights = rng.dirichlet(np.ones(30))
    counts = np.bincount(resample_indices(weights, 1_000, rng), minlength=30)
    assert np.abs(counts - 1_000 * weights).max() < 1


def test_import_loads_neither_numba_nor_scipy():
    script = "import sys, engine.inference.weights; print(sorted({'numba', 'scipy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
