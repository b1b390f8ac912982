"""Opening run files."""

from typing import Any

from engine.core.errors import InputError
from engine.core.types import FilePath
from engine.models.estimator import AnyEstimator
from engine.runs.facades import find_run_type
from engine.runs.model_registry import get_registrations
from engine.runs.run import Run
from engine.storage.run_file import read_run


def load(path: FilePath) -> Run[Any]:
    """Open a run file of this or of any earlier release.

    Parameters
    ----------
    path : str or os.PathLike
        The file that `Run.save` or a command wrote.

    Returns
    -------
    Run
        A `MoleculeRun`, `LiquidRun`, `SpinRun` or `CoordinateRun`, if the model has those methods.

    Raises
    ------
    InputError
        If the file is damaged, exceeds a size limit, has a newer format, or holds a model that is not registered.
    """

    def find_estimator_type(model_name: str) -> type[AnyEstimator]:
        registration = get_registrations().get(model_name)
        if registration is None:
            raise InputError(
                f"Cannot open {path}: its model {model_name!r} is not registered. Install the package that provides it."
            )
        return registration.load_estimator_type()

    model_name, record = read_run(path, find_estimator_type)
    try:
        record.estimator.check_size()
    except InputError as error:
        raise InputError(f"Cannot open {path}: it holds more than a fit accepts. {error}") from error
    return find_run_type(record.estimator.model_type)(
        model_name=model_name,
        estimator=record.estimator,
        history=record.history,
        stop_reason=record.stop_reason,
        inputs=record.inputs,
    )


def resolve_run(run: Run | FilePath) -> Run:
    """Accept a run or the path of its file."""
    return run if isinstance(run, Run) else load(run)
