"""The latent space of a molecule's model, in relation to its training frames."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from engine.analysis.latent_path import find_minimum_free_energy_path, resample_polyline
from engine.core.parallel import divide_rounding_up
from engine.core.types import Array
from engine.data.dataset import TrajectoryDataset
from engine.geometry.grid import create_grid_points
from engine.geometry.superposition import compute_mean_structure, superpose_positions
from engine.models.protocols.latent import LatentVariableModel

MAX_SUBSAMPLE_SIZE = 2_000
MIN_RELATIVE_CUTOFF = 0.05
PATH_GRID_CELL_COUNT = 41
FLUCTUATION_POSITION_COUNT = 50_000
GEOMETRY_POSITION_COUNT = 200_000


class LatentSpace:
    """`axes` always names the one or two latent coordinates that span a plane."""

    def __init__(self, model: LatentVariableModel, dataset: TrajectoryDataset) -> None:
        self.model = model
        self.dataset = dataset
        self.points: Array = model.training_points.astype(float)
        self.subsample = slice(None, None, len(self.points) // MAX_SUBSAMPLE_SIZE + 1)
        self._subsampled_points = self.points[self.subsample]
        self._tree = KDTree(self.points)

    @cached_property
    def max_density_point(self) -> Array:
        """The training point with the lowest free energy."""
        return self._subsampled_points[self.model.compute_free_energy(self._subsampled_points).argmin()]

    def compute_relative_free_energy(self, points: Array) -> Array:
        """In kT, above `max_density_point`."""
        energies = self.model.compute_free_energy(np.vstack([self.max_density_point, points]))
        return energies[1:] - energies[0]

    def find_nearest_frame(self, point: Array) -> int:
        _, frame_index = self._tree.query(point)
        return int(frame_index)

    def is_extrapolated(self, points: Array) -> Array:
        """Whether each point is far from every training point."""
        distances, _ = self._tree.query(points, distance_upper_bound=self._extrapolation_cutoff)
        return np.isinf(distances)

    def lift_from_plane(self, plane_points: Array, axes: tuple[int, ...]) -> Array:
        """Complete points on a plane with the other coordinates of the nearest training point."""
        plane_points = plane_points[:, : len(axes)]
        points = np.empty((len(plane_points), self.points.shape[1]))
        if len(axes) < points.shape[1]:
            _, indices = KDTree(self._subsampled_points[:, axes]).query(plane_points)
            points = self._subsampled_points[indices]
        points[:, axes] = np.clip(plane_points, *self.model.latent_bounds)
        return points

    def compute_path(self, waypoints: Array, point_count: int, *, minimize_free_energy: bool) -> Array:
        dimensions = waypoints.shape[1]
        if minimize_free_energy and dimensions > 1:
            # In more than two dimensions a grid is too large, and the training points mark the basins instead.
            nodes = self._subsampled_points
            if dimensions == 2:
                nodes = create_grid_points(PATH_GRID_CELL_COUNT, 2, self.model.latent_bounds)
            waypoints = find_minimum_free_energy_path(waypoints, nodes, self.model.compute_free_energy)
        return resample_polyline(waypoints, point_count)

    def compute_atom_fluctuations(self, point: Array) -> Array:
        """Each atom's root-mean-square fluctuation under p(x | z), in nm."""
        sample_count = int(np.clip(FLUCTUATION_POSITION_COUNT // self.dataset.frames.n_atoms, 16, 200))
        positions = self.model.decode_approximately(np.tile(point, (sample_count, 1)), np.random.default_rng(0))
        superposed = superpose_positions(positions, compute_mean_structure(positions))
        return np.sqrt(superposed.var(axis=0, ddof=1).sum(axis=1))

    def measure_max_strain(self) -> tuple[float, float]:
        """The largest bond error, in nm, and the deepest overlap among the frames. A large dataset is subsampled."""
        frames = self.dataset.frames
        positions = frames.xyz[:: divide_rounding_up(frames.n_frames * frames.n_atoms, GEOMETRY_POSITION_COUNT)]
        restraints = self.model.featurizer.restraints
        bond_errors, overlaps = (
            restraints.compute_max_bond_errors(positions),
            restraints.compute_max_overlaps(positions),
        )
        return float(bond_errors.max()), float(overlaps.max())

    @cached_property
    def _extrapolation_cutoff(self) -> float:
        """Twice the 90th percentile of the distance between a training point and its nearest neighbor."""
        distances, _ = self._tree.query(self._subsampled_points, k=[2])
        return max(2 * float(np.quantile(distances, 0.9)), MIN_RELATIVE_CUTOFF * np.ptp(self.model.latent_bounds))
