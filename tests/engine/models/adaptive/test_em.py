from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats

from engine.geometry.grid import create_grid_points
from engine.models.adaptive.kernels import GaussianKernels
from tests.support.kernel_potentials import create_em


@pytest.fixture(scope="module")
def fit():
    """One latent dimension and one kernel. The noise of feature 2 depends on feature 1."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(2000, 1)) * [1.0, -0.7, 0.4] + rng.normal(0, 0.3, (2000, 3))
    features[:, 2] += 0.8 * features[:, 1]
    em = create_em(features, 1, rng, noise_neighbors=np.array([[3], [3], [1]]))
    em.add_kernel(GaussianKernels(centers=np.array([[0.5]]), widths=np.array([[0.2]])))
    elbos = []
    for _ in range(15):
        em.run_step()
        elbos.append(em.compute_elbo())
    return SimpleNamespace(features=features, model=em.model, elbos=elbos)


def test_elbo_increases_monotonically(fit):
    assert all(later > earlier for earlier, later in pairwise(fit.elbos))


def test_elbo_is_tight_lower_bound_on_log_likelihood(fit):
    grid = create_grid_points(400, 1)
    means = fit.model.decode(grid)
    covariance_factor = fit.model.decode(np.repeat(grid[:1], 3, axis=0), np.eye(3)) - means[0]
    noise_distribution = stats.multivariate_normal(cov=covariance_factor.T @ covariance_factor)
    log_joints = noise_distribution.logpdf(fit.features[:, None] - means) + fit.model.potential.compute_log_density(
        grid
    )
    log_likelihood = special.logsumexp(log_joints, axis=1).mean() - np.log(len(grid))
    assert 0 < log_likelihood - fit.elbos[-1] < 0.02
