"""The mixture of the training frames' local models, under the frames' own weights."""

import mdtraj as md
import numpy as np

from engine.core.parallel import map_frame_chunks
from engine.core.types import Array
from engine.features.featurizer import Featurizer
from engine.geometry.bond_graph import label_molecules
from engine.inference.weights import resample_indices
from engine.models.local.cartesian_models import CartesianLocalModels
from engine.models.local.internal_models import InternalLocalModels
from engine.models.local.protocol import LocalModels
from engine.observables.backbone import BASINS, Phi, Psi, assign_basins

# Relaxation in dihedral space has a cubic cost.
MAX_INTERNAL_ATOM_COUNT = 1_000
MIN_INTERNAL_ATOM_COUNT = 4
MAX_ATTEMPT_COUNT = 5


class FrameMixture:
    """p(x) = Σₖ wₖ p(x | k), so each state has exactly the population that it has among the frames."""

    def __init__(self, featurizer: Featurizer, positions: Array, weights: Array, principal_scores: Array) -> None:
        topology = featurizer.topology
        self.featurizer = featurizer
        self._frame_arrays = (positions, weights, principal_scores)
        self.probabilities: Array = weights / weights.sum()
        self.models: LocalModels
        is_moderate_size = MIN_INTERNAL_ATOM_COUNT <= topology.n_atoms <= MAX_INTERNAL_ATOM_COUNT
        if is_moderate_size and not label_molecules(topology).any():
            self.models = InternalLocalModels(featurizer, positions, weights)
        else:
            self.models = CartesianLocalModels(featurizer, positions, principal_scores)
        reference = md.Trajectory(positions[:1], topology)
        self._backbone_dihedrals = (Phi(reference), Psi(reference))
        basins = map_frame_chunks(self._assign_basins, positions)
        self._is_visited = np.array([(basins == basin).any(axis=0) for basin in range(len(BASINS))])

    def select_frames(self, indices: Array) -> FrameMixture:
        """A mixture that knows nothing of the other frames."""
        return FrameMixture(self.featurizer, *(array[indices] for array in self._frame_arrays))

    def draw_anchors(self, sample_count: int, rng: np.random.Generator) -> Array:
        """In random order. Systematic resampling makes them more even than independent draws."""
        return rng.permutation(resample_indices(self.probabilities, sample_count, rng))

    def sample_positions(self, anchors: Array, rng: np.random.Generator) -> Array:
        """A draw is repeated if it is invalid, or has a residue in a basin that no frame has it in.

        If every attempt fails, the anchor itself is used. A failure therefore never changes a state's population.
        """
        positions = np.empty((len(anchors), self.featurizer.topology.n_atoms, 3), np.float32)
        pending: Array = np.arange(len(anchors))
        for _ in range(MAX_ATTEMPT_COUNT):
            draws, is_accepted = self.models.sample_positions(anchors[pending], rng)
            if not self._is_visited.all():
                is_accepted &= np.take_along_axis(self._is_visited, self._assign_basins(draws), axis=0).all(axis=1)
            positions[pending] = draws
            pending = pending[~is_accepted]
            if not len(pending):
                return positions
        positions[pending] = self.models.get_frame_positions(anchors[pending])
        return positions

    def _assign_basins(self, positions: Array) -> Array:
        trajectory = md.Trajectory(positions, None)
        return assign_basins(*(dihedral.compute_values(trajectory) for dihedral in self._backbone_dihedrals))
