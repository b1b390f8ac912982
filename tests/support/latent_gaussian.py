"""A model for Monte Carlo EM with a closed-form marginal: latent X ~ N(θ, 1), and observed x ~ N(X, 1)."""

import numpy as np

from engine.inference.monte_carlo_em import ParameterPrior


class LatentGaussianSampler:
    def __init__(self, observations, rng):
        self.observations = observations
        self.rng = rng

    def sample_model_statistics(self, parameters):
        return -self.rng.normal(parameters, 1, (4_000, len(parameters)))

    def sample_data_statistics(self, parameters):
        means = (self.observations[:, None] + parameters) / 2
        return -self.rng.normal(means, np.sqrt(0.5), (len(self.observations), 40, len(parameters)))


def create_broad_prior(parameter_count, *, is_sparse):
    return ParameterPrior(
        mean=np.zeros(parameter_count),
        std=np.full(parameter_count, 10.0),
        is_sparse=np.full(parameter_count, is_sparse),
        lower_bounds=np.full(parameter_count, -np.inf),
    )
