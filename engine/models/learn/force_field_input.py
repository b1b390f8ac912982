"""Reading the structure, the frames and the force-field files that a molecule is learned from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple, cast

import mdtraj as md
import openmm

from engine.core.errors import InputError
from engine.core.settings import Options
from engine.core.types import Progress
from engine.data.dataset import TrajectoryDataset
from engine.data.loading import load_dataset
from engine.data.options import LoadingOptions
from engine.data.requirements import DatasetRequirements
from engine.data.sources import Sources, TopologySource
from engine.models.learn.settings import DEFAULT_MIX_FRAME_COUNT, ForceFieldInputOptions, ForceFieldSettings
from engine.simulation.force_field import create_system, find_bundled_force_field, has_implicit_solvent, is_water_model

MAX_ATOM_COUNT = 200
REQUIREMENTS = DatasetRequirements(
    min_frame_count=1, default_frame_count=DEFAULT_MIX_FRAME_COUNT, max_atom_count=MAX_ATOM_COUNT
)
STRUCTURE_OPTION_NAMES = ("top", "select", "elements", "no_pbc", "length_unit")


class MoleculeInput(NamedTuple):
    structure: TrajectoryDataset
    mix_dataset: TrajectoryDataset | None


def list_force_field_paths(options: Options) -> tuple[str, ...]:
    """The files that the user gave as `force_field`, which may be one or several."""
    value = options.get("force_field", ())
    if isinstance(value, str | PathLike) or not isinstance(value, Iterable):
        return (str(value),)
    return tuple(map(str, value))


def create_settings(options: Options, defaults: Options) -> ForceFieldSettings:
    """Settings are saved, so they hold only the base name of a user's force-field file."""
    values = {**defaults, **{name: value for name, value in options.items() if name != "force_field"}}
    if paths := list_force_field_paths(options):
        values["force_field"] = tuple(path if find_bundled_force_field(path) else Path(path).name for path in paths)
    return ForceFieldSettings.from_options(values)


def select_reading_options(options: Options) -> dict[str, object]:
    """Those of `LoadingOptions`, and `mix`. `temperature` is excluded: here it is the target's, not the frames'."""
    names = {*LoadingOptions.get_declarations(), "mix"} - {"temperature"}
    return {name: value for name, value in options.items() if name in names}


def load_molecule_input(data: Sources | TrajectoryDataset, options: Options, progress: Progress) -> MoleculeInput:
    """The structure is one frame of `data`. Without `top`, it also supplies the topology of `mix`."""
    reading_options = select_reading_options(options)
    structure_options = {name: value for name, value in reading_options.items() if name in STRUCTURE_OPTION_NAMES}
    structure = load_dataset(
        data, LoadingOptions.from_options({**structure_options, "frames": 1}), requirements=REQUIREMENTS
    )
    mix_options = ForceFieldInputOptions.from_options(reading_options)
    mix = mix_options.mix
    if mix is None:
        return MoleculeInput(structure, None)
    if mix_options.top is None and not isinstance(data, TrajectoryDataset):
        # `load_dataset` rejects data that cannot serve as a topology.
        mix_options = replace(mix_options, top=cast(TopologySource, data))
    return MoleculeInput(structure, load_dataset(mix, mix_options, requirements=REQUIREMENTS, progress=progress))


def is_bundled(file_names: Sequence[str]) -> bool:
    return all(map(find_bundled_force_field, file_names))


def create_molecule_system(topology: md.Topology, settings: ForceFieldSettings, paths: Sequence[str]) -> openmm.System:
    """A force-field file can contain a script, so a name in `settings` is opened only if it is a bundled file."""
    if not paths and not is_bundled(settings.force_field):
        raise InputError(
            f"This run was learned with {' + '.join(settings.force_field)}. Give those files again as `force_field`."
        )
    return create_system(topology, paths or settings.force_field)


def require_consistent_solvent(system: openmm.System, structure: TrajectoryDataset, files: Sequence[str]) -> None:
    """Explicit water is dropped, so input that expects it would otherwise be simulated in vacuum."""
    if has_implicit_solvent(system):
        return
    water_files = [Path(name).name for name in files if is_water_model(name)]
    if water_files:
        cause = f"{water_files[0]} is a model of explicit water"
    elif structure.is_solvated:
        cause = "The structure is in explicit water"
    else:
        return
    raise InputError(
        f"{cause}, but only the solute is simulated, and the force field has no implicit solvent. "
        "Add one, such as `force_field=implicit/gbn2.xml`, or set `vacuum`."
    )
