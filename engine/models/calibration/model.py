"""The result of a calibration: the candidate models that have been sampled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from engine.core.errors import InputError
from engine.core.types import Array, Progress
from engine.models.calibration.predictive import sample_new_groups
from engine.models.calibration.problem import AVERAGED, CalibrationProblem
from engine.models.calibration.snapshots import CandidatePosterior


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CalibrationModel:
    """Implements `GenerativeModel`. Its samples are the parameters of new groups."""

    max_sample_count: ClassVar[int] = 5_000_000

    problem: CalibrationProblem
    posteriors: Mapping[str, CandidatePosterior]
    """By candidate name. An interrupted fit lacks the later ones."""

    @property
    def probabilities(self) -> dict[str, float]:
        """Posterior model probabilities under equal priors. The averaged model has other data, so it is excluded."""
        log_evidences = {name: each.log_evidence for name, each in self.posteriors.items() if name != AVERAGED}
        if not log_evidences:
            return {}
        return dict(zip(log_evidences, special.softmax(list(log_evidences.values())).tolist(), strict=True))

    def get_posterior(self, candidate_name: str) -> CandidatePosterior:
        if candidate_name not in self.posteriors:
            raise InputError(f"The run was stopped before the {candidate_name} model reached its posterior.")
        return self.posteriors[candidate_name]

    def sample_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        """Shape (sample_count, parameters)."""
        name = self.problem.primary_candidate_name
        particles = self.get_posterior(name).particles
        return sample_new_groups(self.problem, name, particles, group_count=sample_count, rng=rng).parameters
