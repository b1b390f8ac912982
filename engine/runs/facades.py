"""Choosing the subclass of `Run` by the protocols that a model implements."""

from pkgutil import resolve_name

from engine.models.protocols import implements_protocol
from engine.models.protocols.beads import BeadModel
from engine.models.protocols.latent import CollectiveVariableModel, LatentVariableModel
from engine.models.protocols.spins import SpinModel
from engine.runs.run import Run

# By location, so that a command imports only the facade that it uses.
FACADES: dict[type, str] = {
    LatentVariableModel: "engine.runs.molecule_run:MoleculeRun",
    BeadModel: "engine.runs.liquid_run:LiquidRun",
    SpinModel: "engine.runs.spin_run:SpinRun",
    CollectiveVariableModel: "engine.runs.coordinate_run:CoordinateRun",
}


def find_run_type(model_type: type) -> type[Run]:
    for protocol, location in FACADES.items():
        if implements_protocol(model_type, protocol):
            return resolve_name(location)
    return Run
