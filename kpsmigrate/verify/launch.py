"""What a suite's Python returns: one launch of a kernel, and the outputs to expect."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

# The default tolerance is the type's epsilon to this power: 1.4e-5 for float32.
_TOLERANCE_EXPONENT = 0.7

Dimensions = int | tuple[int, ...]


class Output:
    """An array that the kernel writes.

    It starts poisoned, unless the kernel also reads it and so needs `initial` values.
    With `reference=False`, `expected` gives only the shape and type, and just the sides are compared.
    """

    def __init__(
        self,
        expected: ArrayLike,
        *,
        initial: ArrayLike | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        reference: bool = True,
    ) -> None:
        self.expected = np.ascontiguousarray(expected)
        shape, dtype = self.expected.shape, self.expected.dtype
        self.initial = None if initial is None else np.broadcast_to(initial, shape).astype(dtype, order="C")
        self.is_exact = dtype.kind in "biu" or dtype.names is not None
        default = 0.0 if self.is_exact else _epsilon(dtype) ** _TOLERANCE_EXPONENT
        self.rtol = default if rtol is None else rtol
        self.atol = default if atol is None else atol
        self.reference = reference


class Launch:
    """The kernel's arguments in order: arrays, outputs and NumPy scalars. Give `threads` or `grid`."""

    def __init__(
        self,
        *arguments: NDArray[Any] | Output | np.generic,
        threads: int | None = None,
        grid: Dimensions | None = None,
        block: Dimensions = 256,
        shared_bytes: int = 0,
    ) -> None:
        for number, argument in enumerate(arguments, 1):
            if not isinstance(argument, np.ndarray | np.generic | Output):
                raise TypeError(
                    f"argument {number} has no C type. Write np.int32(...), np.float32(...) or the like"
                )
        if not any(isinstance(argument, Output) for argument in arguments):
            raise TypeError("no argument is an Output, so there is nothing to compare")
        self.arguments = arguments
        self.block = _dimensions(block)
        if threads is not None and grid is None:
            grid = -(-threads // int(np.prod(self.block)))
        elif threads is not None or grid is None:
            raise TypeError("give either `threads` or `grid`")
        self.grid = _dimensions(grid)
        self.shared_bytes = shared_bytes


def _epsilon(dtype: np.dtype[Any]) -> float:
    """NumPy's own finfo does not know bfloat16 and the 8-bit types."""
    return float(ml_dtypes.finfo(dtype).eps)  # type: ignore[no-untyped-call, unused-ignore]


def _dimensions(extent: Dimensions) -> tuple[int, ...]:
    """An empty input still gets one block, which must then do nothing."""
    return tuple(max(int(length), 1) for length in np.atleast_1d(extent))
