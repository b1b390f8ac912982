"""The observables that packages and scripts add to the built-in ones."""

from collections.abc import Mapping

from engine.core.errors import InputError
from engine.core.plugins import load_plugins
from engine.observables.observable import Observable

BUILT_IN_NAMES = ("ramachandran", "basins", "phi", "psi", "rg", "rmsd", "bonds")

_observable_types: dict[str, type[Observable]] = {}


def register_observable(name: str, observable_type: type[Observable]) -> None:
    """Add an observable to every run of a molecule, including those that are already fitted.

    Parameters
    ----------
    name : str
        The name that `Run.bands` takes. Registering it again replaces the observable.
    observable_type : type
        A subclass of `Observable`.

    Raises
    ------
    InputError
        If `name` is that of a built-in observable, or `observable_type` is not such a subclass.
    """
    if name in BUILT_IN_NAMES:
        raise InputError(f"{name!r} is a built-in observable. Choose another name.")
    if not (isinstance(observable_type, type) and issubclass(observable_type, Observable)):
        raise InputError(f"`observable_type` must be a subclass of engine.Observable, not {observable_type!r}.")
    _observable_types[name] = observable_type


def get_registered_observables() -> Mapping[str, type[Observable]]:
    load_plugins()
    return _observable_types
