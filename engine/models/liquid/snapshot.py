"""The state of a liquid's fit at one iteration of Monte Carlo EM."""

from dataclasses import dataclass

from engine.core.types import Array
from engine.forcefields.parameters import ForceFieldParameters
from engine.inference.monte_carlo_em import Estimate


@dataclass(frozen=True, eq=False, kw_only=True)
class LiquidSnapshot:
    estimate: Estimate
    map_width: float
    """The standard deviation of a center of mass about its bead, in nm."""
    rdf: Array
    """The mean over this iteration's samples, in the default bins."""
    adf: Array
    bead_positions: Array
    """One sample, of shape (beads, 3). It is not wrapped into the sampling box."""

    @property
    def parameters(self) -> ForceFieldParameters:
        return ForceFieldParameters.from_vector(self.estimate.parameters)
