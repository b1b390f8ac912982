import numpy as np
import pytest

from engine.models.adaptive.prior_sampling import sample_prior
from tests.support.kernel_potentials import create_random_potential


@pytest.mark.parametrize(("dimensions", "cell_count"), [(1, 500), (2, 200), (3, 60)])
def test_sample_means_match_brute_force(dimensions, cell_count, rng):
    tabulated = create_random_potential(dimensions, rng, cell_count)
    points = sample_prior(tabulated.potential, 20_000, rng)
    kernel_means = tabulated.potential.kernels.compute_values(points).mean(axis=1)
    np.testing.assert_allclose(kernel_means, tabulated.compute_kernel_means(), atol=0.015)
