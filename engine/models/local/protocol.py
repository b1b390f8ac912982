"""The interface of the local models p(x | k) of all training frames k. A sample's frame is called its anchor."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from engine.core.types import Array


class Neighborhoods(NamedTuple):
    """For each latent point, the frames near it."""

    anchors: Array
    """The one that is typical of them."""
    indices: Array
    """Shape (points, neighbors)."""
    weights: Array
    """p(k | z), with the shape of `indices`."""


class Interpolation(NamedTuple):
    """Structure i lies the fraction `fractions[i]` of the way from keyframe `starts[i]` to the next one."""

    starts: Array
    fractions: Array

    @classmethod
    def from_times(cls, times: Array) -> Self:
        """Keyframe k is at the time k. The last of `times` is that of the last keyframe."""
        starts = np.minimum(times.astype(int), round(times[-1]) - 1)
        return cls(starts, times - starts)

    def blend_linearly(self, keyframe_values: Array) -> Array:
        first_values, last_values = keyframe_values[self.starts], keyframe_values[self.starts + 1]
        return first_values + np.einsum("f,f...->f...", self.fractions, last_values - first_values)


class LocalModels(Protocol):
    """Positions are float32, in an arbitrary orientation, and with rotor hydrogens in canonical order."""

    @property
    def is_costly(self) -> bool:
        """Whether each structure is relaxed, which takes about a hundred times as long as building it."""

    @property
    def signatures(self) -> Array:
        """A vector for each frame. Frames in the same state have similar ones."""

    def get_frame_positions(self, anchors: Array) -> Array: ...

    def sample_positions(self, anchors: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """One draw for each anchor, and a mask of the draws that have a valid geometry."""

    def perturb_frames(self, anchors: Array, rng: np.random.Generator) -> Array:
        """The anchors with only the smoothing noise: what each frame contributes to the distribution of samples."""

    def build_mean_positions(self, neighborhoods: Neighborhoods) -> Array:
        """The mean over those neighbors that are in the anchor's state."""

    def interpolate_positions(self, keyframes: Array, interpolation: Interpolation) -> Array:
        """`keyframes` are superposed. The results may have overlaps and distorted bonds."""
