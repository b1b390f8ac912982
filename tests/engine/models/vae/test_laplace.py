from dataclasses import replace

import numpy as np
import torch

from engine.models.vae.laplace import compute_gauss_newton_diagonal
from engine.networks.network import create_random_network
from engine.networks.torch_network import TorchNetwork


def test_gauss_newton_diagonal_matches_autograd(rng):
    decoder = replace(create_random_network([2, 4, 3, 5], ["tanh"] * 2, rng), shortcut=rng.normal(size=(2, 5)))
    points = rng.normal(size=(7, 2))
    weights = rng.random(7)
    precisions = 1 + rng.random(5)
    jacobians = torch.autograd.functional.jacobian(
        lambda *parameters: TorchNetwork.from_parameters(decoder, parameters)(torch.tensor(points)),
        tuple(torch.tensor(parameter) for parameter in decoder.parameters),
    )
    diagonals = compute_gauss_newton_diagonal(decoder, points, frame_weights=weights, noise_precisions=precisions)
    for actual, jacobian in zip(diagonals, jacobians, strict=True):
        np.testing.assert_allclose(actual, np.einsum("n,j,nj...->...", weights, precisions, jacobian.numpy() ** 2))
