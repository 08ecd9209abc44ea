"""Arrays that end or start at unmapped memory, so that a read beyond them faults without a sanitizer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

# Vector accesses need this alignment, so an array ends up to 15 bytes short of the fence.
_ALIGNMENT = 16


@contextmanager
def fenced(size: int, is_at_end: bool) -> Iterator[int]:
    """The address of `size` bytes. The pages on both sides of its own are reserved, and never mapped."""
    driver = import_module("cuda.bindings.driver")
    properties, access = driver.CUmemAllocationProp(), driver.CUmemAccessDesc()
    properties.type = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
    access.flags = driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
    for location in properties.location, access.location:
        location.type, location.id = driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE, 0
    smallest = driver.CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM
    page = _checked(driver.cuMemGetAllocationGranularity(properties, smallest))
    length = _rounded_up(max(size, 1), page)
    with ExitStack() as stack:
        reserved = int(_checked(driver.cuMemAddressReserve(length + 2 * page, 0, 0, 0)))
        stack.callback(driver.cuMemAddressFree, reserved, length + 2 * page)
        memory = _checked(driver.cuMemCreate(length, properties, 0))
        stack.callback(driver.cuMemRelease, memory)
        start = reserved + page
        _checked(driver.cuMemMap(start, length, 0, memory, 0))
        stack.callback(driver.cuMemUnmap, start, length)
        _checked(driver.cuMemSetAccess(start, length, [access], 1))
        yield start + length - _rounded_up(size, _ALIGNMENT) if is_at_end else start


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step


def _checked(answer: tuple[Any, ...]) -> Any:
    """The bindings return a status, and then the value."""
    if answer[0]:
        raise MemoryError(f"the driver cannot map memory: {answer[0].name}")
    return answer[-1]
