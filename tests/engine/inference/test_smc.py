import numpy as np
import pytest
from scipy import stats

from engine.inference.smc import iterate_tempering_stages, solve_tempering_increment
from engine.inference.weights import compute_relative_ess


@pytest.fixture(scope="module")
def gaussian_final_stages():
    """Eight runs in six dimensions, with the prior N(0, 1) and the likelihood N(1, 0.1²) in each."""
    prior = stats.norm()
    likelihood = stats.norm(1, 0.1)
    final_stages = []
    for rng in np.random.default_rng(0).spawn(8):
        *_, final_stage = iterate_tempering_stages(
            rng.standard_normal((2_000, 6)),
            lambda x: prior.logpdf(x).sum(axis=1),
            lambda x: likelihood.logpdf(x).sum(axis=1),
            rng,
        )
        final_stages.append(final_stage)
    return final_stages


@pytest.fixture(scope="module")
def bimodal_final_stage():
    """A uniform prior on [−5, 5], and a likelihood with modes of mass 0.2 and 0.8 at −3 and 3."""

    def compute_log_prior(x):
        return stats.uniform(-5, 10).logpdf(x[:, 0])

    def compute_log_likelihood(x):
        return np.logaddexp(
            np.log(0.2) + stats.norm.logpdf(x[:, 0], -3, 0.1),
            np.log(0.8) + stats.norm.logpdf(x[:, 0], 3, 0.1),
        )

    rng = np.random.default_rng(0)
    particles = rng.uniform(-5, 5, (8_000, 1))
    *_, final_stage = iterate_tempering_stages(particles, compute_log_prior, compute_log_likelihood, rng)
    return final_stage


def test_gaussian_evidence_matches_closed_form(gaussian_final_stages):
    expected = stats.norm(0, np.sqrt(1.01)).logpdf(np.ones(6)).sum()
    assert np.mean([stage.log_normalizer for stage in gaussian_final_stages]) == pytest.approx(expected, abs=0.12)


def test_gaussian_posterior_matches_closed_form(gaussian_final_stages):
    particles = np.vstack([stage.particles for stage in gaussian_final_stages])
    np.testing.assert_allclose(particles.mean(axis=0), 1 / 1.01, atol=0.006)
    np.testing.assert_allclose(particles.std(axis=0), np.sqrt(0.01 / 1.01), rtol=0.05)


def test_bimodal_posterior_has_correct_mode_masses(bimodal_final_stage):
    assert (bimodal_final_stage.particles < 0).mean() == pytest.approx(0.2, abs=0.03)


def test_bimodal_evidence_matches_closed_form(bimodal_final_stage):
    assert bimodal_final_stage.log_normalizer == pytest.approx(np.log(0.1), abs=0.08)


def test_increment_reaches_target_relative_ess(rng):
    log_ratios = 50 * rng.standard_normal(500)
    increment = solve_tempering_increment(log_ratios, max_increment=1.0, target_relative_ess=0.6)
    assert compute_relative_ess(increment * log_ratios) == pytest.approx(0.6)


def test_increment_is_limited_by_max_increment(rng):
    assert solve_tempering_increment(rng.standard_normal(500), max_increment=0.01, target_relative_ess=0.6) == 0.01


@pytest.mark.parametrize("log_ratios", [[0.0, np.nan], [-np.inf, -np.inf]])
def test_invalid_log_ratios_raise_value_error(log_ratios):
    with pytest.raises(ValueError, match="NaN at some particle, or finite at none"):
        solve_tempering_increment(np.array(log_ratios), max_increment=1.0, target_relative_ess=0.6)
