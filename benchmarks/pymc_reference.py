"""The hierarchical model of krypton's viscosity in PyMC, with the priors and the likelihood of a calibration."""

from typing import TYPE_CHECKING

import numpy as np

from engine.models.calibration.estimator import CalibrationEstimator
from engine.models.calibration.priors import Prior, PriorKind
from engine.simulation.gas import KRYPTON_MOLAR_MASS, compute_viscosity

if TYPE_CHECKING:
    from pytensor.tensor import TensorVariable

DRAW_COUNT = 2_000
CHAIN_COUNT = 2


def estimate_pymc_log_evidences(estimator: CalibrationEstimator, seed: int) -> list[float]:
    """One for each of the chains, which run in parallel. PyMC also samples the parameters of each group."""
    import pymc as pm

    table = estimator.problem.active_table
    group_labels, group_indices = np.unique(table.group_labels[:, 0], return_inverse=True)
    temperatures = table.conditions[:, 0]

    def create_prior_variable(prior: Prior) -> TensorVariable:
        if prior.kind is PriorKind.UNIFORM:
            return pm.Uniform(prior.name, prior.first_parameter, prior.second_parameter)
        return pm.math.exp(pm.Uniform(prior.name, np.log(prior.first_parameter), np.log(prior.second_parameter)))

    def create_group_variable(name: str, mean: TensorVariable, std: TensorVariable) -> TensorVariable:
        """Non-centered, because `sample_smc` fails on the centered parameterization."""
        return mean + std * pm.Normal(name, shape=len(group_labels))

    with pm.Model():
        variables = {prior.name: create_prior_variable(prior) for prior in estimator.priors}
        epsilon_std = variables["epsilon_spread"]
        sigma_std = variables["sigma_spread"]
        correlation = pm.Uniform("rho", -1, 1)
        epsilons = create_group_variable("epsilons", variables["epsilon"], epsilon_std)
        sigma_shifts = sigma_std * correlation * (epsilons - variables["epsilon"]) / epsilon_std
        conditional_sigma_std = sigma_std * pm.math.sqrt(1 - correlation**2)
        sigmas = create_group_variable("sigmas", variables["sigma"] + sigma_shifts, conditional_sigma_std)
        predictions = compute_viscosity(
            pm.math.abs(epsilons[group_indices]), sigmas[group_indices], temperatures, KRYPTON_MOLAR_MASS
        )
        noise_stds = pm.math.sqrt(variables["noise"] ** 2 + table.uncertainties**2)
        pm.Normal("measured", predictions, noise_stds, observed=table.values)
        trace = pm.sample_smc(
            DRAW_COUNT,
            chains=CHAIN_COUNT,
            cores=CHAIN_COUNT,
            random_seed=seed,
            progressbar=False,
            compute_convergence_checks=False,
        )
    log_evidences = []
    for chain_values in trace.sample_stats["log_marginal_likelihood"].values.reshape(CHAIN_COUNT, -1):
        # A chain has one entry for each tempering stage. Its last finite one is the estimate.
        stage_values = np.hstack([*np.ravel(chain_values)]).astype(float)
        log_evidences.append(float(stage_values[np.isfinite(stage_values)][-1]))
    return log_evidences
