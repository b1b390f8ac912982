"""The jobs of a session's workers. Each imports the engine's heavy modules itself, which spares the server them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from engine.core.errors import InputError
from engine.core.settings import Options, drop_none_values
from engine.core.types import Array, FilePath, Progress
from engine.data.options import LoadingOptions
from engine.models.protocols import implements_protocol
from engine.models.protocols.latent import LatentVariableModel
from engine.observables.registry import BUILT_IN_NAMES
from engine.runs.model_registry import get_registration
from engine.uncertainty.options import PredictionOptions
from explorer.workers.background_tasks import TaskMessages
from explorer.workers.messages import (
    ActivityChanged,
    FitFinished,
    FitStarted,
    Message,
    Predictions,
    PredictionsComputed,
    ReferenceMeasured,
    SamplesChecked,
    StepCompleted,
    TaskResult,
)
from explorer.workers.request import FitRequest

if TYPE_CHECKING:
    import mdtraj as md

    from engine.runs.run import Run
    from engine.runs.training import Training
    from engine.workflows.coverage import CoverageExperiment

FITTING_ACTIVITY = "Fitting…"
PRELOADED_MODELS = ("calibration", "mixture", "potential", "liquid", "ising")
WARM_UP_FRAME_COUNT = 10

type OptionsByObservable = Mapping[str, PredictionOptions]

_cached_run: Run | None = None
"""The last run that `predict_observables` received in this process. It holds its posterior draws."""


def stream_fit(progress: Progress, request: FitRequest) -> Iterator[Message]:
    """Fit `request.data`, or load `request.saved_run`, and yield each step."""
    from engine.api.opening import resolve_run

    if request.saved_run is None:
        training = _start_training(request, progress)
        run = training.result()
        # A resumed run starts with a history.
        yield from _stream_steps(run, chain(run.history, training), request.reference)
        yield FitFinished(training.result().stop_reason)
    else:
        run = resolve_run(request.saved_run)
        yield from _stream_steps(run, run.history, request.reference)
        yield FitFinished(run.stop_reason)


def predict_observables(progress: Progress, run: Run | None, options: OptionsByObservable) -> Iterator[Message]:
    """Check the samples, and predict the displayed observables.

    If `run` is None, reuse the previous call's run and its posterior draws.
    """
    global _cached_run
    if run is not None:
        _cached_run = run
    assert _cached_run is not None
    if check := check_samples(_cached_run):
        yield check
    predictions = compute_predictions(_cached_run, _cached_run.observables, options, progress)
    yield PredictionsComputed(predictions, process_id=os.getpid())


def warm_up_engine(progress: Progress) -> Iterator[Message]:
    """Load the modules and compiled kernels that most fits need, while the user is still choosing an example."""
    for model_name in PRELOADED_MODELS:
        get_registration(model_name).load_estimator_type()
        # A checkpoint, at which a request can cancel this job.
        yield ActivityChanged("")
    training = engine.train(engine.example(), frames=WARM_UP_FRAME_COUNT)
    next(training)
    yield ActivityChanged("")
    training.result().predictor.compute_preview()


def predict_comparison(
    progress: Progress, untrained_run: Run, other_run: Run | FilePath, options: OptionsByObservable
) -> TaskMessages[Predictions]:
    """Predict those observables of `other_run` that `untrained_run` also has."""
    from engine.api.comparing import list_common_observables
    from engine.api.opening import resolve_run

    run = resolve_run(other_run)
    yield TaskResult(compute_predictions(run, list_common_observables(untrained_run, run), options, progress))


def relax_structure(progress: Progress, structure: md.Trajectory) -> TaskMessages[Array]:
    """The result has the shape (frames, atoms, 3), in nm."""
    yield TaskResult(engine.relax(structure, progress).xyz)


def run_coverage_trials(
    progress: Progress, *, frame_count: int, trial_count: int, seed: int
) -> TaskMessages[CoverageExperiment]:
    from engine.workflows.coverage import run_coverage_experiment

    experiment = run_coverage_experiment(frame_count=frame_count, trial_count=trial_count, seed=seed, progress=progress)
    yield TaskResult(experiment)


def check_samples(run: Run) -> SamplesChecked | None:
    """None unless `run` is a fit to the frames of a molecule."""
    from engine.models.molecule.trajectory_estimator import TrajectoryEstimator
    from engine.runs.molecule_run import MoleculeRun

    if not (isinstance(run, MoleculeRun) and isinstance(run.estimator, TrajectoryEstimator)):
        return None
    check = run.sample_check
    return SamplesChecked(None if check is None else check.summarize())


def compute_predictions(
    run: Run, observable_names: Iterable[str], options: OptionsByObservable, progress: Progress
) -> Predictions:
    if implements_protocol(run.estimator.model_type, LatentVariableModel):
        # A molecule's view has no panel for a registered observable, which must not delay or fail the others.
        observable_names = [name for name in observable_names if name in BUILT_IN_NAMES]
    return {name: run.predict_observable(name, options.get(name), progress) for name in observable_names}


def _stream_steps(run: Run, snapshots: Iterable[object], reference: object) -> Iterator[Message]:
    untrained_run = run.with_history(())
    history: list[object] = []
    yield ActivityChanged(FITTING_ACTIVITY)
    for snapshot in snapshots:
        history.append(snapshot)
        step = StepCompleted(snapshot, untrained_run.with_history(history).predictor.compute_preview())
        if len(history) > 1:
            yield step
            continue
        yield FitStarted(untrained_run, step)
        if reference is not None:
            yield ReferenceMeasured(run.estimator.measure_reference(reference))
    if not history:
        raise InputError("This run has no training step to show.")


def _start_training(request: FitRequest, progress: Progress) -> Training:
    from engine.api.training import start_training

    options = drop_none_values(request.options)
    model_name = options.pop("model", None)
    base_run = options.pop("add_to", None)
    if not (base_run is None or isinstance(base_run, engine.Run | str | PathLike)):
        raise InputError(f"`add_to` must be a run or the path of a run file, not {base_run!r}.")
    if model_name is None and base_run is None:
        model_name = _suggest_model(request.data, options)
    return start_training(
        request.data, None if model_name is None else str(model_name), options, add_to=base_run, progress=progress
    )


def _suggest_model(data: object, options: Options) -> str | None:
    """The model that suits a list of files from which no atoms are selected. Otherwise None, for the default."""
    from engine.data.roles import suggest_model

    if isinstance(data, list) and data and isinstance(data[0], Path) and not options.get("select"):
        return suggest_model(data, LoadingOptions.from_options(options))
    return None
