from typing import NamedTuple

import numpy as np
import pytest
from scipy import special

from engine.inference.linear_map import LatentLikelihood
from engine.models.adaptive.e_step import approximate_posteriors, compute_posteriors
from engine.models.adaptive.posteriors import integrate_posteriors
from tests.support.kernel_potentials import create_random_potential


class BruteForcePosteriors(NamedTuple):
    centered_means: np.ndarray
    second_moment: np.ndarray
    aggregate_mass: np.ndarray
    log_normalizers: np.ndarray


def compute_brute_force_posteriors(tabulated, likelihood, weights):
    y = tabulated.grid - 0.5
    quadratic_terms = np.vecdot(y @ likelihood.precision, y)
    log_integrands = tabulated.log_densities + likelihood.natural_parameters @ y.T - 0.5 * quadratic_terms
    masses = special.softmax(log_integrands, axis=1)
    return BruteForcePosteriors(
        centered_means=masses @ y,
        second_moment=(y.T * (weights @ masses)) @ y,
        aggregate_mass=weights @ masses / weights.sum(),
        log_normalizers=special.logsumexp(log_integrands, axis=1) - np.log(len(y)),
    )


@pytest.mark.parametrize(
    "precision", [[[300.0]], [[200.0, 80.0], [80.0, 500.0]], [[9000.0, -6000.0], [-6000.0, 8000.0]]]
)
def test_quadrature_matches_brute_force(precision, rng):
    precision = np.array(precision)
    tabulated = create_random_potential(len(precision), rng, cell_count=500)
    likelihood = LatentLikelihood(precision, rng.uniform(-0.3, 0.3, (7, len(precision))) @ precision)
    expected = compute_brute_force_posteriors(tabulated, likelihood, np.ones(7))
    actual = compute_posteriors(tabulated.potential, likelihood, np.ones(7))
    np.testing.assert_allclose(actual.centered_means, expected.centered_means, atol=1e-4)
    np.testing.assert_allclose(actual.second_moment, expected.second_moment, atol=2e-4)
    np.testing.assert_allclose(actual.log_normalizers, expected.log_normalizers, atol=1e-3)
    kernels = tabulated.potential.kernels
    expected_kernel_means = kernels.compute_values(tabulated.grid) @ expected.aggregate_mass
    np.testing.assert_allclose(actual.aggregate.compute_kernel_means(kernels), expected_kernel_means, atol=1e-4)


def test_chunked_quadrature_matches_single_pass(rng):
    potential = create_random_potential(2, rng).potential
    likelihood = LatentLikelihood(300 * np.eye(2), rng.uniform(-90, 90, (7000, 2)))
    weights = rng.random(7000) * np.linspace(0, 1, 7000)
    actual = compute_posteriors(potential, likelihood, weights)
    expected = integrate_posteriors(potential, likelihood, weights, cell_count=64)
    np.testing.assert_allclose(actual.aggregate.compute_plane(), expected.aggregate.compute_plane())
    np.testing.assert_allclose(actual.centered_means, expected.centered_means)
    np.testing.assert_allclose(actual.second_moment, expected.second_moment)
    np.testing.assert_allclose(actual.log_normalizers, expected.log_normalizers)


@pytest.mark.parametrize(
    ("precision", "outlier_offset"),
    [
        pytest.param([[900.0, 300.0], [300.0, 1500.0]], 0, id="correlated"),
        pytest.param([[2.0, 0.0], [0.0, 600.0]], 0, id="unconstrained_axis"),
        pytest.param([[900.0, 0.0], [0.0, 900.0]], 1e6, id="outlier"),
    ],
)
def test_lattice_interpolation_matches_brute_force(precision, outlier_offset, rng):
    precision = np.array(precision)
    weights = rng.random(2500)
    tabulated = create_random_potential(2, rng, cell_count=64)
    natural_parameters = rng.normal(0, 0.12, (2500, 2)) @ precision
    natural_parameters[0] += outlier_offset
    likelihood = LatentLikelihood(precision, natural_parameters)
    expected = compute_brute_force_posteriors(tabulated, likelihood, weights)
    actual = approximate_posteriors(tabulated.potential, likelihood, weights)
    np.testing.assert_allclose(actual.centered_means, expected.centered_means, atol=1e-3)
    np.testing.assert_allclose(actual.log_normalizers, expected.log_normalizers, atol=1e-2)
    np.testing.assert_allclose(actual.second_moment, expected.second_moment, atol=1e-5 * weights.sum())
    assert np.abs(actual.aggregate.compute_plane().ravel() - expected.aggregate_mass).sum() < 2e-3


def test_mean_field_elbo_is_tight_lower_bound_in_three_dimensions(rng):
    tabulated = create_random_potential(3, rng, cell_count=60)
    precision = np.array([[400.0, 40, 0], [40, 600, -50], [0, -50, 500]])
    likelihood = LatentLikelihood(precision, rng.uniform(-0.3, 0.3, (6, 3)) @ precision)
    expected = compute_brute_force_posteriors(tabulated, likelihood, np.ones(6))
    actual = compute_posteriors(tabulated.potential, likelihood, np.ones(6))
    np.testing.assert_allclose(actual.centered_means, expected.centered_means, atol=0.003)
    gaps = expected.log_normalizers - actual.log_normalizers
    assert gaps.min() > 0
    assert gaps.max() < 0.05
