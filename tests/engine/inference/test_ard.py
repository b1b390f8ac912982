from types import SimpleNamespace

import numpy as np
import pytest

from engine.core.parallel import split_into_slices
from engine.inference.ard import update_regressions

TRUE_WEIGHTS = np.array([2.0, 0, 0, -1.0, 0, 0])
IS_RELEVANT = TRUE_WEIGHTS != 0
NOISE_STD = 0.3
SAMPLE_COUNT = 400
# Large enough for `update_regressions` to split the batch into chunks.
BATCH_SIZE = 4_000


@pytest.fixture(scope="module")
def sparse_regression():
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((SAMPLE_COUNT, len(TRUE_WEIGHTS)))
    targets = inputs @ TRUE_WEIGHTS + rng.normal(0, NOISE_STD, SAMPLE_COUNT)
    table = np.column_stack([inputs, targets])
    precisions = np.ones((1, len(TRUE_WEIGHTS)))
    noise_variances = np.ones(1)
    for _ in range(60):
        posterior = update_regressions(
            (table.T @ table)[None],
            sample_count=SAMPLE_COUNT,
            precisions=precisions,
            noise_variances=noise_variances,
            min_noise_variance=1e-9,
        )
        precisions = posterior.precisions
        noise_variances = posterior.noise_variances
    return SimpleNamespace(inputs=inputs, targets=targets, posterior=posterior)


@pytest.fixture(scope="module")
def batch():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(BATCH_SIZE, 9, 30))
    return SimpleNamespace(
        gram=values @ values.mT,
        precisions=rng.uniform(1, 2, (BATCH_SIZE, 8)),
        noise_variances=rng.uniform(1, 2, BATCH_SIZE),
    )


def update_batch(batch, indices):
    return update_regressions(
        batch.gram[indices],
        sample_count=30,
        precisions=batch.precisions[indices],
        noise_variances=batch.noise_variances[indices],
        min_noise_variance=1e-4,
    )


def test_relevant_weights_match_least_squares(sparse_regression):
    expected, *_ = np.linalg.lstsq(sparse_regression.inputs[:, IS_RELEVANT], sparse_regression.targets)
    np.testing.assert_allclose(sparse_regression.posterior.mean[0, IS_RELEVANT], expected, atol=0.005)


def test_relevant_weights_have_least_squares_variance(sparse_regression):
    variances = np.diag(sparse_regression.posterior.covariance[0])
    np.testing.assert_allclose(variances[IS_RELEVANT], NOISE_STD**2 / SAMPLE_COUNT, rtol=0.25)


def test_irrelevant_weights_are_pruned(sparse_regression):
    (precisions,) = sparse_regression.posterior.precisions
    assert precisions[~IS_RELEVANT].min() > 500 * precisions[IS_RELEVANT].max()


def test_chunked_means_match_ridge_regression(batch):
    penalties = (batch.noise_variances[:, None] * batch.precisions)[:, None] * np.eye(8)
    expected = np.linalg.solve(batch.gram[:, :-1, :-1] + penalties, batch.gram[:, :-1, -1:]).squeeze(-1)
    np.testing.assert_allclose(update_batch(batch, slice(None)).mean, expected, atol=1e-10)


def test_kl_divergence_is_additive_over_chunks(batch):
    halves = [update_batch(batch, half) for half in split_into_slices(BATCH_SIZE, BATCH_SIZE // 2)]
    assert update_batch(batch, slice(None)).kl_divergence == pytest.approx(sum(half.kl_divergence for half in halves))
