"""Seeded inputs and NumPy references for the kernels of suite.toml."""

import numpy as np
from numpy.random import Generator

from kpsmigrate.verify.launch import Launch, Output

BLOCK = 256
WARP = 32
TILE = 48


def block_statistics(rng: Generator, size: int) -> Launch:
    x = rng.standard_normal(size, "float32")
    blocks = [x[start : start + BLOCK] for start in range(0, size, BLOCK)]
    rows = np.array([(block.sum(dtype="float64"), block.max(), block.min()) for block in blocks], "float32")
    return Launch(x, Output(rows, atol=1e-4), np.int32(size), threads=size)


def pairwise(rng: Generator, size: int) -> Launch:
    x, y = rng.choice(np.float32([-2.5, -1, 0.5, 3]), (2, size))
    rows = [x - y, x / y, x == y, x != y, np.maximum(x, y), np.minimum(x, y)]
    rows += [np.maximum(x, 0), np.minimum(x, 0), y + 2 * x]
    return Launch(x, y, Output(np.array(rows, "float32")), np.int32(size), threads=size)


def tiling(rng: Generator, size: int) -> Launch:
    lengths = rng.integers(0, 9999, size, "int32")
    tiles = -(-lengths // TILE)
    rows = [tiles, tiles, (lengths + 1) // TILE, tiles * TILE, lengths // TILE * TILE]
    return Launch(lengths, Output(np.array(rows, "int32")), np.int32(TILE), np.int32(size), threads=size)


def limits(rng: Generator, size: int) -> Launch:
    ends = np.float32([np.finfo("float32").min, np.finfo("float32").max] * 3)
    return Launch(Output(ends.repeat(size), rtol=0, atol=0), np.int32(size), threads=size)


def warp_votes(rng: Generator, size: int) -> Launch:
    blocks = -(-size // BLOCK)
    # Some blocks have every flag set and some have none, so that each vote has both outcomes.
    flags = rng.random((blocks, BLOCK)) < rng.choice([0, 0.05, 0.95, 1], (blocks, 1))
    warps = flags.reshape(-1, WARP)
    ballots = (warps << np.arange(WARP)).sum(axis=1)
    rows = [row.repeat(WARP) for row in (warps.any(axis=1), warps.all(axis=1), ballots, warps[:, 5])]
    rows += [row.repeat(BLOCK) for row in (flags.any(axis=1), flags.all(axis=1))]
    votes = Output(np.array(rows, "uint32"))
    return Launch(flags.astype("int32"), votes, np.int32(flags.size), threads=flags.size)


def lane_masks(rng: Generator, size: int) -> Launch:
    lanes = np.arange(size) % WARP
    below, up_to = (1 << lanes) - 1, (2 << lanes) - 1
    rows = np.array([lanes, below, up_to, ~up_to, ~below, np.ones_like(lanes)])
    return Launch(Output(rows.astype("uint32")), np.int32(size), threads=size)
