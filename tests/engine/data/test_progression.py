import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.data.progression import create_progression


@given(st.integers(-9, 9), st.integers(1, 5), st.integers(1, 20), st.slices(20).filter(lambda key: (key.step or 1) > 0))
def test_indexing_matches_numpy(first, step, length, key):
    progression = create_progression(first, step, length)
    array = first + step * np.arange(length)
    for index in (key, -1, array > 3, np.arange(length)[key] - length):
        np.testing.assert_array_equal(progression[index], array[index])
    np.testing.assert_array_equal(progression < 4, array < 4)
