"""Running compiles side by side."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from kpsmigrate.verify.options import Item, Progress
from kpsmigrate.workspace.parallel import available_cores

Outcome = TypeVar("Outcome")


def in_threads(
    function: Callable[[Item], Outcome],
    items: Sequence[Item],
    jobs: int,
    progress: Progress | None = None,
    stage: str = "Compiling",
) -> list[Outcome]:
    """Threads will do, since the time goes to compilers, which hold no lock of Python's."""
    if not items:
        return []
    from concurrent.futures import ThreadPoolExecutor, as_completed

    pool = ThreadPoolExecutor(jobs or available_cores())
    try:
        futures = [pool.submit(function, item) for item in items]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            if progress:
                progress(stage, done, len(items))
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
