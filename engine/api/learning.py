"""Learning a generative model from an energy alone."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.api.opening import load
from engine.api.training import train_to_completion
from engine.core.atomic import check_output_path
from engine.core.errors import InputError, require_file
from engine.core.types import FilePath, Progress, ignore_progress
from engine.data.roles import is_run_file
from engine.models.protocols import implements_protocol
from engine.models.protocols.latent import LatentVariableModel
from engine.runs.run import Run

if TYPE_CHECKING:
    import torch

    from engine.data.sources import Sources

TOY_SYSTEM_MODELS = {"double-well": "potential", "two-gaussians": "mixture"}


def learn(
    target: Sources | Run | Callable[[torch.Tensor], torch.Tensor],
    *,
    temperature: float | None = None,
    rounds: int | None = None,
    seed: int | None = None,
    out: FilePath | None = None,
    progress: Progress = ignore_progress,
    **options: object,
) -> Run[Any]:
    """Learn collective variables and a generator of the Boltzmann distribution, without a trajectory.

    Parameters
    ----------
    target : str, path, mdtraj.Trajectory, Run or callable
        ``"double-well"``, ``"two-gaussians"``, a structure to learn under a force field, or an energy function
        in PyTorch, which also needs `bounds`. A run of `learn` is resumed. A molecule's run of `fit` supplies
        the structure and the frames to start from.
    temperature : float, optional
        In K for a molecule; otherwise kT, in the units of the energy.
    rounds : int, optional
        The number of training rounds at the final temperature.
    seed : int, optional
        The same seed gives the same result. By default 0.
    out : str or os.PathLike, optional
        Also save the run to this file, even if Ctrl+C interrupts it.
    progress : callable, optional
        Called with the task's name, the completed count and the total count.
    **options
        Further settings, such as `force_field`, `mix` and `bounds`, as the settings reference lists them.

    Returns
    -------
    Run
        A `MoleculeRun` for a molecule, and a `CoordinateRun` for the double well or an energy function.

    Examples
    --------
    >>> run = engine.learn(lambda x: 3 * (x.norm(dim=1) - 2) ** 2, bounds=[(-4, 4), (-4, 4)])
    """
    options |= {"temperature": temperature, "rounds": rounds, "seed": seed}
    if isinstance(target, str) and target in TOY_SYSTEM_MODELS:
        return train_to_completion(target, TOY_SYSTEM_MODELS[target], options, out=out, progress=progress)
    if isinstance(target, str | PathLike):
        target = _load_if_run_file(target, out)
    return train_to_completion(target, _select_model(target), options, out=out, progress=progress)


def _load_if_run_file(path: FilePath, out: FilePath | None) -> Run | FilePath:
    if not Path(path).suffix and not Path(path).exists():
        raise InputError(f"There is no file or system {str(path)!r}. The systems are: {', '.join(TOY_SYSTEM_MODELS)}.")
    if not is_run_file(require_file(path)):
        return path
    run = load(path)
    # Only a resumed run may replace its own file.
    if out is not None and not run.estimator.is_resumable:
        check_output_path(out, [path])
    return run


def _select_model(target: object) -> str:
    if not isinstance(target, Run):
        return "potential" if callable(target) else "force-field"
    if target.estimator.is_resumable:
        return target.model_name
    if implements_protocol(target.estimator.model_type, LatentVariableModel):
        return "force-field"
    raise InputError(f"A run of the {target.model_name} model can neither be resumed, nor improved by a force field.")
