"""The state of the autoencoder after each round of training."""

from dataclasses import dataclass

from engine.core.types import Array
from engine.models.vae.feature_model import Autoencoder


@dataclass(frozen=True, eq=False, kw_only=True)
class VaeSnapshot:
    model: Autoencoder
    points: Array
    """Each frame's posterior mean of z."""
    step: int
    """The number of Adam steps so far."""
    elbo: float
    """In nats per frame, under the standard normal prior and the independent noise of the training objective."""
