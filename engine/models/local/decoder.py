"""p(k | z), which selects the training frames near a latent point, and the structures that follow from it."""

import numpy as np
from scipy.spatial import KDTree

from engine.core.parallel import split_into_slices
from engine.core.types import Array
from engine.models.local import film
from engine.models.local.mixture import FrameMixture
from engine.models.local.protocol import Neighborhoods

NEIGHBOR_COUNT = 32
BANDWIDTH_FACTOR = 0.3
"""Relative to Scott's rule."""
MAX_SUPPORT_DISTANCE = 4.0
"""In bandwidths. A point that is farther from every frame lies outside the data."""
KEYFRAME_SPACING = 0.5
"""In standard deviations of the training points."""
POINTS_PER_CHUNK = 256
MIN_PROBABILITY = 1e-300
EPSILON = 1e-12


class LocalDecoder:
    """Implements `Decoder`. p(k | z) is the frame's weight, times a Gaussian kernel around its latent point."""

    def __init__(self, mixture: FrameMixture, training_points: Array) -> None:
        frame_count, dimensions = training_points.shape
        self.mixture = mixture
        self._models = mixture.models
        self._stds = training_points.std(axis=0) + EPSILON
        self._bandwidths = BANDWIDTH_FACTOR * frame_count ** (-1 / (dimensions + 4)) * self._stds
        self._tree = KDTree(training_points / self._bandwidths)

    @property
    def is_costly(self) -> bool:
        return self._models.is_costly

    def build_mean_positions(self, points: Array) -> Array:
        return self._models.build_mean_positions(self._find_neighborhoods(points))

    def sample_positions(self, points: Array, rng: np.random.Generator) -> Array:
        return self.mixture.sample_positions(self._draw_anchors(points, rng), rng)

    def approximate_positions(self, points: Array, rng: np.random.Generator | None) -> Array:
        """Where relaxation is costly, the anchors themselves."""
        if not self.is_costly:
            return self.build_mean_positions(points) if rng is None else self.sample_positions(points, rng)
        anchors = self._find_neighborhoods(points).anchors if rng is None else self._draw_anchors(points, rng)
        return self._models.get_frame_positions(anchors)

    def build_film(self, points: Array) -> Array:
        """Interpolate between the structures at a few points, whose anchors are chosen to resemble each other."""
        keyframe_indices = film.select_keyframe_indices(
            points / (KEYFRAME_SPACING * self._stds), self._is_supported(points)
        )
        anchors, indices, weights = self._find_neighborhoods(points[keyframe_indices])
        anchors = film.select_similar_sequence(Neighborhoods(anchors, indices, weights), self._models.signatures)
        keyframes = self._models.build_mean_positions(Neighborhoods(anchors, indices, weights))
        return film.build_film(keyframes, keyframe_indices, self._models, self.mixture.featurizer.restraints)

    def _is_supported(self, points: Array) -> Array:
        """Whether each point has a frame near it."""
        distances, _ = self._tree.query(points / self._bandwidths, distance_upper_bound=MAX_SUPPORT_DISTANCE)
        return np.isfinite(distances)

    def _compute_gating(self, points: Array) -> tuple[Array, Array]:
        """The nearest frames, and p(k | z) for each."""
        ranks = np.arange(min(NEIGHBOR_COUNT, self._tree.n)) + 1
        distances, indices = self._tree.query(points / self._bandwidths, ranks)
        kernels = np.exp((distances[:, :1] ** 2 - distances**2) / 2)
        weights = kernels * np.maximum(self.mixture.probabilities[indices], MIN_PROBABILITY)
        return indices, weights / weights.sum(axis=1, keepdims=True)

    def _draw_anchors(self, points: Array, rng: np.random.Generator) -> Array:
        indices, weights = self._compute_gating(points)
        ranks = (weights.cumsum(axis=1)[:, :-1] < rng.random((len(points), 1))).sum(axis=1)
        return indices[np.arange(len(points)), ranks]

    def _find_neighborhoods(self, points: Array) -> Neighborhoods:
        indices, weights = self._compute_gating(points)
        anchors = [
            self._select_typical_frames(indices[chunk], weights[chunk])
            for chunk in split_into_slices(len(points), POINTS_PER_CHUNK)
        ]
        return Neighborhoods(np.concatenate(anchors), indices, weights)

    def _select_typical_frames(self, indices: Array, weights: Array) -> Array:
        """In each row, the frame with the largest product of its own weight and that of the frames that resemble it."""
        signatures = self._models.signatures[indices]
        products = signatures @ signatures.mT
        squared_norms = np.einsum("pnn->pn", products)
        squared_distances = np.maximum(squared_norms[:, :, None] + squared_norms[:, None] - 2 * products, 0)
        scales = squared_distances.mean(axis=(1, 2), keepdims=True) / 2 + EPSILON
        densities = np.einsum("pmn,pn->pm", np.exp(-squared_distances / scales), weights)
        return indices[np.arange(len(indices)), (np.sqrt(weights) * densities).argmax(axis=1)]
