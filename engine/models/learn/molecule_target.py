"""A molecule's Boltzmann density in internal coordinates, with OpenMM's forces in PyTorch's backward pass."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np
import torch

from engine.core.errors import InputError
from engine.core.types import Array
from engine.features.featurizer import Featurizer
from engine.geometry.zmatrix import ZMatrix
from engine.models.learn.molecule_features import FeatureLayout
from engine.simulation.batch_energy import BatchEnergy

# A force field gives mirror images the same energy. Flat-bottom restraints on the stiff dihedrals fix the chirality.
RESTRAINT_HALF_WIDTH_RAD = 1.3
RESTRAINT_FORCE_CONSTANT = 200.0
WINDOW_EDGE_STD_RAD = 0.15
ROTOR_PERIOD = 2 * np.pi / 3
MIN_JACOBIAN_FACTOR = 1e-6


class _AutogradContext(Protocol):
    compute_internal_forces: Callable[[], Array]


class _OpenMMEnergy(torch.autograd.Function):
    """The potential energy as a function of the Z-matrix values."""

    @staticmethod
    def forward(context: _AutogradContext, values: torch.Tensor, zmatrix: ZMatrix, energy: BatchEnergy) -> torch.Tensor:
        positions = zmatrix.build_positions(values.detach().numpy())
        energies, forces = energy.compute_energies_and_forces(positions)
        if not (np.isfinite(energies).all() and np.isfinite(forces).all()):
            raise InputError("The force field's energy is not finite for a generated structure.")
        context.compute_internal_forces = partial(zmatrix.backpropagate_gradient, forces, positions)
        return torch.from_numpy(energies)

    @staticmethod
    def backward(context: _AutogradContext, *output_gradients: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        (energy_gradient,) = output_gradients
        return -energy_gradient[:, None] * torch.from_numpy(context.compute_internal_forces()), None, None


class MoleculeTarget:
    """Implements `TargetDensity`, with energies in kJ/mol."""

    def __init__(self, featurizer: Featurizer, layout: FeatureLayout, energy: BatchEnergy) -> None:
        transform = featurizer.transform
        self.featurizer = featurizer
        self.layout = layout
        self._energy = energy
        self._zmatrix = featurizer.zmatrix
        self._rotatable_features = slice(layout.rotatable_count)
        self.periods: Array = np.zeros(featurizer.feature_count)
        self.periods[layout.rotatable_count : layout.soft_count] = ROTOR_PERIOD
        self._center = torch.tensor(transform.center)
        # Maps features to the deviations of the Z-matrix values from their center.
        self._scaling_matrix = torch.tensor(transform.std[:, None] * np.eye(len(transform.center))[transform.columns])
        self._log_scaling_determinant = float(np.log(transform.std).sum())
        stiff_columns = transform.columns[layout.soft_count :]
        self._restrained_columns = stiff_columns[stiff_columns >= self._zmatrix.dihedral_columns.start]

    def compute_energies(self, features: torch.Tensor) -> torch.Tensor:
        return _OpenMMEnergy.apply(self._restore_values(features), self._zmatrix, self._energy)

    def compute_log_measure(self, features: torch.Tensor, *, is_annealing: bool) -> torch.Tensor:
        """The Jacobian Π r² sin θ of the Z-matrix, the windows of the rotatable dihedrals, and the restraints."""
        values = self._restore_values(features)
        lengths = values[:, self._zmatrix.bond_columns].clamp(min=MIN_JACOBIAN_FACTOR)
        sines = values[:, self._zmatrix.angle_columns].sin().clamp(min=MIN_JACOBIAN_FACTOR)
        log_jacobian = 2 * lengths.log().sum(dim=1) + sines.log().sum(dim=1) + self._log_scaling_determinant
        # A rotatable dihedral is unwrapped onto the real line. Its window sums to 1 over all periodic images.
        edge_scores = (np.pi - features[:, self._rotatable_features].double().abs()) / WINDOW_EDGE_STD_RAD
        log_measure = log_jacobian + torch.special.log_ndtr(edge_scores).sum(dim=1)
        violations = self.compute_restraint_violations(features)
        return (log_measure - RESTRAINT_FORCE_CONSTANT * violations.square().sum(dim=1)).float()

    def compute_encoder_inputs(self, features: torch.Tensor) -> torch.Tensor:
        return features[:, self._rotatable_features]

    def compute_violation_mask(self, features: Array) -> Array:
        """For each row of `features`, whether any stiff dihedral is outside its restraint."""
        return self.compute_restraint_violations(torch.tensor(features)).any(dim=1).numpy()

    def compute_restraint_violations(self, features: torch.Tensor) -> torch.Tensor:
        """In radians, of shape (samples, stiff dihedrals)."""
        deviations = features.double() @ self._scaling_matrix[:, self._restrained_columns]
        return (deviations.abs() - RESTRAINT_HALF_WIDTH_RAD).relu()

    def _restore_values(self, features: torch.Tensor) -> torch.Tensor:
        return self._center.addmm(features.double(), self._scaling_matrix)
