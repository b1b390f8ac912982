"""A model's samples with their importance weights, and the estimates that follow from those."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from engine.core.types import Array, Summary
from engine.inference.weights import compute_relative_ess, normalize_log_weights
from engine.uncertainty.reweighting import has_sufficient_ess

ELBO_WINSORIZING_QUANTILE = 0.01


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportanceSample:
    """Each array has one row per sample. `kt` selects the Boltzmann distribution that the weights target."""

    points: Array
    """The latent points z. A model without latent variables has no columns."""
    features: Array
    energies: Array
    base_log_weights: Array
    """The log weights without the Boltzmann factor."""

    @classmethod
    def concatenate_batches(cls, batches: Sequence[Self]) -> Self:
        names = [each.name for each in fields(cls)]
        return cls(**{name: np.concatenate([getattr(batch, name) for batch in batches]) for name in names})

    @property
    def sample_count(self) -> int:
        return len(self.energies)

    def take_rows(self, rows: slice) -> Self:
        return type(self)(**{each.name: getattr(self, each.name)[rows] for each in fields(self)})

    def compute_log_weights(self, kt: float) -> Array:
        return self.base_log_weights - self.energies / kt

    def compute_relative_ess(self, kt: float) -> float:
        return compute_relative_ess(self.compute_log_weights(kt))

    def estimate_log_partition_function(self, kt: float) -> float:
        return normalize_log_weights(self.compute_log_weights(kt)).log_normalizer - float(np.log(self.sample_count))

    def estimate_elbo(self, kt: float) -> float:
        """The lower bound on ln Z. The lowest log weights are winsorized, since one clash would dominate the mean."""
        log_weights = self.compute_log_weights(kt)
        return float(np.maximum(log_weights, np.quantile(log_weights, ELBO_WINSORIZING_QUANTILE)).mean())

    def estimate_kl_divergence(self, kt: float) -> float:
        """The reverse Kullback-Leibler divergence that training minimizes: ln Z minus the ELBO."""
        return self.estimate_log_partition_function(kt) - self.estimate_elbo(kt)

    def summarize(self, kt: float) -> Summary:
        is_reliable = bool(has_sufficient_ess(self.compute_log_weights(kt)))
        return {
            "weighted_samples": self.sample_count,
            "effective_sample_share": self.compute_relative_ess(kt),
            "weights_can_be_trusted": is_reliable,
            "log_z": self.estimate_log_partition_function(kt) if is_reliable else None,
            "log_z_bound": self.estimate_elbo(kt),
        }
