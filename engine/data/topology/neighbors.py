"""Which particles stay close to each other over a few frames."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engine.core.types import Array
from engine.data.readers.base import FrameBlock
from engine.geometry import periodic
from engine.geometry.distances import compute_distances


class DirectedPairs(NamedTuple):
    atom_indices: Array
    neighbor_indices: Array
    distances: Array


class NearestNeighbors(NamedTuple):
    indices: Array
    distances: Array


@dataclass(frozen=True, eq=False)
class NeighborPairs:
    atom_count: int
    pairs: Array
    distances: Array
    """Each pair's median over the frames, in nm."""

    @classmethod
    def from_frames(cls, frames: FrameBlock, atoms: Array, cutoff: float) -> Self:
        """Among `atoms`, the pairs that are within `cutoff` in the first frame."""
        pairs = find_pairs(frames, atoms, cutoff)
        return cls(frames.positions.shape[1], pairs, compute_median_distances(frames, pairs))

    def apply_mask(self, is_kept: Array) -> NeighborPairs:
        mask = is_kept[self.pairs].all(axis=1)
        return NeighborPairs(self.atom_count, self.pairs[mask], self.distances[mask])

    @cached_property
    def directed_pairs(self) -> DirectedPairs:
        """Each pair in both directions."""
        first, second = self.pairs.T
        return DirectedPairs(np.r_[first, second], np.r_[second, first], np.r_[self.distances, self.distances])

    @cached_property
    def nearest(self) -> NearestNeighbors:
        """Each atom's nearest neighbor and its distance; the atom itself and infinity if it has none."""
        atoms, neighbors, distances = self.directed_pairs
        order = np.argsort(distances)
        paired_atoms, first_ranks = np.unique(atoms[order], return_index=True)
        nearest = NearestNeighbors(np.arange(self.atom_count), np.full(self.atom_count, np.inf))
        nearest.indices[paired_atoms] = neighbors[order[first_ranks]]
        nearest.distances[paired_atoms] = distances[order[first_ranks]]
        return nearest

    def count_neighbors(self, cutoff: float) -> Array:
        return np.bincount(self.pairs[self.distances < cutoff].ravel(), minlength=self.atom_count)


def find_pairs(frames: FrameBlock, atoms: Array, cutoff: float, frame: int = 0) -> Array:
    box = None if frames.boxes is None else frames.boxes[frame]
    return atoms[periodic.find_neighbor_pairs(frames.positions[frame, atoms], box, cutoff)]


def compute_frame_distances(frames: FrameBlock, pairs: Array) -> Array:
    """Shape (frames, pairs). One frame at a time, which bounds the memory of a large system."""
    boxes = [None] * len(frames.positions) if frames.boxes is None else frames.boxes[:, None]
    return np.vstack(
        [compute_distances(positions[None], pairs, box) for positions, box in zip(frames.positions, boxes, strict=True)]
    )


def compute_median_distances(frames: FrameBlock, pairs: Array) -> Array:
    return np.median(compute_frame_distances(frames, pairs), axis=0)


def encode_pairs(pairs: Array, atom_count: int) -> Array:
    """One integer per unordered pair, for set operations."""
    return pairs.min(axis=1).astype(np.int64) * atom_count + pairs.max(axis=1)
