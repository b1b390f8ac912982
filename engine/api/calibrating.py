"""Calibrating parameters against grouped measurements."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from engine.api.training import train_to_completion
from engine.core.types import Array, FilePath, Progress, ignore_progress
from engine.runs.run import Run

if TYPE_CHECKING:
    from engine.data.tables.reader import TableSource


def calibrate(
    table: TableSource,
    *,
    property: str | None = None,
    molar_mass: float | None = None,
    forward: Callable[..., Array] | None = None,
    parameters: Mapping[str, float] | None = None,
    seed: int | None = None,
    out: FilePath | None = None,
    progress: Progress = ignore_progress,
    **options: object,
) -> Run:
    """Infer parameters from measurements whose groups disagree, by hierarchical Bayesian calibration.

    Give either `property` and `molar_mass`, for the Lennard-Jones parameters of a gas, or `forward` and `parameters`.

    Parameters
    ----------
    table : path, pandas.DataFrame or mapping of columns
        The measurements. A file may be CSV, TSV or xlsx.
    property : {"viscosity", "diffusion"}, optional
        The measured transport property.
    molar_mass : float, optional
        In g/mol.
    forward : callable, optional
        A vectorized forward model. Its arguments are the parameters, and then the names of columns.
    parameters : mapping of str to float, optional
        The starting value of each parameter of `forward`.
    seed : int, optional
        The same seed gives the same result. By default 0.
    out : str or os.PathLike, optional
        Also save the run to this file.
    progress : callable, optional
        Called with the task's name, the completed count and the total count.
    **options
        Further settings, such as `group`, `priors` and `leave_out`, as the settings reference lists them.

    Returns
    -------
    Run
        Its `info` has each model's evidence and posterior moments, and `sample` draws parameters for a new group.
    """
    options |= {
        "property": property,
        "molar_mass": molar_mass,
        "forward": forward,
        "parameters": parameters,
        "seed": seed,
    }
    return train_to_completion(table, "calibration", options, out=out, progress=progress)
