"""p(s | z) for principal scores s: z itself, with a little Gaussian noise.

A linear map of all features would move z toward whichever single dihedral is the most bimodal. It would also keep
increasing the evidence by itself, which the stopping criterion would credit to new kernels.
"""

import numpy as np

from engine.core.types import Array
from engine.inference.linear_map import LATENT_CENTER, LatentLikelihood

# The distance of the training frames from the boundary of the box, which leaves room for the tails of p(z).
MARGIN = 0.2
# About one cell of the coarsest quadrature grid.
SCORE_STD = 0.015


def center_scores(unit_scores: Array) -> Array:
    """From scores that span [0, 1] to z − ½."""
    return (unit_scores - LATENT_CENTER) * (1 - 2 * MARGIN)


def compute_score_likelihood(unit_scores: Array) -> LatentLikelihood:
    return LatentLikelihood(np.eye(unit_scores.shape[1]) / SCORE_STD**2, center_scores(unit_scores) / SCORE_STD**2)


def compute_log_constants(unit_scores: Array) -> Array:
    """For each frame, the terms of ln p(s | z) that do not depend on z."""
    return -((center_scores(unit_scores) / SCORE_STD) ** 2 + np.log(2 * np.pi * SCORE_STD**2)).sum(axis=1) / 2
