"""Adam on one flat parameter vector, with the ARD prior as a proximal step.

For networks this small, call overhead outweighs arithmetic. One flat vector needs a tenth of the calls.
"""

from collections.abc import Sequence

import numpy as np
import torch

from engine.core.types import Array
from engine.networks.pruning import compute_weight_precisions
from engine.networks.torch_runtime import convert_to_tensor

FIRST_MOMENT_DECAY = 0.9
SECOND_MOMENT_DECAY = 0.999
EPSILON = 1e-8


class AdamOptimizer:
    """Each array in `parameters` has its own learning rate. The first `sparse_parameter_count` have the ARD prior.

    `tensors` holds a differentiable view of each array, which `step` updates in place.
    """

    def __init__(
        self,
        parameters: Sequence[Array],
        learning_rates: Sequence[float],
        device: torch.device,
        *,
        sparse_parameter_count: int = 0,
    ) -> None:
        sizes = [parameter.size for parameter in parameters]
        self._shapes = [parameter.shape for parameter in parameters]
        self._split_indices = np.cumsum(sizes)[:-1]
        self._sparse_size = sum(sizes[:sparse_parameter_count])
        self._values = convert_to_tensor(np.concatenate([parameter.ravel() for parameter in parameters]), device)
        self._learning_rates = convert_to_tensor(np.repeat(learning_rates, sizes), device)
        self._first_moment = torch.zeros_like(self._values)
        self._second_moment = torch.zeros_like(self._values)
        self.step_count = 0
        self.tensors = [
            values.view(shape).detach().requires_grad_()
            for values, shape in zip(self._values.split(sizes), self._shapes, strict=True)
        ]

    def step(self, loss: torch.Tensor, *, rate_scale: float = 1.0, prior_weight: float = 0.0) -> None:
        """Take one step on `loss` − `prior_weight` · log p(θ), with all learning rates multiplied by `rate_scale`."""
        gradient = torch.cat([each.reshape(-1) for each in torch.autograd.grad(loss, self.tensors)])
        self.step_count += 1
        # The interpolation weights include the bias correction.
        self._first_moment.lerp_(gradient, (1 - FIRST_MOMENT_DECAY) / (1 - FIRST_MOMENT_DECAY**self.step_count))
        self._second_moment.lerp_(
            gradient.square_(), (1 - SECOND_MOMENT_DECAY) / (1 - SECOND_MOMENT_DECAY**self.step_count)
        )
        step_sizes = self._learning_rates / self._second_moment.sqrt().add_(EPSILON)
        self._values.addcmul_(step_sizes, self._first_moment, value=-rate_scale)
        if self._sparse_size and prior_weight:
            # The prior is stiff near 0. As a term of the gradient, it would make pruned weights oscillate around 0.
            weights = self._values[: self._sparse_size]
            shrinkage = compute_weight_precisions(weights).mul_(step_sizes[: self._sparse_size])
            weights /= shrinkage.mul_(rate_scale * prior_weight).add_(1)

    def copy_parameters(self) -> list[Array]:
        """The current values as float32 arrays, which later steps do not change."""
        flat_parameters = np.split(self._values.cpu().numpy().copy(), self._split_indices)
        return [values.reshape(shape) for values, shape in zip(flat_parameters, self._shapes, strict=True)]
