"""An encoder's inputs: smooth functions of the positions that are invariant under rotation and translation."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import mdtraj as md
import numpy as np

from engine.core.parallel import MAX_CHUNK_SIZE, map_frame_chunks, split_into_slices
from engine.core.types import Array
from engine.geometry.bond_graph import get_heavy_atom_mask
from engine.geometry.dihedrals import compute_dihedrals, find_named_dihedrals
from engine.geometry.distances import compute_distances
from engine.geometry.superposition import superpose_positions

# A dihedral with a lower circular standard deviation (radians) only vibrates about one minimum.
MIN_FLEXIBLE_STD = 0.3
MAX_ANCHOR_COUNT = 32
MIN_ALPHA_CARBON_COUNT = MAX_ANCHOR_COUNT // 2
MIN_HEAVY_ATOM_COUNT = 4
MAX_FIT_FRAME_COUNT = 2_000
MIN_SCALE = 1e-6
# Below one half, so that the box of a later simulation may shrink a little.
CUTOFF_BOX_FRACTION = 0.47


class DescriptorKind(StrEnum):
    """The values are stored in run files and reported by `info`."""

    DIHEDRALS = "torsions"
    """All cosines, and then all sines."""
    DISTANCES = "distances"
    POSITIONS = "positions"
    """After superposition on the reference structure."""
    COORDINATES = "coordinates"
    """The input itself, of shape (frames, coordinates)."""


@dataclass(frozen=True, eq=False)
class Descriptors:
    kind: DescriptorKind
    atoms: Array
    """A row of atom indices for each dihedral, distance or position."""
    reference_positions: Array
    center: Array
    scale: Array
    box: Array | None = None
    """For several molecules in a periodic box: the mean box, which is used for structures that have none."""
    cutoff: float | None = None
    """With `box`, the cap on minimum-image distances. Below it, every simulation program selects the same image."""

    @classmethod
    def fit(cls, frames: md.Trajectory, reference_positions: Array, kind: DescriptorKind, dimension_count: int) -> Self:
        """Distances replace dihedrals if the molecule has fewer dihedrals than `dimension_count`."""
        stride = len(frames) // MAX_FIT_FRAME_COUNT + 1
        frames = frames.slice(slice(None, None, stride), copy=False)
        atoms: Array = np.arange(frames.n_atoms)[:, None]
        if kind == DescriptorKind.DIHEDRALS:
            atoms = _select_flexible_dihedrals(frames, min_count=dimension_count)
            if len(atoms) < dimension_count:
                kind = DescriptorKind.DISTANCES
        box = cutoff = None
        if kind == DescriptorKind.DISTANCES:
            anchors = select_anchor_atoms(frames.topology, reference_positions)
            atoms = anchors[np.transpose(np.triu_indices(len(anchors), 1))]
            if frames.unitcell_lengths is not None:
                box = frames.unitcell_vectors.mean(axis=0, dtype=float)
                cutoff = CUTOFF_BOX_FRACTION * float(np.einsum("fii->fi", frames.unitcell_vectors).min())
                # A pair that is always beyond the cutoff could only measure the distance to a periodic image.
                atoms = atoms[compute_distances(frames.xyz, atoms).min(axis=0) < cutoff]
        unscaled = cls(kind, atoms, reference_positions, center=np.zeros(1), scale=np.ones(1), box=box, cutoff=cutoff)
        values = unscaled.compute_trajectory_values(frames, np.float32)
        # All descriptors share one scale, so that nearly constant ones are not amplified.
        scale = np.sqrt(np.mean(values.std(axis=0) ** 2)) + MIN_SCALE
        return replace(unscaled, center=values.mean(axis=0), scale=np.array([scale]))

    def compute_trajectory_values(self, frames: md.Trajectory, dtype: type) -> Array:
        """`compute_values` with the positions cast to `dtype`, in each frame's own box."""
        if self.box is None or frames.unitcell_lengths is None:
            return map_frame_chunks(lambda positions: self.compute_values(positions.astype(dtype)), frames.xyz)
        boxes = frames.unitcell_vectors
        chunks = split_into_slices(len(frames), MAX_CHUNK_SIZE // len(self.atoms))
        return np.concatenate([self.compute_values(frames.xyz[chunk].astype(dtype), boxes[chunk]) for chunk in chunks])

    def compute_values(self, positions: Array, boxes: Array | None = None) -> Array:
        """The centered and scaled descriptors, of shape (frames, descriptors)."""
        if self.kind == DescriptorKind.DIHEDRALS:
            dihedrals = compute_dihedrals(positions, self.atoms)
            values = np.hstack([np.cos(dihedrals), np.sin(dihedrals)])
        elif self.box is not None and self.cutoff is not None:
            boxes = self.box[None] if boxes is None else boxes
            values = compute_distances(positions, self.atoms, boxes).clip(max=self.cutoff)
        elif self.kind == DescriptorKind.DISTANCES:
            values = compute_distances(positions, self.atoms)
        elif self.kind == DescriptorKind.POSITIONS:
            values = superpose_positions(positions, self.reference_positions).reshape(len(positions), -1)
        else:
            values = positions
        return (values - self.center) / self.scale


def _select_flexible_dihedrals(frames: md.Trajectory, min_count: int) -> Array:
    """The quartets above `MIN_FLEXIBLE_STD` or, if those are fewer, the `min_count` most flexible ones."""
    quartets = np.array(list(find_named_dihedrals(frames[0]).values()), dtype=int).reshape(-1, 4)
    resultant_lengths = np.abs(np.exp(1j * compute_dihedrals(frames.xyz, quartets)).mean(axis=0))
    flexible_count = np.sum(resultant_lengths < np.exp(-(MIN_FLEXIBLE_STD**2) / 2))
    return quartets[np.sort(np.argsort(resultant_lengths)[: max(min_count, flexible_count)])]


def select_anchor_atoms(topology: md.Topology, reference_positions: Array) -> Array:
    """At most `MAX_ANCHOR_COUNT` atoms that cover the molecule, by farthest-point sampling."""
    candidates = _list_anchor_candidates(topology)
    candidate_positions = reference_positions[candidates]
    indices = []
    min_distances = np.full(len(candidates), np.inf)
    for _ in range(min(MAX_ANCHOR_COUNT, len(candidates))):
        farthest = min_distances.argmax()
        indices.append(farthest)
        distances = np.linalg.norm(candidate_positions - candidate_positions[farthest], axis=1)
        min_distances = np.minimum(min_distances, distances)
        min_distances[indices] = -1
    return np.sort(candidates[indices])


def _list_anchor_candidates(topology: md.Topology) -> Array:
    alpha_carbons = np.flatnonzero([atom.name == "CA" and atom.element.symbol == "C" for atom in topology.atoms])
    if len(alpha_carbons) >= MIN_ALPHA_CARBON_COUNT:
        return alpha_carbons
    heavy_atoms = np.flatnonzero(get_heavy_atom_mask(topology))
    if len(heavy_atoms) >= MIN_HEAVY_ATOM_COUNT:
        return heavy_atoms
    return np.arange(topology.n_atoms)
