"""The model of a molecule that was learned from its force field."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.types import Array
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.features.featurizer import Featurizer
from engine.models.learn.generator import LatentGenerator
from engine.models.molecule.encoded_model import EncodedMoleculeModel
from engine.networks.encoder import Encoder
from engine.networks.network import Network

HIDDEN_UNITS_PER_DIHEDRAL = 16
# A hidden unit is tanh(gain · cos(dihedral − phase) + bias), with a uniformly random phase and bias.
HIDDEN_GAIN = 3
MAX_HIDDEN_BIAS = 2.5
RIDGE_PENALTY_PER_FRAME = 1e-4


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ForceFieldModel(EncodedMoleculeModel[LatentGenerator]):
    """`dataset` holds the generator's own samples, and `training_points` the latent points that they came from."""

    @cached_property
    def encoder(self) -> Encoder:
        """The generator's own r(z | x) is discontinuous at the branch cuts, so a simulation could not bias it."""
        return fit_periodic_encoder(self.featurizer, self.dataset.frames.xyz, self.training_points)


def fit_periodic_encoder(featurizer: Featurizer, positions: Array, points: Array) -> Encoder:
    """Ridge regression of the latent `points` on random periodic functions of the rotatable dihedrals."""
    frame_count, dimensions = points.shape
    descriptors = Descriptors(
        kind=DescriptorKind.DIHEDRALS,
        atoms=featurizer.zmatrix.get_dihedral_atoms(featurizer.transform.columns[:dimensions]),
        reference_positions=featurizer.transform.reference_positions,
        center=np.zeros(2 * dimensions),
        scale=np.ones(1),
    )
    rng = np.random.default_rng(0)
    hidden_weights = _draw_hidden_weights(dimensions, rng)
    hidden_count = hidden_weights.shape[1]
    hidden_bias = rng.uniform(-MAX_HIDDEN_BIAS, MAX_HIDDEN_BIAS, size=(hidden_count,))
    inputs = descriptors.compute_values(positions)
    design_matrix = np.column_stack([np.tanh(inputs @ hidden_weights + hidden_bias), inputs, np.ones(frame_count)])
    penalty = RIDGE_PENALTY_PER_FRAME * frame_count * np.eye(design_matrix.shape[1])
    mean_coefficients = np.linalg.solve(design_matrix.T @ design_matrix + penalty, design_matrix.T @ points)
    # Only the means are fitted. The log variances are 0.
    coefficients = np.hstack([mean_coefficients, np.zeros_like(mean_coefficients)])
    output_weights, shortcut, output_bias = np.split(coefficients, [hidden_count, hidden_count + inputs.shape[1]])
    network = Network(
        weights=(hidden_weights, output_weights),
        biases=(hidden_bias, output_bias.ravel()),
        activations=("tanh",),
        shortcut=shortcut,
    )
    return Encoder(descriptors, network, max_log_variance=0.0)


def _draw_hidden_weights(dihedral_count: int, rng: np.random.Generator) -> Array:
    """Each unit reads the cosine and the sine of one dihedral. The inputs are all cosines, and then all sines."""
    dihedral_indices = np.arange(dihedral_count).repeat(HIDDEN_UNITS_PER_DIHEDRAL)
    unit_indices = np.arange(len(dihedral_indices))
    phases = rng.uniform(0, 2 * np.pi, len(unit_indices))
    weights = np.zeros((2 * dihedral_count, len(unit_indices)))
    weights[dihedral_indices, unit_indices] = HIDDEN_GAIN * np.cos(phases)
    weights[dihedral_count + dihedral_indices, unit_indices] = HIDDEN_GAIN * np.sin(phases)
    return weights
