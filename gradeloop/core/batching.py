"""Groups a stream into batches that fit in memory, or in one request."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches_by_size(
    items: Iterable[_Item], size_of: Callable[[_Item], int], max_size: int, max_items: int | None = None
) -> Iterator[list[_Item]]:
    """Yields the items in order, in lists within both limits. An item over `max_size` comes alone.

    If `items` raises an error, the items before it come first.
    """
    batch: list[_Item] = []
    size = 0
    try:
        for item in items:
            item_size = size_of(item)
            if batch and size + item_size > max_size:
                yield batch
                batch, size = [], 0
            batch.append(item)
            size += item_size
            # A full batch does not wait for the next item, which may be slow to come.
            if size >= max_size or len(batch) == max_items:
                yield batch
                batch, size = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
