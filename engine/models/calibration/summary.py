"""A calibration's entries of `Run.info`."""

from collections.abc import Sequence

from engine.core.types import Array, Summary
from engine.models.calibration.model import CalibrationModel


def summarize_calibration(model: CalibrationModel) -> Summary:
    problem = model.problem
    return {
        "files": list(problem.dataset.file_names),
        "measurements": problem.active_table.row_count,
        "notes": list(problem.dataset.notes),
        "noise": "relative" if problem.is_noise_relative else "absolute",
        "priors": {prior.name: str(prior) for prior in problem.priors},
        "models": {name: _summarize_candidate(model, name) for name in model.posteriors},
    }


def _summarize_candidate(model: CalibrationModel, name: str) -> Summary:
    problem = model.problem
    candidate = problem.candidates[name]
    posterior = model.posteriors[name]
    summary: Summary = {
        "log_evidence": posterior.log_evidence,
        "log_evidence_error": posterior.log_evidence_error,
        "probability": model.probabilities.get(name),
        **_compute_moments(candidate.space.column_names, posterior.particles),
    }
    if candidate.grouping_index is None or posterior.group_parameters is None:
        return summary
    labels = problem.active_table.split_by_group(candidate.grouping_index).keys()
    summary["grouped_by"] = problem.dataset.grouping_names[candidate.grouping_index]
    summary["groups"] = {
        label: _compute_moments(problem.parameter_names, draws)
        for label, draws in zip(labels, posterior.group_parameters.swapaxes(0, 1), strict=True)
    }
    return summary


def _compute_moments(column_names: Sequence[str], draws: Array) -> dict[str, float]:
    moments = {}
    for name, values in zip(column_names, draws.T, strict=True):
        moments[name] = float(values.mean())
        moments[f"{name}_sd"] = float(values.std())
    return moments
