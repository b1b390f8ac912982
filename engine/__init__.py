"""Grainscope's engine: Bayesian coarse-graining of molecular simulations.

Examples
--------
>>> import engine
>>> run = engine.fit(engine.example("ala2"), frames=200)
>>> structures = run.sample(1000)
>>> band = run.bands("phi")
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.api.calibrating import calibrate as calibrate
    from engine.api.comparing import compare as compare
    from engine.api.fitting import fit as fit
    from engine.api.learning import learn as learn
    from engine.api.opening import load as load
    from engine.api.training import train as train
    from engine.core.errors import InputError as InputError
    from engine.core.parallel import executing as executing
    from engine.data.examples import example as example
    from engine.observables.observable import Observable as Observable
    from engine.observables.registry import register_observable as register_observable
    from engine.runs.model_registry import register_model as register_model
    from engine.runs.run import Run as Run
    from engine.simulation.relaxation import relax as relax
    from engine.simulation.simulate import simulate as simulate
    from engine.storage.archive import info as info
    from engine.uncertainty.bands import Band as Band

# Each name is imported on first use, so that `grainscope --help` and `info` answer at once.
_DEFINING_MODULES = {
    "fit": "api.fitting",
    "train": "api.training",
    "learn": "api.learning",
    "calibrate": "api.calibrating",
    "load": "api.opening",
    "info": "storage.archive",
    "compare": "api.comparing",
    "simulate": "simulation.simulate",
    "example": "data.examples",
    "relax": "simulation.relaxation",
    "executing": "core.parallel",
    "register_observable": "observables.registry",
    "register_model": "runs.model_registry",
    "Run": "runs.run",
    "Band": "uncertainty.bands",
    "Observable": "observables.observable",
    "InputError": "core.errors",
}

__all__ = list(_DEFINING_MODULES)


def __getattr__(name: str) -> object:
    if name not in _DEFINING_MODULES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_DEFINING_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
