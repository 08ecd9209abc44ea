"""Arrays that end or start at unmapped memory, so that a read beyond them faults without a sanitizer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import CDLL, c_int, c_uint64
from typing import Any

# Vector accesses need this alignment, so an array ends up to 15 bytes short of the fence.
_ALIGNMENT = 16
_PINNED, _ON_DEVICE, _FIRST_DEVICE, _READ_WRITE = 1, 1, 0, 3
_PROPERTIES = (c_int * 8)(_PINNED, 0, _ON_DEVICE, _FIRST_DEVICE)  # a CUmemAllocationProp
_ACCESS = (c_int * 3)(_ON_DEVICE, _FIRST_DEVICE, _READ_WRITE)  # a CUmemAccessDesc


@contextmanager
def fenced(size: int, is_at_end: bool) -> Iterator[int]:
    """The address of `size` bytes. The pages on both sides of its own are reserved, and never mapped."""
    page, reserved, memory = ((c_uint64 * 1)() for _ in range(3))
    _call("cuMemGetAllocationGranularity", page, _PROPERTIES, 0)
    length = _rounded_up(max(size, 1), page[0])
    with ExitStack() as stack:
        _call("cuMemAddressReserve", reserved, length + 2 * page[0], 0, 0, 0)
        stack.callback(_ask, "cuMemAddressFree", reserved[0], length + 2 * page[0])
        _call("cuMemCreate", memory, length, _PROPERTIES, 0)
        stack.callback(_ask, "cuMemRelease", memory[0])
        start = reserved[0] + page[0]
        _call("cuMemMap", start, length, 0, memory[0], 0)
        stack.callback(_ask, "cuMemUnmap", start, length)
        _call("cuMemSetAccess", start, length, _ACCESS, 1)
        yield start + length - _rounded_up(size, _ALIGNMENT) if is_at_end else start


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step


def _ask(function: str, *arguments: Any) -> int:
    """The driver's status. After a fault all calls fail, which must not hide the fault."""
    wide = (c_uint64(argument) if isinstance(argument, int) else argument for argument in arguments)
    return int(CDLL("libcuda.so.1")[function](*wide))


def _call(function: str, *arguments: Any) -> None:
    if status := _ask(function, *arguments):
        raise MemoryError(f"the driver cannot map memory: {function} returns {status}")
