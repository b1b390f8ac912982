"""p(Dᵢ | ψ) = ∫ p(Dᵢ | θ) N(θ | μ, Σ) dθ for the data Dᵢ of each group, for many particles ψ at once.

The integral is over the scores v in θ = μ + R v, with R Rᵀ = Σ, so a singular Σ is no special case.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.core.types import Array
from engine.data.measurements import MeasurementTable
from engine.models.calibration.forward_model import ForwardModel
from engine.models.calibration.noise import compute_gaussian_log_likelihood, compute_noise_variances
from engine.models.calibration.parameter_space import Population, multiply_vectors

MODE_STEP_COUNT = 3
RIDGE_STEP_COUNT = 2
RIDGE_NODES, RIDGE_WEIGHTS = special.roots_hermitenorm(5)


class Mode(NamedTuple):
    """For each particle, the maximum of the integrand within a subspace."""

    scores: Array
    precisions: Array
    """The Gauss-Newton Hessians of −`log_joints` in that subspace."""
    log_joints: Array
    """ln p(Dᵢ | v) − |v|²/2."""


class RidgeAxes(NamedTuple):
    """The eigendecomposition of a mode's precision. The ridge is the direction of least curvature."""

    curvatures: Array
    """In ascending order, as (particles, parameters)."""
    eigenvectors: Array

    @property
    def ridge_curvatures(self) -> Array:
        return self.curvatures[:, 0]

    @property
    def ridge_directions(self) -> Array:
        return self.eigenvectors[:, :, 0]

    @property
    def transverse_basis(self) -> Array:
        return self.eigenvectors[:, :, 1:]


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupLikelihood:
    """The marginal likelihood of one group."""

    forward_model: ForwardModel
    table: MeasurementTable
    linearization_point: Array
    """A θ that fits the group's data."""
    is_noise_relative: bool

    def compute_laplace_log_likelihood(self, population: Population) -> Array:
        """The Laplace approximation at each particle's own mode."""
        mode = self._find_mode(population)
        return mode.log_joints - np.linalg.slogdet(mode.precisions).logabsdet / 2

    def compute_log_likelihood(self, population: Population) -> Array:
        """Gauss-Hermite quadrature along the ridge, with a Laplace approximation across it at each node.

        The ridge may be curved, as for a group that measured at a single temperature.
        """
        mode = self._find_mode(population)
        axes = RidgeAxes(*np.linalg.eigh(mode.precisions))
        ridge_steps = axes.ridge_directions / np.sqrt(axes.ridge_curvatures[:, None])
        log_terms = []
        for node, weight in zip(RIDGE_NODES, RIDGE_WEIGHTS, strict=True):
            section = self._maximize_joint(
                population, mode.scores + node * ridge_steps, basis=axes.transverse_basis, step_count=RIDGE_STEP_COUNT
            )
            log_determinants = np.linalg.slogdet(section.precisions).logabsdet
            log_terms.append(section.log_joints - log_determinants / 2 + node**2 / 2 + np.log(weight))
        return np.logaddexp.reduce(log_terms) - np.log(2 * np.pi * axes.ridge_curvatures) / 2

    def sample_parameters(self, population: Population, rng: np.random.Generator) -> Array:
        """One approximate draw of p(θ | Dᵢ, ψ) for each particle, which follows a curved ridge."""
        mode = self._find_mode(population)
        axes = RidgeAxes(*np.linalg.eigh(mode.precisions))
        offsets = axes.eigenvectors * (rng.standard_normal(mode.scores.shape) / np.sqrt(axes.curvatures))[:, None]
        ridge_offsets = offsets[:, :, 0]
        transverse_offsets = offsets[:, :, 1:].sum(axis=2)
        section = self._maximize_joint(
            population, mode.scores + ridge_offsets, basis=axes.transverse_basis, step_count=RIDGE_STEP_COUNT
        )
        return population.map_from_scores(section.scores + transverse_offsets)

    def compute_variances(self, population: Population) -> Array:
        return compute_noise_variances(self.table, population.noise_stds, self.is_noise_relative)

    @cached_property
    def augmented_jacobian(self) -> Array:
        """At `linearization_point`, the Jacobian with the residuals as a last column: (rows, parameters + 1)."""
        point = self.linearization_point[None]
        (predictions,), (jacobian,) = self.forward_model.compute_linearization(point, self.table.conditions)
        return np.column_stack([jacobian, predictions - self.table.values])

    @cached_property
    def row_outer_products(self) -> Array:
        """The outer product of each row of `augmented_jacobian` with itself, flattened."""
        rows = self.augmented_jacobian
        return (rows[:, :, None] * rows[:, None]).reshape(len(rows), -1)

    def _find_mode(self, population: Population) -> Mode:
        """Start from the mode of the linearized model, which has a closed form."""
        jacobian = self.augmented_jacobian[:, :-1]
        point_residuals = self.augmented_jacobian[:, -1]
        identity = np.eye(len(self.linearization_point))
        stds = np.sqrt(self.compute_variances(population))
        jacobians = jacobian @ population.cholesky_factors / stds[:, :, None]
        residuals = (point_residuals + (population.means - self.linearization_point) @ jacobian.T) / stds
        precisions = jacobians.mT @ jacobians + identity
        scores = -np.linalg.solve(precisions, jacobians.mT @ residuals[:, :, None])[:, :, 0]
        return self._maximize_joint(population, scores, basis=identity[None], step_count=MODE_STEP_COUNT)

    def _maximize_joint(self, population: Population, scores: Array, *, basis: Array, step_count: int) -> Mode:
        """Gauss-Newton steps from `scores`, within the span of `basis`: (particles or 1, parameters, directions)."""
        direction_count = basis.shape[-1]
        if direction_count == 0:
            # With one parameter, nothing is transverse to the ridge, so the integrand is only evaluated.
            step_count = 1
        variances = self.compute_variances(population)
        stds = np.sqrt(variances)
        for _ in range(step_count):
            parameters = population.map_from_scores(scores)
            predictions, jacobians = self.forward_model.compute_linearization(parameters, self.table.conditions)
            residuals = predictions - self.table.values
            log_joints = compute_gaussian_log_likelihood(residuals, variances) - np.vecdot(scores, scores) / 2
            is_defined = np.isfinite(log_joints + jacobians.sum(axis=(1, 2)))
            residuals = np.where(is_defined[:, None], residuals, 0) / stds
            jacobians = np.where(is_defined[:, None, None], jacobians, 0)
            jacobians = jacobians @ (population.cholesky_factors @ basis) / stds[:, :, None]
            precisions = jacobians.mT @ jacobians + np.eye(direction_count)
            gradients = multiply_vectors(jacobians.mT, residuals) + multiply_vectors(basis.mT, scores)
            steps = np.linalg.solve(precisions, gradients[:, :, None])[:, :, 0]
            scores = scores - multiply_vectors(basis, steps)
        # The last step's gain follows from the quadratic model, without a further evaluation.
        return Mode(scores, precisions, log_joints + np.vecdot(gradients, steps) / 2)


def compute_hierarchical_log_likelihood(groups: Sequence[GroupLikelihood], population: Population) -> Array:
    total = np.zeros(population.particle_count)
    for group in groups:
        total += group.compute_log_likelihood(population)
    return total


def compute_linearized_log_likelihood(groups: Sequence[GroupLikelihood], population: Population) -> Array:
    """The closed form for a forward model that is linear about each group's point. It evaluates no forward model."""
    size = population.means.shape[1]
    total = np.zeros(population.particle_count)
    # Maps (v, 1) to (θ − point, 1). With the particles last, each entry of the small matrices is a long vector.
    affine_maps = np.zeros((size + 1, size + 1, population.particle_count))
    affine_maps[:size, :size] = population.cholesky_factors.transpose(1, 2, 0)
    affine_maps[size, size] = 1
    for group in groups:
        variances = group.compute_variances(population)
        affine_maps[:size, size] = (population.means - group.linearization_point).T
        gram = (group.row_outer_products.T @ (1 / variances).T).reshape(affine_maps.shape)
        gram = np.einsum("kip,kjp->ijp", affine_maps, np.einsum("klp,ljp->kjp", gram, affine_maps))
        # Gaussian elimination integrates out one score at a time. The last entry becomes the minimum of χ² + |v|².
        for axis in range(size):
            pivot = gram[axis, axis] + 1
            gram[axis + 1 :, axis + 1 :] -= gram[axis + 1 :, axis, None] * (gram[axis, axis + 1 :] / pivot)
            total -= np.log(pivot) / 2
        total -= (np.maximum(gram[size, size], 0) + np.log(2 * np.pi * variances).sum(axis=1)) / 2
    return np.nan_to_num(total, nan=-np.inf)
