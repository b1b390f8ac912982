from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import special

from engine.inference.linear_map import LatentLikelihood
from engine.models.adaptive.e_step import compute_posteriors
from engine.models.adaptive.gain import compute_gains, propose_kernel
from engine.models.adaptive.kernels import GaussianKernels
from engine.models.adaptive.measures import GridMeasure
from tests.support.kernel_potentials import create_random_potential

PRECISION = 400


@pytest.fixture
def problem(rng):
    """A cluster of frames that the potential does not yet describe, and the kernel proposed for it."""
    tabulated = create_random_potential(2, rng, cell_count=64)
    points = rng.normal([0.3, 0.7], 0.05, (30, 2))
    likelihood = LatentLikelihood(PRECISION * np.eye(2), PRECISION * (points - 0.5))
    posterior = compute_posteriors(tabulated.potential, likelihood, np.ones(30)).aggregate
    prior = GridMeasure(special.softmax(tabulated.log_densities).reshape(64, 64))
    proposal = propose_kernel(posterior, prior, points)
    return SimpleNamespace(
        tabulated=tabulated, likelihood=likelihood, posterior=posterior, prior=prior, proposal=proposal
    )


def test_gain_is_squared_derivative_of_log_likelihood(problem):
    grid = problem.tabulated.grid
    y = grid - 0.5
    coefficient = torch.zeros(1, dtype=torch.float64, requires_grad=True)
    kernel_values = torch.tensor(problem.proposal.kernel.compute_values(grid).ravel())
    log_prior = torch.log_softmax(torch.tensor(problem.tabulated.log_densities) - coefficient * kernel_values, 0)
    log_likelihoods = problem.likelihood.natural_parameters @ y.T - PRECISION / 2 * (y**2).sum(axis=1)
    torch.logsumexp(log_prior + torch.tensor(log_likelihoods), 1).mean().backward()
    assert problem.proposal.gain == pytest.approx(coefficient.grad.item() ** 2, rel=1e-6)


def test_proposal_has_higher_gain_than_random_kernels(problem, rng):
    random_kernels = GaussianKernels(rng.random((3000, 2)), np.exp(rng.uniform(np.log(0.02), 0, (3000, 2))))
    assert problem.proposal.gain >= compute_gains(random_kernels, problem.posterior, problem.prior).max()
