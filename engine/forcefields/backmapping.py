"""Backmapping: reconstructing the atoms of a liquid from its beads.

A pose is the position of each of a molecule's atoms relative to its center of mass. Each bead gets a pose from a
library of randomly rotated molecules of the data. The poses are optimized by coordinate descent on a knowledge-based
potential of the distances between the atoms of neighboring molecules.
"""

from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from engine.core.jit import jit_compile
from engine.core.types import Array
from engine.forcefields.mapping import BeadMapping
from engine.geometry.neighbor_lists import build_neighbor_lists, compute_displacement, pack_box

LIBRARY_SIZE = 500
SWEEP_COUNT = 4
CANDIDATES_PER_SWEEP = 24
CONTACT_CUTOFF_PER_SPACING = 1.2
CONTACT_BIN_COUNT = 60
CONTACT_SMOOTHING_STD_BINS = 1.0
CONTACT_PSEUDOCOUNT = 1
CONTACT_SAMPLE_MOLECULE_COUNT = 10_000
"""The frames are subsampled to about this many molecules for the contact statistics."""


class Backmapper:
    """It computes its contact potential on first use, so reuse one instance for many configurations."""

    def __init__(self, mapping: BeadMapping) -> None:
        self._mapping = mapping
        self._contact_cutoff = CONTACT_CUTOFF_PER_SPACING * mapping.mean_spacing

    def reconstruct_atoms(self, bead_positions: Array, box: Array, rng: np.random.Generator) -> Array:
        """Positions of shape (atoms, 3), in the topology's order. Each bead is its molecule's center of mass.

        Fewer beads than the mapping has give the atoms of its first molecules.
        """
        mapping = self._mapping
        frame_indices = rng.integers(len(mapping.trajectory), size=LIBRARY_SIZE)
        molecule_indices = rng.integers(mapping.molecule_count, size=LIBRARY_SIZE)
        library = _rotate_randomly(self._extract_poses(frame_indices, molecule_indices), rng)
        pose_indices = _optimize_poses(
            bead_positions,
            box,
            library=library,
            candidate_indices=rng.integers(LIBRARY_SIZE, size=(SWEEP_COUNT, len(bead_positions), CANDIDATES_PER_SWEEP)),
            contact_potential=self._contact_potential,
            cutoff=self._contact_cutoff,
        )
        positions = (bead_positions[:, None] + library[pose_indices]).reshape(-1, 3)
        return positions[np.argsort(mapping.atom_indices[: len(bead_positions)], axis=None)]

    def _extract_poses(self, frame_indices: Array, molecule_indices: Array) -> Array:
        mapping = self._mapping
        positions = mapping.trajectory.xyz[frame_indices[:, None], mapping.atom_indices[molecule_indices]]
        return positions - mapping.centers[frame_indices, molecule_indices][:, None]

    @cached_property
    def _contact_potential(self) -> Array:
        """−log(observed / reference) for each pair of atoms and distance bin. The reference has random orientations."""
        mapping = self._mapping
        rng = np.random.default_rng(0)
        frame_count = len(mapping.trajectory)
        frame_stride = max(frame_count * mapping.molecule_count // CONTACT_SAMPLE_MOLECULE_COUNT, 1)
        molecule_indices = np.arange(mapping.molecule_count)
        observed_counts = np.zeros((len(mapping.masses), len(mapping.masses), CONTACT_BIN_COUNT))
        reference_counts = np.zeros_like(observed_counts)
        for frame_index in range(0, frame_count, frame_stride):
            centers = mapping.centers[frame_index]
            box = mapping.boxes[frame_index]
            poses = self._extract_poses(np.full(mapping.molecule_count, frame_index), molecule_indices)
            _count_contacts(centers, box, poses, self._contact_cutoff, observed_counts)
            _count_contacts(centers, box, _rotate_randomly(poses, rng), self._contact_cutoff, reference_counts)
        return np.log(_smooth_counts(reference_counts) / _smooth_counts(observed_counts))


def _rotate_randomly(poses: Array, rng: np.random.Generator) -> Array:
    return poses @ Rotation.random(len(poses), rng=rng).as_matrix()


def _smooth_counts(counts: Array) -> Array:
    return ndimage.gaussian_filter1d(counts, CONTACT_SMOOTHING_STD_BINS) + CONTACT_PSEUDOCOUNT


@jit_compile
def _find_contact_bin(
    separation: tuple[float, float, float], pose: Array, atom: int, other_pose: Array, other_atom: int, cutoff: float
) -> int:
    """`separation` is the vector between the two centers. The bins span distances up to twice `cutoff`."""
    x = separation[0] + other_pose[other_atom, 0] - pose[atom, 0]
    y = separation[1] + other_pose[other_atom, 1] - pose[atom, 1]
    z = separation[2] + other_pose[other_atom, 2] - pose[atom, 2]
    return min(int(np.sqrt(x * x + y * y + z * z) / (2 * cutoff) * CONTACT_BIN_COUNT), CONTACT_BIN_COUNT - 1)


@jit_compile
def _count_contacts(centers: Array, box: Array, poses: Array, cutoff: float, counts: Array) -> None:
    """Add to `counts` the interatomic distances of all molecules whose centers are within `cutoff`."""
    list_starts, neighbors = build_neighbor_lists(centers, box, cutoff)
    for molecule in range(len(centers)):
        for neighbor in neighbors[list_starts[molecule] : list_starts[molecule + 1]]:
            separation = compute_displacement(centers, molecule, neighbor, pack_box(box))
            pose = poses[molecule]
            other_pose = poses[neighbor]
            for atom in range(len(pose)):
                for other_atom in range(len(pose)):
                    bin_index = _find_contact_bin(separation, pose, atom, other_pose, other_atom, cutoff)
                    counts[atom, other_atom, bin_index] += 1


@jit_compile
def _optimize_poses(
    centers: Array, box: Array, library: Array, candidate_indices: Array, contact_potential: Array, cutoff: float
) -> Array:
    """Each molecule's index into `library`. `candidate_indices` has shape (sweeps, molecules, candidates)."""
    list_starts, neighbors = build_neighbor_lists(centers, box, cutoff)
    pose_indices = candidate_indices[0, :, 0].copy()
    for sweep_candidates in candidate_indices:
        for molecule in range(len(centers)):
            candidates = np.append(sweep_candidates[molecule], pose_indices[molecule])
            energies = np.zeros(len(candidates))
            for neighbor in neighbors[list_starts[molecule] : list_starts[molecule + 1]]:
                separation = compute_displacement(centers, molecule, neighbor, pack_box(box))
                other_pose = library[pose_indices[neighbor]]
                for candidate in range(len(candidates)):
                    pose = library[candidates[candidate]]
                    for atom in range(len(pose)):
                        for other_atom in range(len(pose)):
                            bin_index = _find_contact_bin(separation, pose, atom, other_pose, other_atom, cutoff)
                            energies[candidate] += contact_potential[atom, other_atom, bin_index]
            pose_indices[molecule] = candidates[energies.argmin()]
    return pose_indices
