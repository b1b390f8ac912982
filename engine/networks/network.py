"""Multilayer perceptrons. A fitted network holds arrays, so evaluating it does not import PyTorch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from engine.core.types import Array

SELU_SCALE = 1.0507009873554805
SELU_ALPHA = 1.6732632423543772
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "tanh": np.tanh,
    "selu": lambda x: SELU_SCALE * (np.maximum(x, 0) + SELU_ALPHA * np.expm1(np.minimum(x, 0))),
    "logsigmoid": lambda x: -np.logaddexp(0, -x),
}
"""By their names in torch.nn.functional."""

# About √3, which gives the hidden pre-activations of a residual network the variance of its inputs.
HIDDEN_WEIGHT_GAIN = 1.7
OUTPUT_WEIGHT_GAIN = 0.2


@dataclass(frozen=True, eq=False)
class BaseNetwork[Values](ABC):
    """The layer structure and the forward pass, for any array type."""

    weights: tuple[Values, ...]
    """Each as (inputs, outputs)."""
    biases: tuple[Values, ...]
    activations: tuple[str, ...]
    """One per hidden layer. The output layer is linear."""
    shortcut: Values | None = None
    """A linear skip connection from the input to the output."""

    @classmethod
    def from_parameters(cls, template: Network, parameters: Sequence[Values]) -> Self:
        """Build a network with the architecture of `template`, from values in the order of its `parameters`."""
        layer_count = len(template.weights)
        return cls(
            weights=tuple(parameters[:layer_count]),
            biases=tuple(parameters[-layer_count:]),
            activations=template.activations,
            shortcut=None if template.shortcut is None else parameters[layer_count],
        )

    @property
    def matrices(self) -> list[Values]:
        """The weights of each layer, followed by the shortcut if there is one."""
        return list(self.weights) if self.shortcut is None else [*self.weights, self.shortcut]

    @property
    def parameters(self) -> list[Values]:
        return [*self.matrices, *self.biases]

    def __call__(self, inputs: Values) -> Values:
        outputs = self._apply_affine(self.compute_layer_inputs(inputs)[-1], self.weights[-1], self.biases[-1])
        return outputs if self.shortcut is None else self._apply_affine(inputs, self.shortcut, outputs)

    def compute_layer_inputs(self, inputs: Values) -> list[Values]:
        """`inputs`, followed by the output of each hidden layer."""
        layer_inputs = [inputs]
        for weight, bias, activation in zip(self.weights, self.biases, self.activations, strict=False):
            layer_inputs.append(self._apply_activation(activation, self._apply_affine(layer_inputs[-1], weight, bias)))
        return layer_inputs

    @staticmethod
    @abstractmethod
    def _apply_affine(inputs: Values, weight: Values, bias: Values) -> Values: ...

    @staticmethod
    @abstractmethod
    def _apply_activation(name: str, values: Values) -> Values: ...


@dataclass(frozen=True, eq=False)
class Network(BaseNetwork[Array]):
    """A network of NumPy arrays. `TorchNetwork` is its differentiable counterpart."""

    # Redeclared because run files are decoded by concrete field types.
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    shortcut: Array | None = None

    def replace_parameters(self, parameters: Sequence[Array]) -> Network:
        return self.from_parameters(self, parameters)

    @staticmethod
    def _apply_affine(inputs: Array, weight: Array, bias: Array) -> Array:
        return inputs @ weight + bias

    @staticmethod
    def _apply_activation(name: str, values: Array) -> Array:
        return ACTIVATIONS[name](values)


def create_random_network(layer_sizes: Sequence[int], activations: Sequence[str], rng: np.random.Generator) -> Network:
    """Draw each weight and bias uniformly within ±1/√fan_in. `layer_sizes` includes the input and the output."""
    shapes = list(pairwise(layer_sizes))
    weights = tuple(rng.uniform(-1, 1, (fan_in, fan_out)) / np.sqrt(fan_in) for fan_in, fan_out in shapes)
    biases = tuple(rng.uniform(-1, 1, fan_out) / np.sqrt(fan_in) for fan_in, fan_out in shapes)
    return Network(weights, biases, tuple(activations))


def create_residual_network(
    shortcut: Array, output_bias: Array, hidden_unit_count: int, rng: np.random.Generator
) -> Network:
    """The affine map given by `shortcut` and `output_bias`, plus a small random branch with one tanh layer."""
    network = create_random_network([len(shortcut), hidden_unit_count, len(output_bias)], ["tanh"], rng)
    hidden_weights, output_weights = network.weights
    hidden_bias, _ = network.biases
    return replace(
        network,
        weights=(HIDDEN_WEIGHT_GAIN * hidden_weights, OUTPUT_WEIGHT_GAIN * output_weights),
        biases=(hidden_bias, output_bias),
        shortcut=shortcut,
    )
