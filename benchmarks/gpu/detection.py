"""How often the timing verdict catches a 2% slowdown, and how often it alarms at none.

python benchmarks/gpu/detection.py [TRIALS]

The slow side does as much more work as makes it take 2% longer. Each trial loads both sides afresh, as
modules of their own, with new buffers and graphs.
"""

import sys
from collections import Counter
from statistics import median

import numpy as np
from common import compile_kernel, require_device

from kpsmigrate.verify.gpu.device import Device
from kpsmigrate.verify.gpu.messages import Outcome
from kpsmigrate.verify.gpu.running import Runner
from kpsmigrate.verify.gpu.timing import judge_speed
from kpsmigrate.verify.launch import Launch, Output

SLOWDOWN = 1.02
WORK = 10_000  # of the quick side, in steps fine enough to aim with
MOST_WORK = 11_000
KERNELS = """
extern "C" __global__ void Stream(const float4* x, float4* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size / 4 * (long long)WORK / MOST_WORK) out[i] = x[i];
}
extern "C" __global__ void Chain(const float* x, float* out, int size) {
  float value = x[threadIdx.x];
  #pragma unroll 4
  for (int step = 0; step < size / 64 * (long long)WORK / MOST_WORK; ++step) value = value * 0.5f + 1;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
"""
CASES = (("Stream", 6 << 20), ("Stream", 32 << 20), ("Chain", 1 << 18), ("Chain", 1 << 22))
CHAIN_THREADS = 1 << 17


class Case:
    def __init__(self, device: Device, kernel: str, size: int) -> None:
        self._device, self._kernel = device, kernel
        elements, threads = (size, size // 4) if kernel == "Stream" else (CHAIN_THREADS, CHAIN_THREADS)
        x = np.random.default_rng(0).standard_normal(elements, "float32")
        self._launch = Launch(x, Output(x), np.int32(size), threads=threads)

    def trials(self, work: int, count: int) -> list[Outcome]:
        codes = [self._code(WORK, "Before"), self._code(work, "After")]
        return [judge_speed(Runner(codes, lambda _: None).sampler(self._launch)) for _ in range(count)]

    def work_for_slowdown(self) -> int:
        extra = WORK * (SLOWDOWN - 1)
        for _ in range(3):
            extra *= (SLOWDOWN - 1) / max(ratio_of(self.trials(WORK + round(extra), 3)) - 1, 0.005)
        return WORK + round(extra)

    def _code(self, work: int, name: str) -> tuple[bytes, str]:
        options = (f"-DWORK={work}", f"-DMOST_WORK={MOST_WORK}", f"-D{self._kernel}={name}")
        return compile_kernel(KERNELS, name, self._device, *options)


def ratio_of(outcomes: list[Outcome]) -> float:
    return median(outcome.timing.ratio for outcome in outcomes if outcome.timing)


def main(count: int) -> None:
    device = require_device()
    for kernel, size in CASES:
        case = Case(device, kernel, size)
        for title, work, trials in ("same", WORK, count), ("slow", case.work_for_slowdown(), count // 2):
            outcomes = case.trials(work, trials)
            time = median(outcome.timing.microseconds for outcome in outcomes if outcome.timing)
            verdicts = dict(Counter(outcome.verdict.value for outcome in outcomes))
            print(f"{kernel} {time:.0f} us, {title}: ratio {ratio_of(outcomes):.4f}, {verdicts}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
