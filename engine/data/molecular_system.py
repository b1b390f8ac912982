"""Which atoms of the input are modelled, and reading those as validated, whole molecules."""

from dataclasses import dataclass
from typing import Self

import mdtraj as md
import numpy as np

from engine.core.errors import InputError
from engine.core.parallel import divide_rounding_up
from engine.core.types import Array, Progress, ignore_progress
from engine.data import unwrapping
from engine.data.dataset import TrajectoryDataset
from engine.data.options import LoadingOptions
from engine.data.readers.base import FrameBlock, InputTopology
from engine.data.sources import FrameSequence
from engine.data.topology import report, selection, solute, subset, validation
from engine.data.topology.perception import perceive_system
from engine.geometry import bond_graph, periodic

PROBE_FRAME_COUNT = 9
"""The number of frames from which elements, bonds and the solute are perceived."""
MEDIAN_FRAME_COUNT = 99
ASSUMED_ANGLES_MESSAGE = (
    "The trajectory stores no angles for its cell, which could be a cube or a truncated octahedron. "
    "Give a topology that has the cell, such as the prmtop file."
)


class StaleBoxError(InputError):
    """The molecules overlap their periodic images."""


@dataclass(frozen=True, eq=False)
class MolecularSystem:
    topology: md.Topology
    """Of the modelled atoms."""
    atom_indices: Array
    """Their indices in the input."""
    input_atom_count: int
    unwrapped_atom_indices: Array
    """`atom_indices`, and the dropped atoms that are needed to make their molecules whole."""
    unwrapped_bonds: Array
    """The bonds among `unwrapped_atom_indices`, as indices into them."""
    reference_lengths: Array | None = None
    """The lengths that the bonds of `topology` have in an existing run."""
    notes: tuple[str, ...] = ()
    is_solvated: bool = False

    @classmethod
    def from_input(
        cls,
        input_topology: InputTopology,
        sequence: FrameSequence,
        probe_indices: Array,
        options: LoadingOptions,
        is_bulk: bool,
    ) -> Self:
        """Perceive the system from the frames at `probe_indices`, and select its atoms."""
        frames = read_probe_frames(input_topology, sequence, probe_indices)
        system = perceive_system(input_topology, frames, options.elements or {})
        if options.select is not None:
            atom_indices = selection.select_atoms(system, options.select)
        elif is_bulk:
            atom_indices = np.flatnonzero(~system.is_virtual)
        else:
            atom_indices = solute.find_solute(system, frames)
        report.check_selected_atoms(system, atom_indices, frames)
        unwrapped_indices = atom_indices if frames.boxes is None else subset.add_bridging_atoms(system, atom_indices)
        return cls(
            topology=subset.build_topology(system, atom_indices),
            atom_indices=atom_indices,
            input_atom_count=len(system.atoms),
            unwrapped_atom_indices=unwrapped_indices,
            unwrapped_bonds=subset.reindex_bonds(system.bonds.pairs, unwrapped_indices),
            notes=tuple(report.list_notes(system, atom_indices, frames)),
            is_solvated=bool(np.delete(system.atoms.is_water, atom_indices).any()),
        )

    @classmethod
    def from_dataset(cls, dataset: TrajectoryDataset) -> Self:
        """The system of an existing run, for reading more frames of it."""
        atom_indices = dataset.input_atom_indices
        bonds = bond_graph.get_bond_pairs(dataset.frames.topology)
        positions = dataset.frames.xyz[:: divide_rounding_up(dataset.frame_count, PROBE_FRAME_COUNT)]
        return cls(
            topology=dataset.frames.topology,
            atom_indices=atom_indices,
            input_atom_count=len(atom_indices if dataset.input_atom_mask is None else dataset.input_atom_mask),
            unwrapped_atom_indices=atom_indices,
            unwrapped_bonds=bonds,
            reference_lengths=np.median(unwrapping.compute_bond_lengths(positions, bonds), axis=0),
            is_solvated=dataset.is_solvated,
        )

    @property
    def input_atom_mask(self) -> Array | None:
        is_subset = len(self.atom_indices) < self.input_atom_count
        return np.isin(np.arange(self.input_atom_count), self.atom_indices) if is_subset else None

    @property
    def accepted_atom_counts(self) -> tuple[int, int]:
        """Further frames may hold all atoms of the input, or only the modelled ones."""
        return self.input_atom_count, len(self.atom_indices)

    def read_frames(
        self, sequence: FrameSequence, frame_indices: Array, *, is_bulk: bool, progress: Progress = ignore_progress
    ) -> tuple[md.Trajectory, list[str]]:
        """The frames and notes. Unless `is_bulk`, the molecules are also gathered into one cluster."""
        frames = sequence.read_frames(frame_indices, self.unwrapped_atom_indices, progress)
        modelled_indices = np.searchsorted(self.unwrapped_atom_indices, self.atom_indices)
        if is_bulk and frames.boxes is not None and not unwrapping.is_fully_periodic(frames):
            raise InputError("A liquid needs a box that is periodic in all three directions, in every frame.")
        validation.check_finite(
            frames.positions,
            frame_indices,
            lambda indices: self._format_atoms(np.searchsorted(modelled_indices, indices)),
        )

        notes = [] if frames.boxes is None else self._unwrap_molecules(frames, is_bulk, sequence.has_assumed_angles)
        if len(modelled_indices) < len(self.unwrapped_atom_indices):
            frames = FrameBlock(frames.positions[:, modelled_indices], frames.boxes)
        self._check_bonds(frames, frame_indices, sequence.has_assumed_angles)
        # A single molecule needs no box once it is whole.
        if not is_bulk and not bond_graph.label_molecules(self.topology).any():
            frames = FrameBlock(frames.positions)
        return unwrapping.create_trajectory(frames, self.topology), notes

    def _unwrap_molecules(self, frames: FrameBlock, is_bulk: bool, has_assumed_angles: bool) -> list[str]:
        """Modify `frames` in place, and return notes."""
        assert frames.boxes is not None
        bonds = self.unwrapped_bonds
        is_changed = periodic.make_molecules_whole(frames.positions, frames.boxes, bonds)
        is_heavy = bond_graph.get_heavy_atom_mask(self.topology)
        heavy_indices = np.searchsorted(self.unwrapped_atom_indices, self.atom_indices[is_heavy])
        if self.reference_lengths is None and unwrapping.has_periodic_clashes(frames, heavy_indices, bonds):
            if has_assumed_angles:
                raise InputError(ASSUMED_ANGLES_MESSAGE)
            raise StaleBoxError(
                "Atoms overlap their periodic images, so the box in the file is not that of these frames."
            )
        if not is_bulk:
            is_moved = periodic.gather_molecules(frames.positions, frames.boxes, bonds)
            if has_assumed_angles and is_moved.any():
                raise InputError(ASSUMED_ANGLES_MESSAGE)
            is_changed |= is_moved
        return [f"Made split molecules whole in {is_changed.sum():,} frames."] if is_changed.any() else []

    def _check_bonds(self, frames: FrameBlock, frame_indices: Array, has_assumed_angles: bool) -> None:
        bonds = bond_graph.get_bond_pairs(self.topology)
        lengths = unwrapping.compute_bond_lengths(frames.positions, bonds)
        median_lengths = np.median(lengths[:: divide_rounding_up(len(lengths), MEDIAN_FRAME_COUNT)], axis=0)
        if self.reference_lengths is not None:
            validation.check_against_reference(median_lengths, self.reference_lengths, bonds, self._format_atoms)
        if frames.boxes is None:
            long_bond_cause = "The molecule may be split across a box that the file does not give."
        elif has_assumed_angles:
            long_bond_cause = ASSUMED_ANGLES_MESSAGE
        else:
            long_bond_cause = unwrapping.BROKEN_FRAME_MESSAGE
        unwrapping.check_bond_lengths(
            lengths,
            median_lengths,
            bonds=bonds,
            frame_indices=frame_indices,
            format_atoms=self._format_atoms,
            long_bond_cause=long_bond_cause,
        )

    def _format_atoms(self, indices: Array) -> str:
        return " – ".join(str(self.topology.atom(index)) for index in indices)


def select_probe_indices(frame_count: int) -> Array:
    return np.unique(np.linspace(0, frame_count - 1, PROBE_FRAME_COUNT, dtype=int))


def read_probe_frames(input_topology: InputTopology, sequence: FrameSequence, frame_indices: Array) -> FrameBlock:
    """All atoms of these frames."""
    frames = sequence.read_frames(frame_indices)
    topology = input_topology.topology
    validation.check_finite(frames.positions, frame_indices, lambda indices: str(topology.atom(indices[0])))
    return frames
