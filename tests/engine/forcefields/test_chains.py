import numpy as np
import pytest
from scipy import integrate

from engine.forcefields.chains import MetropolisChains, run_chain
from engine.forcefields.energy import compute_bead_statistics
from engine.forcefields.parameters import ForceFieldParameters


def create_parameters(pair_coefficients, three_body_strength):
    return ForceFieldParameters(pair_coefficients, three_body_strength, map_precision=1.0).to_vector()


def test_two_bead_distance_follows_boltzmann_distribution(water_form, rng):
    parameters = create_parameters(rng.normal(-1, 1, water_form.basis_size), three_body_strength=0)
    box_length = 1.3
    samples = run_chain(
        water_form,
        parameters,
        rng.random((2, 3)),
        box_length * np.eye(3),
        step_size=0.25,
        sample_count=200_000,
        sweeps_per_sample=1,
        rng=rng,
    )
    vectors = samples.positions[:, 1] - samples.positions[:, 0]
    distances = np.linalg.norm(vectors - box_length * np.rint(vectors / box_length), axis=1)

    radii = np.linspace(0, water_form.cutoff, 3001)
    density = 4 * np.pi * radii**2 * np.exp(-water_form.compute_pair_potential(radii, parameters))
    cumulative_weights = integrate.cumulative_trapezoid(density, radii, initial=0)
    total_weight = cumulative_weights[-1] + box_length**3 - 4 / 3 * np.pi * water_form.cutoff**3
    tested = slice(1500, None, 300)
    fractions = [(distances < radius).mean() for radius in radii[tested]]
    np.testing.assert_allclose(fractions, cumulative_weights[tested] / total_weight, atol=0.005)


def test_three_body_sampling_matches_reweighted_pair_sampling(water_form, rng):
    box = 1.25 * np.eye(3)
    positions = rng.uniform(0, 1.25, (24, 3))

    def sample_three_body_statistic(strength):
        parameters = create_parameters(np.full(water_form.basis_size, -0.5), strength)
        samples = run_chain(
            water_form, parameters, positions, box, step_size=0.15, sample_count=15_000, sweeps_per_sample=1, rng=rng
        )
        return compute_bead_statistics(water_form, samples.positions[500:], box)[:, water_form.basis_size]

    without_term = sample_three_body_statistic(0.0)
    with_term = sample_three_body_statistic(0.5)
    assert with_term.mean() < 0.8 * without_term.mean()
    assert with_term.mean() == pytest.approx(np.average(without_term, weights=np.exp(-0.5 * without_term)), rel=0.04)


def test_restrained_beads_without_neighbors_are_gaussian(water_form, rng):
    centers = np.array([[0.0, 0.0, 0.0], [1.5, 1.5, 1.5]])
    samples = run_chain(
        water_form,
        create_parameters(np.ones(water_form.basis_size), three_body_strength=1),
        centers.copy(),
        3 * np.eye(3),
        step_size=0.02,
        sample_count=5_000,
        sweeps_per_sample=1,
        rng=rng,
        restraint_centers=centers,
    )
    assert samples.acceptance_rate == 1
    np.testing.assert_allclose(samples.positions.mean(axis=0), centers, atol=0.001)
    np.testing.assert_allclose(samples.positions.std(axis=0), 0.02, rtol=0.04)


def test_chains_are_determined_by_seed(water_form, water_mapping):
    parameters = create_parameters(np.zeros(water_form.basis_size), three_body_strength=1)

    def sample_positions(seed):
        rng = np.random.default_rng(seed)
        chains = MetropolisChains(water_form, water_mapping.centers[0], water_mapping.mean_box, rng)
        return chains.sample_positions(parameters, sample_count=3)

    assert sample_positions(0).shape == (3, 100, 3)
    np.testing.assert_array_equal(sample_positions(0), sample_positions(0))
    assert not np.array_equal(sample_positions(0), sample_positions(1))
