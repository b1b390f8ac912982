import pytest
import torch

from engine.core.errors import InputError
from engine.networks.torch_runtime import limit_torch_threads, require_device


@pytest.mark.parametrize("name", ["cuda:99", "abacus"])
def test_unavailable_device_raises_input_error(name):
    with pytest.raises(InputError, match=f"cannot use `device={name}`"):
        require_device(name)


def test_thread_limit_enables_gradients_under_no_grad():
    with torch.no_grad(), limit_torch_threads():
        assert torch.is_grad_enabled()
