from dataclasses import replace

import numpy as np
import torch

from engine.networks.network import create_random_network
from engine.networks.torch_network import TorchNetwork


def test_output_matches_numpy_network(rng):
    network = create_random_network([3, 5, 6, 4, 2], ["selu", "logsigmoid", "tanh"], rng)
    network = replace(network, shortcut=rng.normal(size=(3, 2)))
    inputs = 3 * rng.normal(size=(9, 3))
    torch_network = TorchNetwork.from_parameters(network, [torch.tensor(each) for each in network.parameters])
    np.testing.assert_allclose(torch_network(torch.tensor(inputs)), network(inputs), atol=1e-12)
