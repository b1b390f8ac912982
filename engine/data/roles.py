"""Classifying a set of files by their roles in a fit, and suggesting a model for them."""

import re
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from engine.core.errors import InputError, require_file
from engine.core.paths import get_extension
from engine.core.settings import drop_none_values
from engine.data.molecular_system import read_probe_frames, select_probe_indices
from engine.data.options import LoadingOptions
from engine.data.readers import registry
from engine.data.readers.base import ReaderOptions
from engine.data.sources import FrameSequence, check_sources, find_topology
from engine.data.topology.perception import perceive_system
from engine.data.topology.solute import is_pure_liquid

STRUCTURE_EXTENSIONS = {".pdb", ".ent", ".gro", ".mol2", *registry.CIF_EXTENSIONS}
MIN_LIQUID_MOLECULE_COUNT = 30
PADDED_NUMBER_WIDTH = 20


class ClassifiedFiles(NamedTuple):
    data_paths: list[Path]
    """In natural order of directory and name."""
    options: dict[str, object]
    """Those of `top`, `columns` and `model` that the files imply."""


def is_run_file(path: Path) -> bool:
    known_extensions = (*registry.TRAJECTORY_EXTENSIONS, ".xlsx")
    is_other_format = registry.get_format_extension(path) in known_extensions
    return get_extension(path) == ".grain" or (not is_other_format and zipfile.is_zipfile(path))


def classify_files(paths: Sequence[Path]) -> ClassifiedFiles:
    """Tables without a trajectory are taken as spins. JSON files are ignored."""
    sorted_paths = sorted(map(require_file, paths), key=_create_natural_sort_key)
    extensions = {path: registry.get_format_extension(path) for path in sorted_paths if get_extension(path) != ".json"}
    frame_paths = [path for path in extensions if extensions[path] in registry.TRAJECTORY_EXTENSIONS]
    other_paths = [path for path in extensions if path not in frame_paths]
    topology_paths = [path for path in other_paths if extensions[path] in registry.TOPOLOGY_READERS]
    table_paths = [path for path in other_paths if path not in topology_paths]
    if not frame_paths:
        if topology_paths or not table_paths:
            raise InputError("No file holds frames. Add a trajectory.")
        return ClassifiedFiles(table_paths, {"model": "ising"})
    # Beside a trajectory, a structure file is its topology.
    if trajectory_paths := [path for path in frame_paths if extensions[path] not in STRUCTURE_EXTENSIONS]:
        topology_paths = topology_paths or [path for path in frame_paths if path not in trajectory_paths]
        frame_paths = trajectory_paths
    # Each replica may come with its own copy of the topology.
    if len({path.name for path in topology_paths}) > 1:
        raise InputError(f"Only one file can be the topology: {', '.join(path.name for path in topology_paths)}.")
    options = {"top": next(iter(topology_paths), None), "columns": table_paths or None}
    return ClassifiedFiles(frame_paths, drop_none_values(options))


def suggest_model(data: Sequence[Path], options: LoadingOptions) -> str:
    """The liquid model for many copies of one molecule and nothing else; otherwise, the adaptive model."""
    sources = check_sources(data[0])
    input_topology = find_topology(options.top, sources[0])
    if input_topology is None or any(residue.is_protein for residue in input_topology.topology.residues):
        return "adaptive"
    reader_options = ReaderOptions(
        no_pbc=options.no_pbc, length_unit=options.length_unit, cell_angles=input_topology.cell_angles
    )
    with ExitStack() as resources:
        sequence = FrameSequence(sources, (input_topology.topology.n_atoms,), reader_options, resources)
        frames = read_probe_frames(input_topology, sequence, select_probe_indices(len(sequence)))
    system = perceive_system(input_topology, frames, options.elements or {})
    return "liquid" if is_pure_liquid(system, MIN_LIQUID_MOLECULE_COUNT) else "adaptive"


def _create_natural_sort_key(path: Path) -> list[str]:
    """Numbers are padded with zeros, so that part2 precedes part10."""
    parts = (str(path.parent), path.name)
    return [re.sub(r"\d+", lambda match: match[0].zfill(PADDED_NUMBER_WIDTH), part) for part in parts]
