"""The state of adaptive refinement after each kernel."""

from dataclasses import dataclass

from engine.core.types import Array
from engine.models.adaptive.feature_model import AdaptiveFeatureModel

PLANE_AXES = {(0,), (0, 1)}
"""The latent axes that a snapshot's planes and its gain map cover."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AdaptiveSnapshot:
    """Each plane is a grid over the first two latent axes, as (64, 64) or, in one dimension, (64, 1)."""

    model: AdaptiveFeatureModel
    points: Array
    """Each frame's posterior mean of z."""
    prior_plane: Array
    """The mass of p(z) in each cell."""
    posterior_plane: Array
    """The mass of the aggregated posterior in each cell."""
    gain_map: Array
    """The gains from which the newest kernel was selected."""
    gain: float
    """That of the newest kernel."""
    log_likelihood: float
    """Its variational lower bound, in nats per frame."""
    log_evidence: float

    @property
    def kernel_count(self) -> int:
        return len(self.model.potential.kernels)
