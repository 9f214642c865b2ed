import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradeloop.core.batching import batches_by_size


@given(st.lists(st.integers(0, 15)), st.integers(1, 5))
def test_batches_keep_the_order_and_both_limits(sizes, max_items):
    batches = list(batches_by_size(sizes, int, 10, max_items))
    assert [size for batch in batches for size in batch] == sizes
    assert [batch for batch in batches if not 1 <= len(batch) <= max_items] == []
    assert [batch for batch in batches if sum(batch) > 10 and len(batch) > 1] == []


def test_a_batch_takes_all_that_fits():
    assert list(batches_by_size([4, 5, 2, 12, 1], int, 10)) == [[4, 5], [2], [12], [1]]


def test_a_full_batch_does_not_wait_for_the_next_item():
    sizes = iter([5, 5, 1])
    assert next(batches_by_size(sizes, int, 10)) == [5, 5]
    assert list(sizes) == [1]


def test_the_items_before_an_error_come_first():
    batches = batches_by_size(map(int, ["4", "5", "2", "oops"]), int, 10)
    assert [next(batches), next(batches)] == [[4, 5], [2]]
    with pytest.raises(ValueError, match="oops"):
        next(batches)
