"""Comparing two runs."""

from engine.analysis.comparison import compute_band_overlap, find_differences
from engine.api.opening import resolve_run
from engine.core.errors import InputError
from engine.core.types import FilePath, Progress, Summary, ignore_progress
from engine.runs.run import Run
from engine.uncertainty.options import DEFAULT_LEVEL


def compare(
    first: Run | FilePath, second: Run | FilePath, level: float = DEFAULT_LEVEL, *, progress: Progress = ignore_progress
) -> Summary:
    """Compare the summaries and the credible bands of two runs.

    Parameters
    ----------
    first : Run, str or os.PathLike
        A run, or its file.
    second : Run, str or os.PathLike
        A run with at least one of the same observables.
    level : float
        The level of the bands.
    progress : callable, optional
        Called with the task's name, the completed count and the total count.

    Returns
    -------
    dict
        ``"differences"`` has both values of each entry of `Run.info` that differs. ``"bands_overlap"`` has, for
        each common observable, the fraction of positions at which the two bands overlap.
    """
    first = resolve_run(first)
    second = resolve_run(second)
    overlaps = {
        name: compute_band_overlap(*(run.bands(name, level, progress=progress) for run in (first, second)))
        for name in list_common_observables(first, second)
    }
    return {"differences": find_differences(first.info(), second.info()), "bands_overlap": overlaps}


def list_common_observables(first: Run, second: Run) -> list[str]:
    names = [name for name in first.observables if name in second.observables]
    if not names:
        raise InputError(f"Runs of the {first.model_name} and {second.model_name} models have no observable in common.")
    return names
