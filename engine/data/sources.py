"""The forms in which users give frames and topologies, and one indexable sequence over all of their frames."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import NoneType
from typing import NamedTuple

import mdtraj as md
import numpy as np

from engine.core.errors import InputError, require_file, translate_read_errors
from engine.core.paths import get_record_sidecar_path, get_topology_sidecar_path
from engine.core.types import Array, FilePath, Progress, ignore_progress
from engine.data.progression import Progression
from engine.data.readers import registry, universe
from engine.data.readers.base import FrameBlock, FrameReader, InputTopology, ReaderOptions
from engine.data.readers.memory import open_trajectory
from engine.data.readers.universe import MdanalysisObject
from engine.geometry import periodic

type Source = FilePath | md.Trajectory | Array | MdanalysisObject
type Sources = Source | Sequence[Source]
type TopologySource = FilePath | md.Trajectory | md.Topology | MdanalysisObject
type CheckedSource = Path | md.Trajectory | MdanalysisObject

# Times that go backward more often than this belong to shuffled frames, and say nothing about their order.
MAX_TIME_RESET_FRACTION = 0.2


class FrameLocations(NamedTuple):
    source_indices: Array
    local_indices: Array
    """Each frame's index within its source."""


def check_sources(data: Sources) -> list[CheckedSource]:
    sources = list(data) if isinstance(data, list | tuple) else [data]
    if not sources:
        raise InputError("No trajectory was given.")
    return [_check_source(source) for source in sources]


def find_topology(top: TopologySource | None, first_source: CheckedSource) -> InputTopology | None:
    """`top`, or else the topology in or beside the first source."""
    if top is None:
        top = _find_topology_file(first_source) if isinstance(first_source, Path) else first_source
    if isinstance(top, md.Trajectory):
        top = top.topology
    if top is None:
        return None
    if isinstance(top, md.Topology):
        masses = np.array([atom.element.mass if atom.element else 0.0 for atom in top.atoms])
        has_custom_masses = any(type(atom.element) not in (md.element.Element, NoneType) for atom in top.atoms)
        return InputTopology(top.copy(), masses if has_custom_masses else None)
    if universe.is_mdanalysis_object(top):
        return universe.convert_atom_group(top.atoms)
    if not isinstance(top, str | os.PathLike):
        expected = "a path, an mdtraj topology or an MDAnalysis object"
        raise InputError(f"`top` must be {expected}, not {type(top).__name__}.")
    return registry.read_topology(require_file(top))


def read_recorded_temperature(sources: list[CheckedSource]) -> float | None:
    """The temperature in K that `simulate` recorded beside every file, if they agree."""
    temperatures = set()
    for source in sources:
        temperature = None
        if isinstance(source, Path):
            with suppress(OSError, ValueError, KeyError, TypeError):
                temperature = float(json.loads(get_record_sidecar_path(source).read_bytes())["temperature_k"])
        temperatures.add(temperature)
    return temperatures.pop() if len(temperatures) == 1 else None


class FrameSequence:
    """The frames of all sources in the given order. It is valid until `resources` is closed."""

    def __init__(
        self, sources: list[CheckedSource], atom_counts: tuple[int, ...], options: ReaderOptions, resources: ExitStack
    ) -> None:
        """Each source must have one of `atom_counts` atoms per frame."""
        self.paths = [source if isinstance(source, Path) else Path("the trajectory") for source in sources]
        self.readers = [_open_source(source, atom_counts, options, resources) for source in sources]
        self.starts = np.cumsum([0, *(reader.frame_count for reader in self.readers)])
        self.options = options
        self.has_assumed_angles = any(reader.has_assumed_angles for reader in self.readers)
        self._atom_counts = atom_counts

    def __len__(self) -> int:
        return int(self.starts[-1])

    def locate_frames(self, indices: Array) -> FrameLocations:
        source_indices = np.searchsorted(self.starts, indices, side="right") - 1
        return FrameLocations(source_indices, indices - self.starts[source_indices])

    def get_times(self, indices: Array) -> Array | None:
        """In ps; None unless every source records them."""
        return _take_clock_values([reader.times for reader in self.readers], indices)

    def get_steps(self, indices: Array) -> Array | None:
        return _take_clock_values([reader.steps for reader in self.readers], indices)

    def read_frames(
        self, indices: Array, atom_indices: Array | None = None, progress: Progress = ignore_progress
    ) -> FrameBlock:
        """The frames at distinct `indices`, in standard boxes.

        `atom_indices` applies to the frames that have the first of `atom_counts` atoms.
        """
        positions = np.empty(0, np.float32)
        boxes = np.zeros((len(indices), 3, 3))
        order = np.argsort(indices, kind="stable")
        read_count = 0
        for block in self._read_blocks(indices[order]):
            needs_selection = atom_indices is not None and block.positions.shape[1] == self._atom_counts[0]
            selected = block.positions[:, atom_indices] if needs_selection else block.positions
            if not read_count:
                positions = np.empty((len(indices), *selected.shape[1:]), np.float32)
            rows = order[read_count : read_count + len(selected)]
            positions[rows] = selected
            if block.boxes is not None:
                boxes[rows] = block.boxes
            read_count += len(selected)
            progress("Reading frames", read_count, len(indices))
        if self.options.no_pbc or not boxes.any():
            return FrameBlock(positions)
        positions, boxes = periodic.standardize_boxes(positions, boxes)
        return FrameBlock(positions, boxes if periodic.count_periodic_directions(boxes).any() else None)

    def list_notes(self) -> list[str]:
        return [
            f"The last frame of {path.name} is cut off; its {reader.frame_count:,} complete frames were read."
            for path, reader in zip(self.paths, self.readers, strict=True)
            if reader.is_truncated
        ]

    def _read_blocks(self, indices: Array) -> Iterator[FrameBlock]:
        source_indices, local_indices = self.locate_frames(indices)
        for source_index in np.unique(source_indices):
            path = self.paths[source_index]
            blocks = self.readers[source_index].read_blocks(local_indices[source_indices == source_index])
            while True:
                with translate_read_errors(path):
                    block = next(blocks, None)
                if block is None:
                    break
                if block.positions.shape[1] not in self._atom_counts:
                    raise InputError(
                        f"The atom counts differ: the topology has {self._atom_counts[0]:,} atoms, "
                        f"but a frame of {path} has {block.positions.shape[1]:,}."
                    )
                yield block


def _take_clock_values(clocks: list[Array | None], indices: Array) -> Array | None:
    known_clocks = [clock for clock in clocks if clock is not None]
    if len(known_clocks) < len(clocks):
        return None
    # Concatenation would evaluate every term of a single `Progression`.
    clock = known_clocks[0] if len(known_clocks) == 1 else np.concatenate(known_clocks)
    return clock[np.asarray(indices)].astype(float)


def _find_topology_file(path: Path) -> Path | None:
    """The file itself, or its sidecar if that is a better topology."""
    extension = registry.get_format_extension(path)
    has_topology = extension in registry.TOPOLOGY_READERS
    sidecar_path = get_topology_sidecar_path(path)
    if (not has_topology or extension in registry.MINIMAL_TOPOLOGY_EXTENSIONS) and sidecar_path.exists():
        return sidecar_path
    return path if has_topology else None


def _check_source(source: Source) -> CheckedSource:
    if isinstance(source, md.Trajectory) or universe.is_mdanalysis_object(source):
        return source
    if isinstance(source, str | os.PathLike):
        path = require_file(source)
        registry.require_trajectory_format(path)
        return path
    array = np.asarray(source)
    if array.ndim != 3 or array.shape[2] != 3 or array.dtype.kind not in "fiu":
        raise InputError(f"Coordinates must be numbers of shape (frames, atoms, 3), not {array.shape}.")
    return md.Trajectory(array.astype(np.float32, copy=False), None)


def _open_source(
    source: CheckedSource, atom_counts: tuple[int, ...], options: ReaderOptions, resources: ExitStack
) -> FrameReader:
    if isinstance(source, Path):
        reader = registry.open_trajectory_file(source, atom_counts, options, resources)
        if not reader.frame_count:
            raise InputError(f"Cannot read {source}: it holds no complete frame.")
    elif isinstance(source, md.Trajectory):
        reader = open_trajectory(source)
    else:
        with translate_read_errors(Path("the Universe")):
            reader = universe.open_atom_group(source.atoms)
    return replace(reader, times=_drop_if_disordered(reader.times), steps=_drop_if_disordered(reader.steps))


def _drop_if_disordered(clock: Array | None) -> Array | None:
    if clock is None or isinstance(clock, Progression):
        return clock
    if not np.isfinite(clock).all():
        return None
    return None if (clock[1:] <= clock[:-1]).sum() > MAX_TIME_RESET_FRACTION * len(clock) else clock
