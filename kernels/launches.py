"""Seeded inputs and NumPy references for the kernels of suite.toml."""

import ml_dtypes
import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike, NDArray

from kpsmigrate.verify.launch import Launch, Output

BLOCK = 256
VECTOR_BYTES = 16
TENSOR_SHAPE = (37, 29, 5)  # gather and scatter index the first two axes


def values(rng: Generator, shape: int | tuple[int, ...], dtype: DTypeLike = "float32") -> NDArray:
    kind = np.dtype(dtype).kind
    if kind in "bi":
        return rng.integers(*((0, 2) if kind == "b" else (-999, 999)), shape).astype(dtype)
    real = rng.standard_normal(shape)
    return (real + 1j * rng.standard_normal(shape) if kind == "c" else real).astype(dtype)


def matrix(rng: Generator, size: int) -> NDArray:
    """About `size` elements, in rows that are no multiple of a vector or a warp."""
    width = min(max(size, 1), 1021)
    return values(rng, (size // width, width))


def vector_threads(array: NDArray) -> int:
    return -(-array.nbytes // VECTOR_BYTES)


def multiply(rng: Generator, size: int, dtype: str) -> Launch:
    x, y = values(rng, size, dtype), values(rng, size, dtype)
    return Launch(x, y, Output(x * y), np.int32(size), threads=vector_threads(x))


def bias_add(rng: Generator, size: int) -> Launch:
    x = matrix(rng, size)
    bias = values(rng, x.shape[1])
    return Launch(x, bias, Output(x + bias), np.int32(x.size), np.int32(bias.size), threads=vector_threads(x))


def reduce_sum(rng: Generator, size: int) -> Launch:
    x = matrix(rng, size)
    sums = Output(x.sum(axis=1, dtype="float64").astype("float32"), atol=1e-4)
    return Launch(x, sums, *np.int32(x.shape), threads=len(x) * BLOCK)


def softmax(rng: Generator, size: int) -> Launch:
    x = matrix(rng, size)
    weights = np.exp(x.astype("float64"))
    expected = (weights / weights.sum(axis=1, keepdims=True)).astype("float32")
    return Launch(x, Output(expected, atol=0), *np.int32(x.shape), threads=len(x) * BLOCK)


def gather_nd(rng: Generator, size: int) -> Launch:
    x, coordinates = values(rng, TENSOR_SHAPE), _coordinates(rng, size)
    return _indexing(x, Output(x[tuple(coordinates.T)]), coordinates)


def scatter_nd_add(rng: Generator, size: int) -> Launch:
    # Whole numbers add up exactly in any order, so the atomic additions are deterministic.
    coordinates = _coordinates(rng, size)
    x = values(rng, TENSOR_SHAPE, "int32").astype("float32")
    updates = values(rng, (len(coordinates), TENSOR_SHAPE[2]), "int32").astype("float32")
    expected = x.copy()
    np.add.at(expected, tuple(coordinates.T), updates)
    return _indexing(updates, Output(expected, initial=x), coordinates)


def _coordinates(rng: Generator, size: int) -> NDArray:
    return rng.integers(0, TENSOR_SHAPE[:2], (-(-size // TENSOR_SHAPE[2]), 2), dtype="int32")


def _indexing(source: NDArray, output: Output, coordinates: NDArray) -> Launch:
    no_error = np.zeros(1, "int32")
    status, shape = Output(no_error, initial=no_error), np.int32(TENSOR_SHAPE)
    return Launch(
        source, output, status, coordinates, shape, *np.int32([*coordinates.shape, shape[2]]),
        threads=len(coordinates),
    )  # fmt: skip


def place_codes(rng: Generator, size: int) -> Launch:
    device = size % 100
    codes = [100, 200 + device, 300, 400 + device, 500 + device, 600 + device, 100, 200, 400]
    return Launch(Output(np.int32(codes)), np.int32(device), grid=1, block=1)


def widen_pairs(rng: Generator, size: int) -> Launch:
    types = ml_dtypes.float8_e4m3fn, np.float16, ml_dtypes.float8_e5m2, ml_dtypes.bfloat16
    narrow = [values(rng, size, dtype) for dtype in types]
    a, b, c, d = (array.astype("float32") for array in narrow)
    return Launch(*narrow, Output((a * b + 1j * (c * d)).astype("complex64")), np.int32(size), threads=size)
