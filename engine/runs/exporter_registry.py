"""The formats of `Run.export`, and the widget of `nglview`. A model has the exporters whose protocols it implements."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from engine.core.plugins import load_plugins
from engine.models.protocols import implements_protocol
from engine.models.protocols.beads import BeadModel
from engine.models.protocols.encoder import EncoderModel, MolecularEncoderModel

if TYPE_CHECKING:
    import mdtraj as md


@dataclass(frozen=True)
class Exporter:
    format: str
    writer: str
    """The location, as "module:function", of a function of (model, `ExportRequest`)."""
    protocol: type | None
    """What the model must implement. With None, the writer takes any run in place of its model."""
    supported_options: Collection[str] = ()
    """The fields of `ExportOptions` that the writer uses."""

    def load_writer(self) -> Callable[..., None]:
        return resolve_name(self.writer)


_exporters = [
    Exporter("torchscript", "engine.exporters.torchscript:export_molecular_encoder", MolecularEncoderModel),
    Exporter("torchscript", "engine.exporters.torchscript:export_coordinate_encoder", EncoderModel),
    Exporter("plumed", "engine.exporters.plumed:export_plumed", MolecularEncoderModel),
    Exporter("lammps", "engine.exporters.lammps:export_lammps", BeadModel, supported_options=("temperature",)),
]
_widget_factories: list[str] = []


def register_exporter(exporter: Exporter) -> None:
    _exporters.append(exporter)


def list_export_formats() -> list[str]:
    load_plugins()
    return list(dict.fromkeys(exporter.format for exporter in _exporters))


def find_exporters(model_type: type) -> dict[str, Exporter]:
    """For each format, the first exporter that applies."""
    load_plugins()
    exporters: dict[str, Exporter] = {}
    for exporter in _exporters:
        if exporter.protocol is None or implements_protocol(model_type, exporter.protocol):
            exporters.setdefault(exporter.format, exporter)
    return exporters


def register_structure_widget(factory: str) -> None:
    """`factory` is the location of a function from a trajectory to a notebook widget. The engine has no GUI code."""
    _widget_factories.append(factory)


def create_structure_widget(frames: md.Trajectory) -> object:
    load_plugins()
    return resolve_name(_widget_factories[-1])(frames)
