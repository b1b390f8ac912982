"""The hyperparameters ψ = (μ, Σ, noise) of one candidate model, and their layout in a particle."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from engine.core.types import Array
from engine.models.calibration.priors import Prior, PriorKind


@dataclass(frozen=True, eq=False, kw_only=True)
class Population:
    """For each particle, the distribution N(μ, Σ) of the groups' parameters θ, and the noise."""

    means: Array
    """Shape (particles, parameters)."""
    cholesky_factors: Array
    """R with R Rᵀ = Σ, of shape (particles, parameters, parameters). Zero in a model without groups."""
    noise_stds: Array
    """Shape (particles,)."""

    @property
    def particle_count(self) -> int:
        return len(self.noise_stds)

    def map_from_scores(self, scores: Array) -> Array:
        """θ = μ + R v, for standard normal scores v of shape (particles, parameters)."""
        return self.means + multiply_vectors(self.cholesky_factors, scores)


@dataclass(frozen=True, eq=False, kw_only=True)
class ParameterSpace:
    """A particle's columns are the means, the standard deviations, the noise, and a C-vine's partial correlations."""

    mean_priors: tuple[Prior, ...]
    std_priors: tuple[Prior, ...]
    """Empty in a model without groups, which has no correlations either."""
    noise_prior: Prior

    @property
    def priors(self) -> tuple[Prior, ...]:
        return (*self.mean_priors, *self.std_priors, self.noise_prior)

    @property
    def correlation_pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.std_priors)), 2))

    @property
    def column_names(self) -> list[str]:
        names = [prior.name for prior in self.priors]
        if len(self.correlation_pairs) == 1:
            return [*names, "correlation"]
        return names + [f"correlation_{names[first]}_{names[second]}" for first, second in self.correlation_pairs]

    @property
    def free_columns(self) -> list[int]:
        """The columns that are sampled, because their priors are not fixed values."""
        is_free = [prior.kind != PriorKind.FIXED for prior in self.priors] + [True] * len(self.correlation_pairs)
        return np.flatnonzero(is_free).tolist()

    def map_from_normal_scores(self, scores: Array) -> Array:
        """From (particles, free columns), which are standard normal under the prior, to (particles, columns)."""
        particles = np.zeros((len(scores), len(self.priors) + len(self.correlation_pairs)))
        particles[:, self.free_columns] = scores
        for column, prior in enumerate(self.priors):
            particles[:, column] = prior.map_from_normal_scores(particles[:, column])
        for column, (vine_level, _) in enumerate(self.correlation_pairs, len(self.priors)):
            # With these Beta distributions, the prior is uniform over correlation matrices.
            beta_shape = (len(self.mean_priors) - vine_level) / 2
            fractions = special.ndtr(particles[:, column])
            if beta_shape != 1:
                fractions = special.betaincinv(beta_shape, beta_shape, fractions)
            particles[:, column] = 2 * fractions - 1
        return particles

    def create_population(self, particles: Array) -> Population:
        parameter_count = len(self.mean_priors)
        noise_column = parameter_count + len(self.std_priors)
        factors = np.zeros((len(particles), parameter_count, parameter_count))
        if self.std_priors:
            conditional_stds = particles[:, parameter_count:noise_column].copy()
            correlations = particles[:, noise_column + 1 :]
            for (first, second), correlation in zip(self.correlation_pairs, correlations.T, strict=True):
                factors[:, second, first] = conditional_stds[:, second] * correlation
                conditional_stds[:, second] *= np.sqrt(1 - correlation**2)
            factors[:, range(parameter_count), range(parameter_count)] = conditional_stds
        return Population(
            means=particles[:, :parameter_count], cholesky_factors=factors, noise_stds=particles[:, noise_column]
        )


def multiply_vectors(matrices: Array, vectors: Array) -> Array:
    """The matrix-vector product for each particle: (particles, m, n) and (particles, n) give (particles, m)."""
    return np.vecdot(matrices, vectors[:, None])
