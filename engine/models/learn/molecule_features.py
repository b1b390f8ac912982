"""The internal coordinates that a molecule is learned in, derived from one structure and its force field."""

from dataclasses import dataclass
from typing import NamedTuple

import mdtraj as md
import numpy as np
from scipy.linalg import block_diag

from engine.core.errors import InputError
from engine.core.types import Array
from engine.features.featurizer import Featurizer
from engine.features.internal import InternalCoordinates
from engine.features.transform import ZMATRIX_ONLY_COORDINATES, FeatureTransform
from engine.geometry import bond_graph
from engine.geometry.restraints import GeometryRestraints
from engine.geometry.rotors import ThreefoldRotors
from engine.geometry.zmatrix import ZMatrix
from engine.simulation.batch_energy import BatchEnergy

# A bond whose dihedral terms alone have a higher barrier, such as an amide or a double bond, is not rotatable.
MAX_ROTATION_BARRIER_KJ_PER_MOL = 45.0
MAX_ROTATABLE_BOND_COUNT = 32
SCAN_ANGLES = np.linspace(-np.pi, np.pi, 36, endpoint=False)
# The initial standard deviations of the decoder's noise, in radians.
ROTATABLE_NOISE_STD = 0.2
ROTOR_NOISE_STD = 0.5
# The cap on the harmonic standard deviation of a stiff mode, however flat the energy is at its minimum.
MAX_STIFF_MODE_STD = 0.25
FINITE_DIFFERENCE_STEP = 1e-4


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureLayout:
    """The features are the rotatable dihedrals, then the threefold rotors, then the stiff coordinates."""

    rotatable_count: int
    rotor_count: int
    noise_cholesky: Array
    """Of the initial noise. Its stiff block is the harmonic approximation, at the kT that it was computed for."""

    @property
    def soft_count(self) -> int:
        return self.rotatable_count + self.rotor_count


class MoleculeFeatures(NamedTuple):
    featurizer: Featurizer
    layout: FeatureLayout


class SoftDihedrals(NamedTuple):
    rotatable_columns: list[int]
    rotor_columns: list[int]
    branch_cuts: Array
    """For each rotatable dihedral, the angle of highest energy in a rigid scan."""


def create_molecule_features(structure: md.Trajectory, energy: BatchEnergy, kt: float) -> MoleculeFeatures:
    """Minimize `structure`, and classify its Z-matrix coordinates. Bonds to hydrogen keep their lengths."""
    topology = structure.topology
    rotors = ThreefoldRotors(topology)
    coordinates = InternalCoordinates(topology, is_zmatrix_only=True)
    positions = _minimize_structure(structure, energy)
    rotor_phases = rotors.fit_phases(positions)
    positions = rotors.canonicalize_hydrogens(positions, rotor_phases)
    (minimum,) = coordinates.compute_values(positions)

    soft = _find_soft_dihedrals(minimum, coordinates, rotors, topology, energy)
    soft_columns = [*soft.rotatable_columns, *soft.rotor_columns]
    is_bond_to_hydrogen = ~bond_graph.get_heavy_atom_mask(topology)[coordinates.zmatrix.bond_atoms].all(axis=1)
    stiff_columns = np.setdiff1d(np.arange(len(minimum)), [*soft_columns, *np.flatnonzero(is_bond_to_hydrogen)])
    covariance = _compute_harmonic_covariance(minimum, stiff_columns, coordinates.zmatrix, energy, kt)
    stiff_stds = np.sqrt(np.diag(covariance))

    center = minimum.copy()
    center[soft.rotatable_columns] = soft.branch_cuts + np.pi
    (minimum_positions,) = positions
    transform = FeatureTransform(
        coordinates=ZMATRIX_ONLY_COORDINATES,
        reference_positions=minimum_positions - minimum_positions.mean(axis=0),
        rotor_phases=rotor_phases,
        branch_cuts=center[coordinates.is_periodic] - np.pi,
        center=center,
        columns=np.r_[soft_columns, stiff_columns].astype(int),
        std=np.r_[np.ones(len(soft_columns)), stiff_stds],
    )
    soft_stds = [ROTATABLE_NOISE_STD] * len(soft.rotatable_columns) + [ROTOR_NOISE_STD] * len(soft.rotor_columns)
    layout = FeatureLayout(
        rotatable_count=len(soft.rotatable_columns),
        rotor_count=len(soft.rotor_columns),
        noise_cholesky=block_diag(np.diag(soft_stds), np.linalg.cholesky(covariance) / stiff_stds[:, None]),
    )
    return MoleculeFeatures(Featurizer(topology, transform, GeometryRestraints.fit(topology, positions)), layout)


def _minimize_structure(structure: md.Trajectory, energy: BatchEnergy) -> Array:
    """Positions of shape (1, atoms, 3)."""
    positions = structure.xyz.astype(float)
    energies, forces = energy.compute_energies_and_forces(positions)
    if not (np.isfinite(energies).all() and np.isfinite(forces).all()):
        raise InputError("The structure's energy is not finite. Two of its atoms probably have the same position.")
    return energy.minimize_energy(positions[0])[None]


def _find_soft_dihedrals(
    minimum: Array,
    coordinates: InternalCoordinates,
    rotors: ThreefoldRotors,
    topology: md.Topology,
    energy: BatchEnergy,
) -> SoftDihedrals:
    """Scan the free dihedral of each bond outside a ring, with all other coordinates fixed at `minimum`."""
    rotatable_columns = []
    rotor_columns = []
    branch_cuts = []
    dihedral_columns = np.flatnonzero(coordinates.is_periodic).tolist()
    dihedrals = zip(dihedral_columns, coordinates.zmatrix.dihedral_axes, coordinates.is_free_dihedral, strict=True)
    for column, bond_atoms, is_free in dihedrals:
        if not is_free or bond_graph.is_ring_bond(topology, *bond_atoms):
            continue
        if np.isin(bond_atoms, rotors.center_atoms).any():
            rotor_columns.append(column)
            continue
        values = np.tile(minimum, (len(SCAN_ANGLES), 1))
        values[:, column] += SCAN_ANGLES
        positions = coordinates.build_positions(values)
        if np.ptp(energy.compute_dihedral_energies(positions)) < MAX_ROTATION_BARRIER_KJ_PER_MOL:
            energies = np.nan_to_num(energy.compute_energies_and_forces(positions).energies, nan=np.inf)
            rotatable_columns.append(column)
            branch_cuts.append((values[energies.argmax(), column] + np.pi) % (2 * np.pi) - np.pi)
    if not rotatable_columns:
        raise InputError("This molecule has no rotatable bond, so there is no collective variable to learn.")
    if len(rotatable_columns) > MAX_ROTATABLE_BOND_COUNT:
        raise InputError(
            f"This molecule has {len(rotatable_columns)} rotatable bonds; the limit is {MAX_ROTATABLE_BOND_COUNT}."
        )
    return SoftDihedrals(rotatable_columns, rotor_columns, np.array(branch_cuts))


def _compute_harmonic_covariance(
    minimum: Array, columns: Array, zmatrix: ZMatrix, energy: BatchEnergy, kt: float
) -> Array:
    """kT times the inverse Hessian in `columns`, by central differences of the forces."""
    displacements = FINITE_DIFFERENCE_STEP * np.eye(len(minimum))[columns]
    positions = zmatrix.build_positions(minimum + np.vstack([displacements, -displacements]))
    gradients = zmatrix.backpropagate_gradient(-energy.compute_energies_and_forces(positions).forces, positions)
    forward_gradients, backward_gradients = np.split(gradients[:, columns], 2)
    differences = forward_gradients - backward_gradients
    hessian = (differences + differences.T) / (4 * FINITE_DIFFERENCE_STEP)
    curvatures, axes = np.linalg.eigh(hessian / kt)
    return axes / np.maximum(curvatures, MAX_STIFF_MODE_STD**-2) @ axes.T
