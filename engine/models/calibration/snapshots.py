"""What a calibration stores: its tempering stages, and the posterior of each candidate model."""

from dataclasses import dataclass

from engine.core.types import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class CandidatePosterior:
    particles: Array
    """Equally weighted, with the columns of the candidate's `ParameterSpace`."""
    log_evidence: float
    log_evidence_error: float
    """The Monte Carlo standard error."""
    new_group_parameters: Array
    """Predictive draws of θ for a new group, as (draws, parameters)."""
    predictive_curves: Array
    """That group's measurements on the default condition grid, so that bands need no forward model."""
    group_parameters: Array | None
    """In a hierarchical model, draws of each group's θ, as (draws, groups, parameters)."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibrationSnapshot:
    """One tempering stage of one candidate model."""

    candidate_name: str
    exponent: float
    """Of the likelihood, from 0 to 1."""
    particles: Array
    """A subsample, for display."""
    posterior: CandidatePosterior | None = None
    """Present at a candidate's last stage."""
