"""The suite's memory-bound kernels beside a copy and CuPy's own operators.

python benchmarks/gpu/bandwidth.py [ELEMENTS]
"""

import runpy
import sys
from collections.abc import Callable
from functools import partial
from statistics import median

import cupy
import numpy as np
from common import compile_kernel, require_device
from cupyx.profiler import benchmark

from kpsmigrate.verify.gpu.running import load_kernel, start_kernel, upload
from kpsmigrate.verify.launch import Output
from kpsmigrate.verify.suites.manifest import load_suite
from kpsmigrate.workspace.bundled_data import SUITE

OPERATORS = {"multiply_float32": cupy.multiply, "bias_add": cupy.add}


def gigabytes_per_second(moved: int, work: Callable[[], object]) -> float:
    def ten_times() -> None:
        for _ in range(10):
            work()

    return 10 * moved / median(benchmark(ten_times, n_repeat=20, n_warmup=3).gpu_times[0]) / 1e9


def main(size: int) -> None:
    device, suite = require_device(), load_suite(SUITE)
    source = cupy.random.standard_normal(size, "float32")
    target = cupy.empty_like(source)
    copying = partial(target.data.copy_from_device_async, source.data, source.nbytes)
    ceiling = gigabytes_per_second(2 * source.nbytes, copying)
    print(f"{size:,} elements. A device-to-device copy reads and writes {ceiling:,.0f} GB/s.")
    launches = runpy.run_path(str(suite.python))
    for kernel in suite.kernels:
        if kernel.name not in OPERATORS:
            continue
        launch = launches[kernel.launch](np.random.default_rng(0), size, **kernel.arguments)
        code = compile_kernel(f'#include "{kernel.source}"', kernel.entry, device, f"-I{SUITE.parent}")
        x, y, out = (cupy.asarray(a.expected if isinstance(a, Output) else a) for a in launch.arguments[:3])
        moved = x.nbytes + y.nbytes + out.nbytes
        ours = gigabytes_per_second(moved, partial(start_kernel, load_kernel(*code), launch, upload(launch)))
        theirs = gigabytes_per_second(moved, partial(OPERATORS[kernel.name], x, y, out))
        print(
            f"{kernel.name}: {ours:,.0f} ({ours / ceiling:.0%}), CuPy {theirs:,.0f} ({theirs / ceiling:.0%})"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1 << 28)
