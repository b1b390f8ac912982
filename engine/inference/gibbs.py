"""Metropolis-within-Gibbs sampling of a latent-variable model, with an encoder as the proposal."""

from collections.abc import Callable

import numpy as np

from engine.core.types import Array
from engine.inference.gaussians import DiagonalGaussians


def run_gibbs_sweep(
    points: Array,
    *,
    sample_features: Callable[[Array], Array],
    compute_proposal: Callable[[Array], DiagonalGaussians],
    compute_log_joint: Callable[[Array, Array], Array],
    rng: np.random.Generator,
) -> Array:
    """Update each chain in `points` (chains, dimensions) once. p(z) is invariant for any proposal.

    `sample_features` draws x from p(x | z). A Metropolis-Hastings step on z follows, with the independence proposal
    `compute_proposal(x)` and the target `compute_log_joint(z, x)`.
    """
    features = sample_features(points)
    proposal = compute_proposal(features)

    def compute_log_weights(candidates: Array) -> Array:
        squared_distances = ((candidates - proposal.means) ** 2 / proposal.variances).sum(axis=1)
        return compute_log_joint(candidates, features) + squared_distances / 2

    proposed_points = proposal.means + np.sqrt(proposal.variances) * rng.standard_normal(points.shape)
    log_acceptance_ratios = compute_log_weights(proposed_points) - compute_log_weights(points)
    is_accepted = log_acceptance_ratios > -rng.standard_exponential(len(points))
    return np.where(is_accepted[:, None], proposed_points, points)
