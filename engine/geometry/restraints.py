"""Restraints estimated from frames: bond lengths, 1–3 distances and lower bounds on nonbonded distances."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.geometry import bond_graph, contacts, projection
from engine.geometry.distances import compute_distances
from engine.geometry.hydrogen_bonds import find_polar_atoms

MAX_FIT_FRAME_COUNT = 50
CONTACT_CUTOFFS_NM = (0.35, 0.28, 0.23)
"""The cap on `min_distances` for a pair with zero, one and two hydrogens."""
HYDROGEN_LABEL = 1
POLAR_HYDROGEN_LABEL = -1
MAX_DEVIATION_IN_STD = 2.5
MIN_BEAD_BOND_NM = 0.22
MAX_BEAD_BOND_DEVIATION_IN_STD = 2.0
BEAD_ANGLE_TOLERANCE_IN_STD = 3.0


@dataclass(frozen=True, eq=False)
class GeometryRestraints:
    atom_types: Array
    """For each atom, an index into `min_distances`."""
    min_distances: Array
    """Shape (types, types): the median over frames of the least distance between atoms more than three bonds apart."""
    pairs: Array
    """The bonds, and then the 1–3 pairs."""
    bond_count: int
    mean_distances: Array
    distance_stds: Array

    @classmethod
    def fit(cls, topology: md.Topology, positions: Array) -> Self:
        stride = len(positions) // MAX_FIT_FRAME_COUNT + 1
        positions = np.ascontiguousarray(positions[::stride], dtype=np.float32)
        bonds = bond_graph.get_bond_pairs(topology)
        local_pairs = bond_graph.find_pairs_within_two_bonds(bond_graph.build_adjacency_matrix(bonds, topology.n_atoms))
        angle_pairs = np.array(sorted(local_pairs - set(map(tuple, bonds.tolist())))).reshape(-1, 2)
        pairs = np.vstack([bonds, angle_pairs]).astype(np.int64)
        atom_types, is_hydrogen_type = _assign_atom_types(topology)
        hydrogen_counts = np.add.outer(is_hydrogen_type, is_hydrogen_type, dtype=int)
        distances = compute_distances(positions, pairs)
        initial_restraints = cls(
            atom_types=atom_types,
            min_distances=np.array(CONTACT_CUTOFFS_NM)[hydrogen_counts],
            pairs=pairs,
            bond_count=len(bonds),
            mean_distances=distances.mean(axis=0),
            distance_stds=distances.std(axis=0),
        )
        minima = [_compute_min_distances(each, initial_restraints.excluded_volume) for each in positions]
        return replace(initial_restraints, min_distances=np.median(minima, axis=0))

    @property
    def is_bead_model(self) -> bool:
        return self.bond_count > 0 and bool(self.mean_distances[: self.bond_count].mean() > MIN_BEAD_BOND_NM)

    @cached_property
    def excluded_volume(self) -> contacts.ExcludedVolume:
        graph = bond_graph.build_adjacency_matrix(self.pairs[: self.bond_count], len(self.atom_types))
        within_three_bonds = graph + graph @ graph + graph @ graph @ graph
        return contacts.ExcludedVolume(
            atom_types=self.atom_types,
            min_distances=self.min_distances,
            exclusion_starts=within_three_bonds.indptr.astype(np.int64),
            excluded_atoms=within_three_bonds.indices.astype(np.int64),
        )

    def compute_max_overlaps(self, positions: Array) -> Array:
        """For each frame, the largest fraction by which a nonbonded distance is below `min_distances`."""
        return contacts.compute_max_overlaps(positions, self.excluded_volume)

    def compute_max_bond_errors(self, positions: Array) -> Array:
        """For each frame, the largest absolute deviation of a bond from its mean length."""
        bonds = slice(self.bond_count)
        errors = compute_distances(positions, self.pairs[bonds]) - self.mean_distances[bonds]
        return np.abs(errors).max(axis=1, initial=0)

    def sample_distances(self, sample_count: int, rng: np.random.Generator | None) -> Array:
        """Distances for `pairs` from clipped normal distributions or, if `rng` is None, their means."""
        shape = (sample_count, len(self.pairs))
        noise = np.zeros(shape, np.float32) if rng is None else rng.standard_normal(shape, np.float32)
        if self.is_bead_model:
            # A bond between beads can be bimodal, as for cis and trans, and a Gaussian extends beyond both modes.
            noise = noise.clip(-MAX_BEAD_BOND_DEVIATION_IN_STD, MAX_BEAD_BOND_DEVIATION_IN_STD)
            noise[:, self.bond_count :] = 0
        return self.mean_distances + self.distance_stds * noise.clip(-MAX_DEVIATION_IN_STD, MAX_DEVIATION_IN_STD)

    def project_onto_constraints(self, positions: Array, target_distances: Array | None = None) -> Array:
        """A float32 copy without overlaps, in which `pairs` have `target_distances`, or by default their own."""
        if target_distances is None:
            target_distances = np.empty((len(positions), 0), np.float32)
        positions = positions.astype(np.float32)
        tolerances = projection.get_tolerances(is_bonded=np.arange(len(self.pairs)) < self.bond_count)
        if self.is_bead_model:
            # The angles between beads are soft. Exact targets for them would conflict, and stretch the bonds.
            tolerances[self.bond_count :] += BEAD_ANGLE_TOLERANCE_IN_STD * self.distance_stds[self.bond_count :]
        projection.project_without_overlaps(positions, self.pairs, target_distances, tolerances, self.excluded_volume)
        return positions


def _assign_atom_types(topology: md.Topology) -> tuple[Array, Array]:
    """Each atom's type index, and a mask of the hydrogen types.

    There is one type per element, and one for hydrogens on nitrogen or oxygen, which hydrogen bonds bring much closer.
    """
    atomic_numbers = np.array([atom.element.atomic_number for atom in topology.atoms])
    is_polar_hydrogen = find_polar_atoms(topology).is_donated_hydrogen
    labels, atom_types = np.unique_inverse(np.where(is_polar_hydrogen, POLAR_HYDROGEN_LABEL, atomic_numbers))
    return atom_types, np.isin(labels, (HYDROGEN_LABEL, POLAR_HYDROGEN_LABEL))


def _compute_min_distances(frame_positions: Array, excluded_volume: contacts.ExcludedVolume) -> Array:
    """One frame's least distance for each two atom types, capped at `excluded_volume.min_distances`."""
    pairs, _ = contacts.find_contacts(frame_positions, excluded_volume, 0.0)
    (distances,) = compute_distances(frame_positions[None], pairs)
    min_distances = excluded_volume.min_distances.copy()
    np.minimum.at(min_distances, tuple(excluded_volume.atom_types[pairs].T), distances)
    return np.minimum(min_distances, min_distances.T)
