"""Deciding from interleaved timings whether a kernel became slower."""

import random
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import comb
from statistics import median

from kpsmigrate.verify.gpu.messages import Outcome
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.verdicts import Timing, Verdict

_SLOWER = 1.01  # halfway to the slowdown that must be caught
_MUST_BE_CAUGHT = 1.02
_PAIRS = (30, 60, 120, 240)  # more are taken while the interval holds the threshold
_TAIL = 0.005

Sampler = Callable[[Sequence[Side]], list[float]]  # times the sides once each, in the order given


def judge_speed(sample: Sampler) -> Outcome:
    shuffler = random.Random(0)
    pairs: list[dict[Side, float]] = []
    for wanted in _PAIRS:
        # Each side goes first equally often, which cancels any advantage of a place.
        orders = [[Side.BEFORE, Side.AFTER], [Side.AFTER, Side.BEFORE]] * ((wanted - len(pairs)) // 2)
        shuffler.shuffle(orders)
        pairs += (dict(zip(order, sample(order), strict=True)) for order in orders)
        timing = _estimate(pairs)
        if not timing.low <= _SLOWER <= timing.high:
            break
    figures = f"{timing.ratio:.3f} times as long (99% interval {timing.low:.3f} to {timing.high:.3f})"
    if timing.ratio > _SLOWER and timing.low > 1:
        return Outcome(Verdict.SLOWER, f"The outputs are equal, but it takes {figures}.", timing)
    if timing.high >= _MUST_BE_CAUGHT:
        return Outcome(
            Verdict.UNPROVEN, f"The outputs are equal, but the GPU is too busy to time: {figures}.", timing
        )
    return Outcome(Verdict.MATCHED, f"The outputs are equal, and it takes {figures}.", timing)


def _estimate(pairs: list[dict[Side, float]]) -> Timing:
    """The interval of a median lies between two ranks, whatever the distribution."""
    ratios = sorted(pair[Side.AFTER] / pair[Side.BEFORE] for pair in pairs)
    count = len(ratios)
    chances = accumulate(comb(count, below) / 2**count for below in range(count))
    rank = sum(chance <= _TAIL for chance in chances) - 1
    return Timing(median(ratios), ratios[rank], ratios[-1 - rank], median(p[Side.BEFORE] for p in pairs))
