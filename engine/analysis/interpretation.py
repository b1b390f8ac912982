"""What the latent variables of a molecule mean, in terms of its observables and dihedrals."""

from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from engine.analysis.latent_space import LatentSpace
from engine.core.types import Array
from engine.geometry.dihedrals import compute_dihedrals, find_named_dihedrals
from engine.geometry.grid import create_grid_points
from engine.observables.histograms import ObservableValues
from engine.observables.measured_dataset import MeasuredDataset

PLANE_POSITION_COUNT = 100_000
FINITE_DIFFERENCE_STEP = 1e-3


class LatentInterpretation:
    def __init__(self, latent_space: LatentSpace, measured_dataset: MeasuredDataset) -> None:
        self._space = latent_space
        self._model = latent_space.model
        self._measured_dataset = measured_dataset
        self._evaluator = measured_dataset.catalog.built_in
        self._planes: dict[tuple[int, ...], ObservableValues] = {}

    def find_point_with_angles(self, angles: Array, residue_index: int) -> Array:
        """The point whose mean structure is nearest to `angles`, the (φ, ψ) of one residue in degrees."""

        def compute_angle_errors(values: ObservableValues) -> Array:
            residue_angles = np.column_stack([values["phi"][:, residue_index], values["psi"][:, residue_index]])
            return _wrap_degrees(residue_angles - angles)

        def compute_residuals(points: Array) -> Array:
            return compute_angle_errors(self._evaluator.compute_values(self._model.decode_latent(points)))

        def compute_jacobian(point: Array) -> Array:
            residuals = compute_residuals(point + FINITE_DIFFERENCE_STEP * np.eye(len(point) + 1, len(point), k=-1))
            return _wrap_degrees(residuals[1:] - residuals[0]).T / FINITE_DIFFERENCE_STEP

        frame_errors = np.linalg.norm(compute_angle_errors(self._measured_dataset.built_in_values), axis=1)
        return least_squares(
            lambda point: compute_residuals(point[None])[0],
            np.clip(self._space.points[frame_errors.argmin()], *self._model.latent_bounds),
            compute_jacobian,
            bounds=self._model.latent_bounds,
            max_nfev=6,
            xtol=1e-3,
            method="dogbox",
        ).x

    def measure_plane(self, axes: tuple[int, ...]) -> ObservableValues:
        """The built-in observables of the approximate mean structures on a grid, as (cells, cells, values)."""
        if axes not in self._planes:
            cell_count = int(np.clip(np.sqrt(PLANE_POSITION_COUNT / self._space.dataset.frames.n_atoms), 10, 40))
            points = self._space.lift_from_plane(create_grid_points(cell_count, 2, self._model.latent_bounds), axes)
            values = self._evaluator.compute_values(self._model.decode_approximately(points))
            self._planes[axes] = {
                name: array.reshape(cell_count, cell_count, array.shape[1]) for name, array in values.items()
            }
        return self._planes[axes]

    @cached_property
    def explained_variances(self) -> dict[str, Array]:
        """For each named dihedral, the R² of each latent variable's regression on its cosine and sine."""
        dataset = self._space.dataset
        subsample = self._space.subsample
        dihedrals = find_named_dihedrals(dataset.frames.slice(0, copy=False))
        weights = dataset.weights[subsample]

        def center_and_weight(values: Array) -> Array:
            return np.sqrt(weights)[:, None] * (values - np.average(values, axis=-2, weights=weights, keepdims=True))

        quartets = np.array([*dihedrals.values()], dtype=int).reshape(-1, 4)
        angles = compute_dihedrals(dataset.frames.xyz[subsample], quartets).T
        bases = np.linalg.qr(center_and_weight(np.stack([np.cos(angles), np.sin(angles)], axis=2))).Q
        points = center_and_weight(self._space.points[subsample])
        fractions = ((bases.mT @ points) ** 2).sum(axis=1) / np.maximum((points**2).sum(axis=0), 1e-30)
        return dict(zip(dihedrals, fractions, strict=True))


def _wrap_degrees(angles: Array) -> Array:
    return (angles + 180) % 360 - 180
