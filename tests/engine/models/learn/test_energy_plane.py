import numpy as np
import pytest
from scipy import stats

from engine.models.learn.energy_plane import (
    compute_energy_plane,
    compute_free_energy_profile,
    compute_quadrature_density,
    compute_sample_density,
    compute_walker_free_energy_profile,
)


def create_bounds(coordinate_count):
    return np.tile([-6.0, 6.0], (coordinate_count, 1))


def compute_harmonic_plane(bounds):
    return compute_energy_plane(lambda points: (points**2).sum(axis=1) / 2, np.zeros(len(bounds)), bounds)


def test_plane_passes_through_point():
    plane = compute_energy_plane(lambda points: points[:, 2], np.array([0.0, 0.0, 1.5]), create_bounds(3))
    np.testing.assert_array_equal(plane, 1.5)


@pytest.mark.parametrize("coordinate_count", [1, 2])
def test_quadrature_density_matches_normal_density(coordinate_count):
    bounds = create_bounds(coordinate_count)
    positions, densities = compute_quadrature_density(compute_harmonic_plane(bounds), bounds)
    np.testing.assert_allclose(densities, stats.norm.pdf(positions), atol=1e-3)


def test_quadrature_density_requires_plane_to_span_all_coordinates():
    bounds = create_bounds(3)
    assert compute_quadrature_density(compute_harmonic_plane(bounds), bounds) is None


def test_free_energy_profile_of_harmonic_potential():
    bounds = create_bounds(2)
    positions, free_energies = compute_free_energy_profile(compute_harmonic_plane(bounds), bounds)
    np.testing.assert_allclose(free_energies, (positions**2 - (positions**2).min()) / 2, atol=1e-4)


def test_sample_density_integrates_to_one(mixture_run):
    positions, densities = compute_sample_density(mixture_run.history[-1].sample, mixture_run.estimator.bounds)
    assert np.trapezoid(densities, positions) == pytest.approx(1)


def test_walker_profile_covers_only_initial_mode(mixture_run):
    positions, free_energies = compute_walker_free_energy_profile(mixture_run.history, mixture_run.estimator.bounds)
    assert (positions < 0).all()
    assert positions[free_energies.argmin()] == pytest.approx(-0.5, abs=0.025)


def test_biased_plane_of_exact_mixture_is_zero(mixture_run):
    preview = mixture_run.predictor.compute_preview()
    biased_plane = mixture_run.estimator.compute_biased_energy_plane(mixture_run.history[-1], preview)
    np.testing.assert_allclose(biased_plane, 0, atol=1e-2)
