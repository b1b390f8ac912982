"""The encoder q(z | x): a network that maps the descriptors of a structure to a diagonal Gaussian."""

from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.inference.gaussians import DiagonalGaussians
from engine.networks.network import Network


@dataclass(frozen=True, eq=False)
class Encoder:
    descriptors: Descriptors
    network: Network
    """Its outputs are the means of z, followed by their log variances."""
    max_log_variance: float

    def compute_posterior(self, positions: Array) -> DiagonalGaussians:
        return self.compute_posterior_from_descriptors(self.descriptors.compute_values(positions))

    def compute_posterior_from_descriptors(self, values: Array) -> DiagonalGaussians:
        """`values` are the standardized descriptors, as (frames, descriptors)."""
        means, log_variances = np.split(self.network(values), 2, axis=1)
        return DiagonalGaussians(means, np.exp(np.minimum(log_variances, self.max_log_variance)))

    def build_mean_network(self) -> Network:
        """A float64 network from the raw descriptors to the means of z, with the standardization in its weights."""
        network = self.network.replace_parameters([parameter.astype(float) for parameter in self.network.parameters])
        weights = list(network.weights)
        biases = list(network.biases)
        shortcut = network.shortcut
        scales = self.descriptors.scale[:, None]
        offsets = self.descriptors.center / self.descriptors.scale
        mean_columns = slice(len(biases[-1]) // 2)

        biases[0] = biases[0] - offsets @ weights[0]
        weights[0] = weights[0] / scales
        if shortcut is not None:
            biases[-1] = biases[-1] - offsets @ shortcut
            shortcut = shortcut[:, mean_columns] / scales
        weights[-1] = weights[-1][:, mean_columns]
        biases[-1] = biases[-1][mean_columns]
        return Network(tuple(weights), tuple(biases), network.activations, shortcut)

    def build_shallow_mean_network(self, program: str) -> Network:
        """The mean network, if it has the form that `program` evaluates: one tanh layer on dihedrals or distances."""
        if self.descriptors.kind == DescriptorKind.POSITIONS:
            raise InputError(
                "The encoder of `preset=published` is a deep network on superposed positions, which cannot be "
                f"exported to {program}. Export it as TorchScript, or fit without that preset."
            )
        return self.build_mean_network()
