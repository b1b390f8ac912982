"""Recovering a known model from its own samples."""

import numpy as np
import pytest

import engine
from engine.models.ising.coarse_ring import CoarseRing

COUPLING = 0.5
P0 = 0.85
RATIO = 4


@pytest.fixture(scope="module")
def sample():
    rng = np.random.default_rng(0)
    ring = CoarseRing(site_count=32, max_body_count=2)
    coefficients = np.zeros(ring.term_count)
    coefficients[ring.term_names.index("1")] = COUPLING
    coarse_spins = np.ones((400, 32), np.int8)
    ring.sample_spins(coarse_spins, coefficients, 50, rng)
    fine_spins = np.repeat(coarse_spins, RATIO, axis=1) * np.where(rng.random((400, 128)) < P0, 1, -1)
    return coarse_spins, fine_spins


@pytest.fixture(scope="module")
def ard_run(sample):
    _, fine_spins = sample
    return engine.fit(fine_spins, model="ising", ratio=RATIO, ard=True)


def test_p0_density_is_normalized_and_centered_on_the_true_value(ard_run):
    grid, spacing = np.linspace(0.5005, 0.9995, 500, retstep=True)
    probabilities = ard_run.predictor.get_fit(None).compute_p0_density(grid) * spacing
    assert probabilities.sum() == pytest.approx(1, abs=0.01)
    assert probabilities @ grid == pytest.approx(P0, abs=0.01)


def test_coupling_is_recovered(ard_run):
    (fit,) = ard_run.history
    index = ard_run.estimator.ring.term_names.index("1")
    assert fit.parameters.coefficients[index] == pytest.approx(COUPLING, abs=0.04)


def test_ard_prunes_terms(ard_run):
    assert ard_run.info()["terms_kept_near_zero_field"] < 15


def test_no_term_is_pruned_without_ard(sample):
    _, fine_spins = sample
    run = engine.fit(fine_spins, model="ising", ratio=RATIO, ard=False)
    assert run.info()["terms_kept_near_zero_field"] == 25


def test_encode_recovers_the_latent_spins(ard_run, sample):
    coarse_spins, fine_spins = sample
    assert (ard_run.encode(fine_spins) == coarse_spins).mean() > 0.9


def test_decoded_spins_equal_their_parent_with_probability_p0(ard_run, sample):
    coarse_spins, _ = sample
    is_equal = ard_run.decode(coarse_spins) == np.repeat(coarse_spins, RATIO, axis=1)
    assert is_equal.mean() == pytest.approx(P0, abs=0.01)


def test_fully_magnetized_spins_give_a_finite_fit():
    band = engine.fit(np.ones((10, 16)), model="ising").bands("magnetisation")
    assert 0.8 < band.lower.item() <= band.estimate.item() <= band.upper.item() <= 1
    assert band.estimate.item() > 0.9
