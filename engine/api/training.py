"""Starting a fit of any registered model, and running it to its end."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from engine.api.opening import resolve_run
from engine.core.atomic import check_output_path
from engine.core.errors import InputError
from engine.core.fingerprints import compute_fingerprints, require_not_input
from engine.core.parallel import limit_blas_threads
from engine.core.settings import Options, drop_none_values
from engine.core.termination import unwind_on_termination
from engine.core.types import FilePath, Progress, ignore_progress
from engine.data.input_paths import list_input_paths
from engine.models.estimator import FitInput
from engine.runs.facades import find_run_type
from engine.runs.model_registry import DEFAULT_MODEL, get_registration
from engine.runs.run import Run
from engine.runs.training import Training
from engine.storage.run_file import check_storable

if TYPE_CHECKING:
    from engine.data.sources import Sources, TopologySource


def train(
    data: Sources,
    *,
    model: str | None = None,
    top: TopologySource | None = None,
    select: str | None = None,
    frames: int | None = None,
    seed: int | None = None,
    add_to: Run | FilePath | None = None,
    progress: Progress = ignore_progress,
    **options: object,
) -> Training[Run[Any]]:
    """Read and validate the data, and return the fit as an iterator of snapshots.

    Parameters
    ----------
    data : path, mdtraj.Trajectory, MDAnalysis object, numpy.ndarray, or a list of those
        As in `fit`.
    model : str, optional
        As in `fit`.
    top : path, mdtraj.Topology or mdtraj.Trajectory, optional
        As in `fit`.
    select : str, optional
        As in `fit`.
    frames : int, optional
        As in `fit`.
    seed : int, optional
        As in `fit`.
    add_to : Run, str or os.PathLike, optional
        As in `fit`.
    progress : callable, optional
        As in `fit`.
    **options
        As in `fit`.

    Returns
    -------
    Training
        Each iteration performs one training step. Its `result` is the run so far.

    Examples
    --------
    >>> training = engine.train(engine.example("ala2"), frames=200)
    >>> log_likelihoods = [snapshot.log_likelihood for snapshot in training]
    >>> run = training.result()
    """
    options |= {"top": top, "select": select, "frames": frames, "seed": seed}
    return start_training(data, model, options, add_to=add_to, progress=progress)


def start_training(
    data: object,
    model_name: str | None,
    options: Options,
    *,
    add_to: Run | FilePath | None = None,
    progress: Progress = ignore_progress,
) -> Training[Run[Any]]:
    """`train` for any model and any input. A resumable run of the same model, given as `data`, is continued."""
    options = drop_none_values(options)
    inputs = compute_fingerprints(list_input_paths(data, options))
    fit_input = FitInput(data=data, options=options, progress=progress)
    if add_to is not None:
        base_run = resolve_run(add_to)
        model_name = _require_extendable(base_run, model_name)
        fit_input = replace(fit_input, options=base_run.settings.to_options() | options, base_dataset=base_run.data)
        inputs = base_run.inputs + inputs
    registration = get_registration(model_name or DEFAULT_MODEL)
    registration.check_option_names(fit_input.options)
    estimator_type = registration.load_estimator_type()
    resumed_run = None
    if isinstance(data, Run):
        fit_input = replace(fit_input, data=data.estimator)
        inputs += data.inputs
        if estimator_type.is_resumable and data.model_name == registration.name:
            resumed_run = data
    with limit_blas_threads(), unwind_on_termination():
        estimator = estimator_type.prepare(fit_input)
    check_storable(estimator)
    run_type = find_run_type(estimator.model_type)
    run = run_type(model_name=registration.name, estimator=estimator, inputs=tuple(dict.fromkeys(inputs)))
    if resumed_run is not None:
        run = run.with_history(resumed_run.history, resumed_run.stop_reason)
    return Training(run)


def train_to_completion(
    data: object,
    model_name: str | None,
    options: Options,
    *,
    out: FilePath | None,
    progress: Progress,
    add_to: Run | FilePath | None = None,
) -> Run[Any]:
    """Save the run to `out`. If Ctrl+C interrupts a resumable one, its steps so far are saved."""
    if out is not None:
        check_output_path(out, list_input_paths(data, options))
    training = start_training(data, model_name, options, add_to=add_to, progress=progress)
    if out is not None:
        require_not_input(out, training.result().protected_inputs)
    try:
        for step_index, _ in enumerate(training):
            progress("Fitting", step_index, None)
    except KeyboardInterrupt:
        run = training.result()
        if out is not None and run.estimator.is_resumable and run.history:
            run.save(out)
        raise
    run = training.result()
    if out is not None:
        run.save(out)
    return run


def _require_extendable(run: Run, model_name: str | None) -> str:
    if get_registration(run.model_name).command != "fit":
        raise InputError(f"A run of the {run.model_name} model has no frames to add to.")
    if model_name not in (None, run.model_name):
        raise InputError(f"Frames can be added only under the run's own model, which is {run.model_name}.")
    return run.model_name
