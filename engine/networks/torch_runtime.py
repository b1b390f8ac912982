"""PyTorch devices, threads and tensor conversion."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from engine.core.errors import InputError
from engine.core.types import Array

MAX_REASON_LENGTH = 160


def convert_to_tensor(array: Array, device: torch.device | None = None) -> torch.Tensor:
    """Copy `array` to a float32 tensor."""
    return torch.tensor(np.ascontiguousarray(array), dtype=torch.float32, device=device)


def require_device(name: str) -> torch.device:
    """Return the device, after checking that a tensor can be allocated on it and copied back."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:MAX_REASON_LENGTH]
        raise InputError(f"PyTorch cannot use `device={name}` ({reason}). Try cpu, cuda or mps.") from error
    return device


@contextmanager
def limit_torch_threads() -> Iterator[None]:
    """Run on one thread, with gradients enabled even under the caller's `torch.no_grad`.

    More threads slow small networks down, and change their rounding.
    """
    previous_thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(previous_thread_count)
