import numpy as np

from engine.models.calibration.parameter_space import ParameterSpace
from engine.models.calibration.priors import Prior


def test_correlation_matrices_are_uniformly_distributed(rng):
    unit_prior = Prior.parse("fixed", 1)
    space = ParameterSpace(mean_priors=(unit_prior,) * 4, std_priors=(unit_prior,) * 4, noise_prior=unit_prior)
    particles = space.map_from_normal_scores(rng.standard_normal((20_000, 6)))
    factors = space.create_population(particles).cholesky_factors
    matrices = factors @ factors.mT
    np.testing.assert_allclose(np.einsum("pii->pi", matrices), 1)
    # Under the uniform distribution in d dimensions, each correlation has the variance 1 / (d + 1).
    np.testing.assert_allclose(matrices.var(axis=0)[np.triu_indices(4, 1)], 1 / 5, atol=0.008)
