import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.datasets import SUBSAMPLING_REQUIREMENTS, load_input


@given(st.integers(10, 1000))
def test_default_subsampling_has_a_uniform_stride(training, available_count):
    indices = load_input(
        training.xyz[:available_count], training.topology, requirements=SUBSAMPLING_REQUIREMENTS
    ).frame_indices
    assert len(set(np.diff(indices))) == 1
    assert min(25, available_count) <= len(indices) <= 50
