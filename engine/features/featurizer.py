"""The features that a model is fitted to, and the map from them back to Cartesian positions."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import mdtraj as md
import numpy as np
from scipy import sparse

from engine.core.errors import InputError
from engine.core.parallel import map_frame_chunks
from engine.core.types import Array
from engine.features.cartesian import CartesianCoordinates
from engine.features.internal import InternalCoordinates
from engine.features.quantile_transform import fit_quantiles
from engine.features.transform import (
    RADIUS_FEATURE,
    ZMATRIX_ONLY_COORDINATES,
    FeatureTransform,
    find_branch_cuts,
    unwrap_dihedrals,
)
from engine.geometry.bond_graph import compute_max_ring_size, label_molecules
from engine.geometry.dihedral_relaxation import relax_dihedrals
from engine.geometry.restraints import GeometryRestraints
from engine.geometry.rotors import ThreefoldRotors
from engine.geometry.superposition import compute_mean_structure, superpose_positions
from engine.geometry.zmatrix import ZMatrix
from engine.inference.principal_axes import compute_principal_axes

# Constrained bonds have a lower standard deviation (nm). They are held fixed, or the likelihood would be unbounded.
MIN_STD = 2e-5
# The assumed upper bound on the standard deviation within one mode of a dihedral, in radians.
MAX_MODE_STD = 0.35
# Weights in the principal component analysis. Conformational coordinates have the weight 1.
NONCONFORMATIONAL_WEIGHT = 0.05
RADIUS_WEIGHT = 2.0
MAX_CLOSABLE_RING_SIZE = 12
# A molecule counts as folded if its RMSD from the mean structure is below this fraction of its radius of gyration.
MAX_FOLDED_RELATIVE_RMSD = 0.25
MIN_FOLDED_ATOM_COUNT = 150
# A chain of beads can fold with fewer particles.
MIN_FOLDED_RESIDUE_COUNT = 20
# Mobility is min(std, cap) ** exponent, so stiff dihedrals, as in peptide bonds and rings, barely move.
MOBILITY_STD_CAP = 0.6
MOBILITY_EXPONENT = 4

type CoordinateSystem = InternalCoordinates | CartesianCoordinates


@dataclass(frozen=True, eq=False)
class Featurizer:
    """Standardized coordinates, with rotor hydrogens in canonical order and dihedrals unwrapped at density minima."""

    topology: md.Topology
    transform: FeatureTransform
    restraints: GeometryRestraints

    @classmethod
    def fit(cls, frames: md.Trajectory, coordinates: str, *, repair: bool = True) -> Self:
        """`coordinates` is one of `COORDINATE_CHOICES`. `repair` affects only chains and Cartesian coordinates."""
        topology = frames.topology
        rotors = ThreefoldRotors(topology)
        rotor_phases = rotors.fit_phases(frames.xyz)
        positions = map_frame_chunks(partial(rotors.canonicalize_hydrogens, phases=rotor_phases), frames.xyz)
        reference_positions = compute_mean_structure(positions)
        if coordinates == "auto":
            coordinates = _select_coordinates(topology, positions, reference_positions)
        system = _create_coordinate_system(coordinates, topology, reference_positions)
        values = map_frame_chunks(system.compute_values, positions)
        branch_cuts = find_branch_cuts(values[:, system.is_periodic])
        values = unwrap_dihedrals(values, system.is_periodic, branch_cuts)
        center = values.mean(axis=0)
        std = values.std(axis=0)
        columns = _select_columns(system, std)
        quantiles: Array = np.empty((0, 0))
        if system.is_chain:
            leading = columns[system.is_conformational[columns]]
            quantiles = fit_quantiles((values - center)[:, leading] / std[leading], MAX_MODE_STD / std[leading])
        transform = FeatureTransform(
            coordinates=coordinates,
            reference_positions=reference_positions,
            rotor_phases=rotor_phases,
            branch_cuts=branch_cuts,
            center=center,
            columns=columns,
            std=std[columns],
            quantile_transform=quantiles,
            is_repaired=repair and (system.is_chain or coordinates == "cartesian"),
        )
        return cls(topology, transform, GeometryRestraints.fit(topology, positions))

    @property
    def feature_count(self) -> int:
        return len(self.transform.columns)

    @property
    def is_chain(self) -> bool:
        return len(self.transform.quantile_transform) > 0

    @property
    def zmatrix(self) -> ZMatrix:
        return self._internal_coordinates.zmatrix

    @cached_property
    def rotors(self) -> ThreefoldRotors:
        return ThreefoldRotors(self.topology)

    @cached_property
    def atom_overlap_matrix(self) -> sparse.csr_array:
        """For each two features, the cosine similarity of the sets of atoms that define them, from 0 to 1."""
        groups = [self._coordinate_system.defining_atoms[column] for column in self.transform.columns]
        group_sizes = np.array([len(group) for group in groups])
        rows = np.repeat(np.arange(len(groups)), group_sizes)
        incidence = sparse.csr_array((np.repeat(group_sizes**-0.5, group_sizes), (rows, np.concatenate(groups))))
        return incidence @ incidence.T

    def canonicalize_hydrogens(self, positions: Array) -> Array:
        return self.rotors.canonicalize_hydrogens(positions, self.transform.rotor_phases)

    def compute_features(self, positions: Array) -> Array:
        """Shape (frames, features)."""
        return np.ascontiguousarray(map_frame_chunks(self._compute_chunk_features, positions))

    def build_positions(self, features: Array) -> Array:
        """Positions in the dtype of `features`, in an arbitrary orientation and without repair."""
        return self._coordinate_system.build_positions(self.transform.restore_values(features))

    def build_relaxed_positions(self, features: Array, target_radii: Array | None) -> Array:
        """`build_positions` for a chain, with its dihedrals adjusted to remove overlaps and approach `target_radii`."""
        system = self._internal_coordinates
        values = self.transform.restore_values(features)
        std = np.zeros(len(self.transform.center))
        std[self.transform.columns] = self.transform.std
        mobility = np.minimum(std[system.is_periodic], MOBILITY_STD_CAP) ** MOBILITY_EXPONENT
        mobility[~system.is_free_dihedral] = 0
        relax_dihedrals(
            values, system.zmatrix, mobility=mobility, restraints=self.restraints, target_radii=target_radii
        )
        return system.build_positions(values)

    def compute_principal_axes(self, features: Array, count: int) -> Array:
        """The matrix that maps `features` to the first `count` principal scores of the weighted features."""
        is_conformational = self._coordinate_system.is_conformational[self.transform.columns]
        scales = self.transform.std * np.where(is_conformational, 1.0, NONCONFORMATIONAL_WEIGHT)
        if self.is_chain:
            scales[RADIUS_FEATURE] = RADIUS_WEIGHT
        return compute_principal_axes(features * scales, count) * scales[:, None]

    @cached_property
    def _coordinate_system(self) -> CoordinateSystem:
        return _create_coordinate_system(self.transform.coordinates, self.topology, self.transform.reference_positions)

    @property
    def _internal_coordinates(self) -> InternalCoordinates:
        if not isinstance(self._coordinate_system, InternalCoordinates):
            raise TypeError("Cartesian features have no Z-matrix.")
        return self._coordinate_system

    def _compute_chunk_features(self, positions: Array) -> Array:
        system = self._coordinate_system
        values = system.compute_values(self.canonicalize_hydrogens(positions))
        values = unwrap_dihedrals(values, system.is_periodic, self.transform.branch_cuts)
        return self.transform.standardize_values(values)


def _create_coordinate_system(coordinates: str, topology: md.Topology, reference_positions: Array) -> CoordinateSystem:
    if coordinates == "cartesian":
        return CartesianCoordinates(topology, reference_positions)
    return InternalCoordinates(topology, is_zmatrix_only=coordinates == ZMATRIX_ONLY_COORDINATES)


def _select_coordinates(topology: md.Topology, positions: Array, reference_positions: Array) -> str:
    """Internal, unless there are several molecules, or a fold or macrocycle that dihedral errors would disrupt."""
    deviations = superpose_positions(positions, reference_positions) - reference_positions
    relative_rmsd = np.sqrt(np.mean(deviations**2) / np.mean(reference_positions**2))
    is_foldable = topology.n_atoms >= MIN_FOLDED_ATOM_COUNT or topology.n_residues >= MIN_FOLDED_RESIDUE_COUNT
    is_folded = is_foldable and relative_rmsd < MAX_FOLDED_RELATIVE_RMSD
    has_several_molecules = label_molecules(topology).any()
    if is_folded or has_several_molecules or compute_max_ring_size(topology) > MAX_CLOSABLE_RING_SIZE:
        return "cartesian"
    return "internal"


def _select_columns(system: CoordinateSystem, std: Array) -> Array:
    """The coordinates that vary: a chain's radius, then the other conformational ones, then the rest."""
    columns = np.argsort(~system.is_conformational, kind="stable")
    if isinstance(system, InternalCoordinates) and system.is_chain:
        columns = np.r_[system.radius_column, columns[columns != system.radius_column]]
    columns = columns[std[columns] > MIN_STD]
    if not len(columns):
        raise InputError("All frames hold the same structure, so there is no variance to fit.")
    return columns
