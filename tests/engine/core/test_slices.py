from hypothesis import given
from hypothesis import strategies as st

from engine.core.parallel import split_into_slices


@given(item_count=st.integers(0, 500), max_size=st.integers(0, 50))
def test_slices_partition_items_within_max_size(item_count, max_size):
    chunks = [range(item_count)[each] for each in split_into_slices(item_count, max_size)]
    assert [item for chunk in chunks for item in chunk] == list(range(item_count))
    assert all(0 < len(chunk) <= max(max_size, 1) for chunk in chunks)
