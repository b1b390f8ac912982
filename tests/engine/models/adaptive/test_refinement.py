from types import SimpleNamespace

import numpy as np
import pytest

from engine.models.adaptive.refinement import iterate_refinements
from tests.support.kernel_potentials import create_em

NOISE_STD = 0.2
MAX_KERNEL_COUNT = 30


@pytest.fixture(scope="module", params=[1, 2, 3])
def fit(request):
    """Two clusters along the first of `request.param` latent axes."""
    dimensions = request.param
    rng = np.random.default_rng(0)
    is_minor = rng.random(600) < 0.25
    points = rng.normal(0, 0.3, (600, dimensions))
    points[:, 0] += np.where(is_minor, 1.5, -0.5)
    loadings = rng.standard_normal((dimensions, 12))
    features = points @ loadings + rng.normal(0, NOISE_STD, (600, 12))
    history = list(iterate_refinements(create_em(features, dimensions, rng), MAX_KERNEL_COUNT, rng))
    return SimpleNamespace(history=history, model=history[-1].model, loadings=loadings, minor_fraction=is_minor.mean())


def test_stops_before_kernel_limit(fit):
    assert 1 < len(fit.history) < MAX_KERNEL_COUNT


def test_last_snapshot_has_max_evidence(fit):
    assert fit.history[-1].log_evidence == max(snapshot.log_evidence for snapshot in fit.history)


def test_recovers_noise_std(fit):
    np.testing.assert_allclose(np.sqrt(fit.model.linear_map.noise_variances), NOISE_STD, rtol=0.2)


def test_recovers_cluster_populations(fit, rng):
    points = fit.model.decode(fit.model.sample_latent(20_000, rng)) @ np.linalg.pinv(fit.loadings)
    assert (points[:, 0] > 0.5).mean() == pytest.approx(fit.minor_fraction, abs=0.03)
