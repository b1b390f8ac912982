import pytest
import torch

import engine
from engine import InputError


@pytest.mark.parametrize(
    ("energy_function", "message"),
    [
        (lambda x: x[:, 0].log(), r"energy is not finite at \(-"),
        (lambda x: torch.where(x[:, 0] > 0, x[:, 0].sqrt(), 0), "gradient of the energy is not finite"),
        (lambda x: x.sum(), r"must be a tensor of shape \(4000,\)"),
        (lambda x: x.detach()[:, 0] ** 2, "has no gradient"),
    ],
)
def test_invalid_energy_function_raises_input_error(energy_function, message):
    with pytest.raises(InputError, match=message):
        engine.learn(energy_function, bounds=[(-1, 1)])
