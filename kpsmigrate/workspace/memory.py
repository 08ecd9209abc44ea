"""Freeing large structures that have cycles, at a time when that keeps the peak of memory low."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_after(is_worthwhile: bool) -> Iterator[None]:
    """Frees what is made and dropped inside it. Older objects are not searched, which would take longer."""
    if not is_worthwhile:
        yield
        return
    gc.freeze()
    try:
        yield
        gc.collect()
    finally:
        gc.unfreeze()
