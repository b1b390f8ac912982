"""The sampler against the closed form of a Gaussian random-effects model."""

import numpy as np
import pytest

import engine

TABLE = {"group": [*"aaabbcccc"], "value": [0.9, 1.1, 1.3, 1.8, 2.2, 0.2, 0.4, 0.5, 0.7]}
PRIOR_STD = 2
BETWEEN_GROUP_STD = 0.6
NOISE_STD = 0.25


@pytest.fixture(scope="module")
def gaussian_runs():
    priors = {"theta": ("normal", 0, PRIOR_STD), "theta_spread": BETWEEN_GROUP_STD, "noise": NOISE_STD}
    return [
        engine.calibrate(TABLE, forward=lambda theta: theta, parameters={"theta": 1}, priors=priors, seed=seed)
        for seed in range(10)
    ]


@pytest.mark.parametrize(("candidate_name", "expected"), [("hierarchical", -5.902349), ("pooled", -27.331402)])
def test_log_evidence_matches_closed_form(gaussian_runs, candidate_name, expected):
    log_evidences = [run.model.posteriors[candidate_name].log_evidence for run in gaussian_runs]
    assert np.mean(log_evidences) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("candidate_name", ["hierarchical", "pooled"])
def test_log_evidence_error_matches_variation_over_seeds(gaussian_runs, candidate_name):
    posteriors = [run.model.posteriors[candidate_name] for run in gaussian_runs]
    observed_std = np.std([posterior.log_evidence for posterior in posteriors], ddof=1)
    assert 0.5 < observed_std / np.mean([posterior.log_evidence_error for posterior in posteriors]) < 2


def test_group_means_match_closed_form(gaussian_runs):
    is_same_group = np.equal.outer(TABLE["group"], TABLE["group"])
    covariance = PRIOR_STD**2 + np.where(is_same_group, BETWEEN_GROUP_STD**2, 0)
    row_means = covariance @ np.linalg.solve(covariance + NOISE_STD**2 * np.eye(len(covariance)), TABLE["value"])
    groups = gaussian_runs[0].info()["models"]["hierarchical"]["groups"]
    for label in "abc":
        assert groups[label]["theta"] == pytest.approx(row_means[TABLE["group"].index(label)], abs=0.02)
