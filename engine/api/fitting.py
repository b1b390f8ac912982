"""Fitting a coarse model to frames."""

from typing import TYPE_CHECKING, Any, Literal, overload

from engine.api.training import train_to_completion
from engine.core.types import FilePath, Progress, ignore_progress
from engine.runs.run import Run

if TYPE_CHECKING:
    from engine.data.sources import Sources, TopologySource
    from engine.runs.liquid_run import LiquidRun
    from engine.runs.molecule_run import MoleculeRun
    from engine.runs.spin_run import SpinRun


@overload
def fit(
    data: Sources, *, model: Literal["adaptive", "vae"] = ..., add_to: None = ..., **options: Any
) -> MoleculeRun: ...
@overload
def fit(data: Sources, *, model: Literal["liquid"], **options: Any) -> LiquidRun: ...
@overload
def fit(data: Sources, *, model: Literal["ising"], **options: Any) -> SpinRun: ...
@overload
def fit(data: Sources, *, model: str | None = ..., **options: Any) -> Run[Any]: ...
def fit(
    data: Sources,
    *,
    model: str | None = None,
    top: TopologySource | None = None,
    select: str | None = None,
    frames: int | None = None,
    seed: int | None = None,
    add_to: Run | FilePath | None = None,
    out: FilePath | None = None,
    progress: Progress = ignore_progress,
    **options: object,
) -> Run[Any]:
    """Fit a coarse model to the frames of a simulation.

    Parameters
    ----------
    data : path, mdtraj.Trajectory, MDAnalysis object, numpy.ndarray, or a list of those
        The frames. Arrays of positions are in nm, and arrays of spins hold ±1.
    model : {"adaptive", "vae", "liquid", "ising"}, optional
        The method, or the name of a registered one. By default ``"adaptive"``, or that of `add_to`.
    top : path, mdtraj.Topology or mdtraj.Trajectory, optional
        The topology, if `data` holds none.
    select : str, optional
        The atoms to keep, in mdtraj's selection language. By default, the solute.
    frames : int, optional
        The number of frames to take, evenly spaced. By default, a long input is thinned.
    seed : int, optional
        The same seed gives the same result. By default 0.
    add_to : Run, str or os.PathLike, optional
        A run whose frames are fitted together with `data`. Its settings apply unless others are given.
    out : str or os.PathLike, optional
        Also save the run to this file.
    progress : callable, optional
        Called with the task's name, the completed count and the total count.
    **options
        The model's settings and further input options, as the settings reference lists them.
        None stands for an option that is not given.

    Returns
    -------
    Run
        A `MoleculeRun`, a `LiquidRun` or a `SpinRun`, depending on `model`.

    Raises
    ------
    InputError
        If an input cannot be read or does not suit the model, or an option is unknown or out of range.

    Examples
    --------
    >>> run = engine.fit("trajectory.xtc", top="structure.pdb", model="vae", dimensions=3)
    """
    options |= {"top": top, "select": select, "frames": frames, "seed": seed}
    return train_to_completion(data, model, options, out=out, progress=progress, add_to=add_to)
