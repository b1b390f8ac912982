import numpy as np
from scipy import stats

from engine.inference.gaussians import DiagonalGaussians
from engine.inference.gibbs import run_gibbs_sweep


def test_chains_converge_to_prior_with_biased_proposal(rng):
    points = np.full((20_000, 1), 3.0)
    for _ in range(60):
        points = run_gibbs_sweep(
            points,
            sample_features=lambda z: z + rng.standard_normal(z.shape),
            compute_proposal=lambda x: DiagonalGaussians(0.8 * x + 0.5, np.ones_like(x)),
            compute_log_joint=lambda z, x: -(z**2 + (x - z) ** 2)[:, 0] / 2,
            rng=rng,
        )
    assert stats.kstest(points[:, 0], "norm").statistic < 0.012
