import numpy as np
import torch

from engine.networks.optimizer import AdamOptimizer

CPU = torch.device("cpu")


def test_steps_match_torch_adam(rng):
    initial_values = rng.normal(size=(3, 2))
    optimizer = AdamOptimizer([initial_values], [0.05], CPU)
    (tensor,) = optimizer.tensors
    reference_tensor = torch.tensor(initial_values, dtype=torch.float32, requires_grad=True)
    reference_optimizer = torch.optim.Adam([reference_tensor], lr=0.05)
    for _ in range(30):
        optimizer.step(tensor.cosh().sum())
        reference_optimizer.zero_grad()
        reference_tensor.cosh().sum().backward()
        reference_optimizer.step()
    (values,) = optimizer.copy_parameters()
    np.testing.assert_allclose(values, reference_tensor.detach(), atol=1e-5)


def test_ard_converges_to_posterior_mode():
    """With a likelihood N(target, 1/100), the mode solves θ + 1/(100 θ) = target, or is 0 if no root exists."""
    targets = torch.tensor([0.1, 0.5])
    optimizer = AdamOptimizer([np.ones(2)], [0.01], CPU, sparse_parameter_count=1)
    (tensor,) = optimizer.tensors
    for _ in range(1_500):
        optimizer.step((tensor - targets).square().sum() / 2, prior_weight=1 / 100)
    (values,) = optimizer.copy_parameters()
    np.testing.assert_allclose(values, [0, (0.5 + np.sqrt(0.25 - 0.04)) / 2], atol=1e-3)
