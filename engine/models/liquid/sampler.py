"""The sufficient statistics that Monte Carlo EM needs from a liquid, in the order of `ForceFieldParameters`.

The map is Gaussian: a molecule's center of mass is normally distributed about its bead, with the map width σ.
"""

import numpy as np

from engine.core.parallel import map_on_threads
from engine.core.types import Array
from engine.forcefields.chains import CHAIN_COUNT, MetropolisChains, run_chain
from engine.forcefields.configurations import create_initial_configuration
from engine.forcefields.energy import compute_bead_statistics
from engine.forcefields.mapping import BeadMapping
from engine.forcefields.parameters import PAIR_COEFFICIENT_SLICE, ForceFieldParameters
from engine.forcefields.potential import FunctionalForm

MAX_BEAD_COUNT = 400
"""A larger liquid is sampled in a cubic box with this many beads, at the same density."""
PREIMAGES_PER_FRAME = 3
INITIAL_MAP_WIDTH_PER_SPACING = 0.003


def get_sampled_bead_count(mapping: BeadMapping) -> int:
    return min(mapping.molecule_count, MAX_BEAD_COUNT)


class LiquidSampler:
    """Implements `Sampler`, with persistent Metropolis chains.

    Attributes
    ----------
    latest_beads, latest_centers : array of shape (sample_count, beads, 3)
        The samples behind the latest result of `sample_model_statistics`.
    """

    def __init__(
        self,
        form: FunctionalForm,
        mapping: BeadMapping,
        rng: np.random.Generator,
        *,
        sample_count: int,
        start_positions: Array | None = None,
    ) -> None:
        self._form = form
        self._mapping = mapping
        self._rng = rng
        self._sample_count = sample_count
        self._bead_count = get_sampled_bead_count(mapping)
        self._initial_map_width = INITIAL_MAP_WIDTH_PER_SPACING * mapping.mean_spacing
        configuration = create_initial_configuration(mapping, self._bead_count, rng)
        if start_positions is None:
            start_positions = configuration.positions
        self.chains = MetropolisChains(form, start_positions, configuration.box, rng)
        self.latest_beads: Array = np.empty((0, self._bead_count, 3))
        self.latest_centers: Array = np.empty((0, self._bead_count, 3))

    def compute_map_width(self, parameters: Array) -> float:
        """σ, in nm."""
        return float(self._initial_map_width / np.sqrt(ForceFieldParameters.from_vector(parameters).map_precision))

    def sample_model_statistics(self, parameters: Array) -> Array:
        self.chains.equilibrate(parameters, round_count=1)
        self.latest_beads = self.chains.sample_positions(parameters, self._sample_count)
        self.latest_centers = self._rng.normal(self.latest_beads, self.compute_map_width(parameters))

        def compute_chunk(indices: Array) -> Array:
            return self._compute_statistics(self.latest_beads[indices], self.latest_centers[indices], self.chains.box)

        chunks = np.array_split(np.arange(self._sample_count), CHAIN_COUNT)
        return np.concatenate(list(map_on_threads(compute_chunk, chunks)))

    def sample_data_statistics(self, parameters: Array) -> Array:
        """They are rescaled to the bead count and the density of the chains."""
        mapping = self._mapping
        map_width = self.compute_map_width(parameters)
        frame_rngs = self._rng.spawn(len(mapping.boxes))

        def sample_frame_statistics(frame_index: int) -> Array:
            centers = mapping.centers[frame_index]
            box = mapping.boxes[frame_index]
            preimages = run_chain(
                self._form,
                parameters,
                centers.copy(),
                box,
                step_size=map_width,
                sample_count=PREIMAGES_PER_FRAME,
                sweeps_per_sample=1,
                rng=frame_rngs[frame_index],
                restraint_centers=centers,
            )
            statistics = self._compute_statistics(preimages.positions, centers, box)
            statistics[:, PAIR_COEFFICIENT_SLICE] *= np.linalg.det(box) / np.linalg.det(mapping.mean_box)
            return statistics * (self._bead_count / mapping.molecule_count)

        return np.array(list(map_on_threads(sample_frame_statistics, range(len(mapping.boxes)))))

    def _compute_statistics(self, bead_positions: Array, centers: Array, box: Array) -> Array:
        map_energies = ((bead_positions - centers) ** 2).sum(axis=(1, 2)) / (2 * self._initial_map_width**2)
        return np.column_stack([compute_bead_statistics(self._form, bead_positions, box), map_energies])
