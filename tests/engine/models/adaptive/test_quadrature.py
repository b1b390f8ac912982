import numpy as np
import pytest

from engine.models.adaptive.quadrature import Quadrature
from tests.support.kernel_potentials import create_random_potential


@pytest.mark.parametrize(("dimensions", "cell_count"), [(1, 500), (2, 200), (3, 60)])
def test_integrals_match_brute_force(dimensions, cell_count, rng):
    tabulated = create_random_potential(dimensions, rng, cell_count)
    potential = tabulated.potential
    kernels = potential.kernels
    quadrature = Quadrature.from_potential(potential, rng)
    normalized = quadrature.create_potential(kernels, potential.coefficients, kernels.compute_values(quadrature.nodes))
    assert normalized.log_normalizer == pytest.approx(potential.log_normalizer, abs=0.05)
    kernel_means = quadrature.compute_measure(potential).compute_kernel_means(kernels)
    np.testing.assert_allclose(kernel_means, tabulated.compute_kernel_means(), atol=0.015)
