"""A group's marginal likelihood against quadrature on a grid."""

import numpy as np
import pytest
from scipy import special, stats

from engine.data.measurements import load_table
from engine.models.calibration.marginal_likelihood import GroupLikelihood
from engine.models.calibration.parameter_space import Population
from engine.simulation.gas import compute_viscosity
from tests.support.calibration import KRYPTON_MOLAR_MASS

TRUE_PARAMETERS = np.array([190, 0.36])
NOISE_STD = 0.05
POPULATION_MEAN = np.array([170.0, 0.36])
CHOLESKY_FACTOR = np.array([[40.0, 0], [-0.004, 0.01]])


def integrate_on_grid(table):
    epsilon_axis, epsilon_step = np.linspace(20, 400, 700, retstep=True)
    sigma_axis, sigma_step = np.linspace(0.3, 0.43, 1_500, retstep=True)
    epsilon, sigma = np.meshgrid(epsilon_axis, sigma_axis)
    predictions = compute_viscosity(epsilon[..., None], sigma[..., None], table.conditions.ravel(), KRYPTON_MOLAR_MASS)
    population = stats.multivariate_normal(POPULATION_MEAN, CHOLESKY_FACTOR @ CHOLESKY_FACTOR.T)
    log_priors = population.logpdf(np.dstack([epsilon, sigma]))
    log_likelihoods = stats.norm.logpdf(predictions, table.values, NOISE_STD).sum(axis=2)
    return special.logsumexp(log_priors + log_likelihoods) + np.log(epsilon_step * sigma_step)


@pytest.mark.parametrize("temperatures", [np.linspace(200, 900, 6), np.full(6, 300.0)], ids=["range", "ridge"])
def test_corrected_laplace_matches_quadrature(krypton_run, temperatures, rng):
    values = compute_viscosity(*TRUE_PARAMETERS, temperatures, KRYPTON_MOLAR_MASS) + NOISE_STD * rng.standard_normal(6)
    columns = {"T (K)": temperatures, "viscosity (uPa s)": values}
    table = load_table(columns, "viscosity", ["temperature"], has_units=True)
    population = Population(
        means=POPULATION_MEAN[None], cholesky_factors=CHOLESKY_FACTOR[None], noise_stds=np.array([NOISE_STD])
    )
    group = GroupLikelihood(
        forward_model=krypton_run.estimator.create_forward_model(),
        table=table,
        linearization_point=TRUE_PARAMETERS,
        is_noise_relative=False,
    )
    expected = integrate_on_grid(table)
    corrected_error = abs(group.compute_log_likelihood(population).item() - expected)
    laplace_error = abs(group.compute_laplace_log_likelihood(population).item() - expected)
    assert corrected_error < 0.003
    assert corrected_error < laplace_error < 0.1
