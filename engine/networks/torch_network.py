"""The differentiable form of a network, for training."""

import torch
from torch.nn import functional

from engine.networks.network import BaseNetwork


class TorchNetwork(BaseNetwork[torch.Tensor]):
    """A network of tensors. `TorchNetwork.from_parameters(network, tensors)` builds it for a `Network`."""

    @staticmethod
    def _apply_affine(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        return bias.addmm(inputs, weight)

    @staticmethod
    def _apply_activation(name: str, values: torch.Tensor) -> torch.Tensor:
        return getattr(functional, name)(values)
