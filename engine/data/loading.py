"""From a user's files, trajectories or arrays to a validated training dataset."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import mdtraj as md
import numpy as np

from engine.core.errors import InputError, require_between
from engine.core.types import Progress, ignore_progress
from engine.data.dataset import TrajectoryDataset
from engine.data.extension import extend_dataset
from engine.data.frame_values import load_frame_values
from engine.data.molecular_system import MolecularSystem, StaleBoxError, select_probe_indices
from engine.data.options import LoadingOptions
from engine.data.readers.base import InputTopology, ReaderOptions
from engine.data.requirements import FRAME_COUNT_SUBJECT, DatasetRequirements
from engine.data.sources import (
    CheckedSource,
    FrameSequence,
    Sources,
    check_sources,
    find_topology,
    read_recorded_temperature,
)
from engine.data.timeline import build_timeline, compute_window_mask
from engine.data.weighting import compute_weights

DEFAULT_OPTIONS = LoadingOptions()
DEFAULT_REQUIREMENTS = DatasetRequirements()
MAX_ENCODED_POSITION_COUNT = 10**8


def load_dataset(
    data: Sources | TrajectoryDataset,
    options: LoadingOptions = DEFAULT_OPTIONS,
    *,
    requirements: DatasetRequirements = DEFAULT_REQUIREMENTS,
    base: TrajectoryDataset | None = None,
    progress: Progress = ignore_progress,
) -> TrajectoryDataset:
    """Read, validate and subsample `data`, and add its frames to those of `base`.

    Arrays have the shape (frames, atoms, 3), in nm.
    """
    if isinstance(data, TrajectoryDataset):
        requested_count = options.frames or data.frame_count
        indices = requirements.select_frame_indices(data.frame_count, requested_count, data.frames.n_atoms)
        return replace(data.take_frames(indices), temperature=options.temperature or data.temperature)
    sources = check_sources(data)
    try:
        return _read_dataset(sources, options, requirements, base, progress)
    except StaleBoxError as error:
        if requirements.is_bulk:
            raise
        # A rotational fit leaves whole molecules in a box that was not rotated with them.
        try:
            dataset = _read_dataset(sources, replace(options, no_pbc=True), requirements, base, progress)
        except InputError:
            raise InputError(f"{error} Make the molecules whole, and set `no_pbc`.") from error
        note = "Ignored the box, since the atoms would overlap their images in it."
        return replace(dataset, notes=(*dataset.notes, note))


def load_matching_frames(data: Sources, dataset: TrajectoryDataset) -> md.Trajectory:
    """Every frame of `data`, which holds the system of `dataset`, validated and made whole in the same way."""
    system = MolecularSystem.from_dataset(dataset)
    with ExitStack() as resources:
        sequence = FrameSequence(check_sources(data), system.accepted_atom_counts, dataset.reader_options, resources)
        require_between(FRAME_COUNT_SUBJECT, len(sequence), 1, MAX_ENCODED_POSITION_COUNT // len(system.atom_indices))
        frames, _ = system.read_frames(sequence, np.arange(len(sequence)), is_bulk=False)
    return frames


def _read_dataset(
    sources: list[CheckedSource],
    options: LoadingOptions,
    requirements: DatasetRequirements,
    base: TrajectoryDataset | None,
    progress: Progress,
) -> TrajectoryDataset:
    input_topology = find_topology(options.top, sources[0])
    if input_topology is not None:
        system = None if base is None else _find_base_system(base, input_topology, options)
        atom_counts: tuple[int, ...] = (input_topology.topology.n_atoms,)
    elif base is not None:
        system = MolecularSystem.from_dataset(base)
        atom_counts = system.accepted_atom_counts
    else:
        name = sources[0] if isinstance(sources[0], Path) else "An array"
        raise InputError(f"{name} holds no topology. Give one, such as a PDB file, with `top`.")
    # The minimum frame count applies to the sum of the base and the added frames.
    input_requirements = requirements if base is None else replace(requirements, min_frame_count=1)
    reader_options = _create_reader_options(input_topology, options, base)

    with ExitStack() as resources:
        sequence = FrameSequence(sources, atom_counts, reader_options, resources)
        timeline = build_timeline(sequence, min(atom_counts))
        is_in_window = compute_window_mask(sequence, timeline, options.begin, options.end)
        values = load_frame_values(options, sequence, timeline, is_in_window)
        timeline = timeline.apply_mask(values.is_used)
        available_count = int(values.is_used.sum())
        input_requirements.check_available_count(available_count)

        if system is None:
            assert input_topology is not None
            probe_indices = timeline.take_indices(select_probe_indices(available_count))
            system = MolecularSystem.from_input(input_topology, sequence, probe_indices, options, requirements.is_bulk)
        atom_count = len(system.atom_indices)
        requirements.check_atom_count(atom_count)

        timeline_indices = input_requirements.select_frame_indices(available_count, options.frames, atom_count)
        frame_indices = timeline.take_indices(timeline_indices)
        if values.log_weights is None:
            weights = np.ones(len(frame_indices))
        else:
            weights = compute_weights(values.log_weights[timeline_indices])
        frames, unwrapping_notes = system.read_frames(
            sequence, frame_indices, is_bulk=requirements.is_bulk, progress=progress
        )
        bias_temperature = values.weighting.temperature if values.weighting else None
        dataset = TrajectoryDataset(
            frames=frames,
            frame_indices=frame_indices,
            available_frame_count=available_count,
            weights=weights,
            file_names=tuple(source.name for source in sources if isinstance(source, Path)),
            notes=(*sequence.list_notes(), *timeline.notes, *system.notes, *unwrapping_notes, *values.notes),
            column_names=tuple(values.columns),
            columns=tuple(column[timeline_indices] for column in values.columns.values()),
            input_atom_mask=system.input_atom_mask,
            times=sequence.get_times(frame_indices),
            segments=timeline.get_segment_labels(timeline_indices),
            source_indices=sequence.locate_frames(frame_indices).local_indices,
            temperature=options.temperature or bias_temperature or read_recorded_temperature(sources),
            weighting=values.weighting,
            is_solvated=system.is_solvated,
            reader_options=reader_options,
        )
        if base is None:
            return dataset
        _require_same_atoms(base.frames.topology, system.topology)
        dataset = extend_dataset(base, dataset, sequence, timeline, system.atom_indices)
    requirements.check_frame_count(dataset.frame_count, atom_count)
    return dataset


def _create_reader_options(
    input_topology: InputTopology | None, options: LoadingOptions, base: TrajectoryDataset | None
) -> ReaderOptions:
    """Those of `base` are the defaults."""
    defaults = ReaderOptions() if base is None else base.reader_options
    cell_angles = None if input_topology is None else input_topology.cell_angles
    return ReaderOptions(
        no_pbc=options.no_pbc or defaults.no_pbc,
        length_unit=options.length_unit or defaults.length_unit,
        cell_angles=cell_angles or defaults.cell_angles,
    )


def _find_base_system(
    base: TrajectoryDataset, input_topology: InputTopology, options: LoadingOptions
) -> MolecularSystem | None:
    """The atoms and bonds of `base`, or None if the new frames come with a different topology or selection."""
    system = MolecularSystem.from_dataset(base)
    if options.select is not None or input_topology.topology.n_atoms != system.input_atom_count:
        return None
    if input_topology.has_residue_names:
        _require_same_atoms(system.topology, input_topology.topology.subset(system.atom_indices))
    return system


def _require_same_atoms(base: md.Topology, added: md.Topology) -> None:
    if _list_atom_labels(base) != _list_atom_labels(added):
        raise InputError(f"The new frames hold other atoms ({added.n_atoms:,}) than the run ({base.n_atoms:,}).")


def _list_atom_labels(topology: md.Topology) -> list[tuple[str, str]]:
    return [(atom.residue.name, atom.name) for atom in topology.atoms]
