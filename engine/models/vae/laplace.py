"""The curvature for the thesis's Laplace posterior of the decoder, which has a diagonal covariance."""

import numpy as np

from engine.core.types import Array
from engine.networks.network import Network


def compute_gauss_newton_diagonal(
    decoder: Network, points: Array, *, frame_weights: Array, noise_precisions: Array
) -> list[Array]:
    """For the loss Σ weight · ½ Σⱼ precisionⱼ (fⱼ(z) − xⱼ)², with the shapes of `decoder.parameters`.

    The decoder's activations must be tanh. Unlike the diagonal of the Hessian, this one is never negative.
    """
    layer_inputs = decoder.compute_layer_inputs(points.astype(float))
    _, *hidden_outputs = layer_inputs
    *hidden_weights, output_weights = decoder.weights

    # Backpropagate the curvature with respect to each layer's pre-activations, as (frames, units).
    output_curvatures = np.broadcast_to(noise_precisions, (len(points), len(noise_precisions)))
    layer_curvatures = [output_curvatures]
    curvature_matrices = (output_weights * noise_precisions) @ output_weights.T
    for outputs, weights in zip(reversed(hidden_outputs), reversed(hidden_weights), strict=True):
        derivatives = 1 - outputs**2
        curvature_matrices = derivatives[:, :, None] * curvature_matrices * derivatives[:, None]
        layer_curvatures.insert(0, np.einsum("nkk->nk", curvature_matrices))
        curvature_matrices = weights @ curvature_matrices @ weights.T

    def compute_matrix_diagonal(inputs: Array, curvatures: Array) -> Array:
        return (frame_weights * inputs.T**2) @ curvatures

    matrix_diagonals = list(map(compute_matrix_diagonal, layer_inputs, layer_curvatures, strict=True))
    if decoder.shortcut is not None:
        matrix_diagonals.append(compute_matrix_diagonal(layer_inputs[0], output_curvatures))
    bias_diagonals = [frame_weights @ curvatures for curvatures in layer_curvatures]
    return matrix_diagonals + bias_diagonals
