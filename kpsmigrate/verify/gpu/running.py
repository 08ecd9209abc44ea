"""Launching the two sides' cubins through CuPy."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cupy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np

from kpsmigrate.verify.gpu.judging import Bytes, Run
from kpsmigrate.verify.gpu.messages import Step
from kpsmigrate.verify.gpu.timing import Sampler
from kpsmigrate.verify.launch import Launch, Output
from kpsmigrate.verify.sides import Side

_GUARD_BYTES = 4096  # on each side of an array. A multiple of every alignment
_ROTATED_BYTES = 256 << 20  # more than a GPU's cache holds
_MOST_BUFFER_SETS = 8
_GRAPH_MICROSECONDS = 600
_MOST_LAUNCHES = 256
_DEFAULT_SHARED_LIMIT = 48 << 10


class Buffers:
    """A launch's arrays on the device, each between two poisoned guards."""

    def __init__(self, launch: Launch, poison: int) -> None:
        self.arguments: list[Any] = []
        self._held: list[tuple[Any, Bytes, bool]] = []
        for argument in launch.arguments:
            if isinstance(argument, np.generic):
                self.arguments.append(argument)
                continue
            image = _image(argument, poison)
            memory = cupy.asarray(image)
            self._held.append((memory, image, isinstance(argument, Output)))
            self.arguments.append(np.uint64(memory.data.ptr + _GUARD_BYTES))

    @property
    def size(self) -> int:
        return sum(image.size for _, image, _ in self._held)

    def collect(self) -> Run:
        outputs, strays = [], []
        for memory, image, is_output in self._held:
            now = memory.get()
            if is_output:
                outputs.append(now[_GUARD_BYTES:-_GUARD_BYTES].copy())
                now[_GUARD_BYTES:-_GUARD_BYTES] = image[_GUARD_BYTES:-_GUARD_BYTES]
            if not np.array_equal(now, image):
                strays.append(now)
        return Run(outputs, strays)


def _image(argument: Any, poison: int) -> Bytes:
    is_output = isinstance(argument, Output)
    values = argument.initial if is_output else np.ascontiguousarray(argument)
    image = np.full((argument.expected if is_output else values).nbytes + 2 * _GUARD_BYTES, poison, np.uint8)
    if values is not None:
        image[_GUARD_BYTES:-_GUARD_BYTES] = values.reshape(-1).view(np.uint8)
    return image


class Runner:
    def __init__(self, codes: Sequence[tuple[bytes, str]], announce: Callable[[Step], None]) -> None:
        self._announce = announce
        self._stream = cupy.cuda.Stream()
        self._stream.use()
        self._functions = []
        for side, (cubin, symbol) in enumerate(codes):
            announce(Step("loading the kernel", side))
            self._functions.append(load_kernel(cubin, symbol))

    def run(self, side: Side, launch: Launch, poison: int, activity: str) -> Run:
        buffers = Buffers(launch, poison)
        self._announce(Step(activity, side))
        start_kernel(self._functions[side], launch, buffers)
        self._stream.synchronize()
        return buffers.collect()

    def sampler(self, launch: Launch) -> Sampler:
        """Both sides use the same buffers, since where memory lies changes its speed."""
        sets = [Buffers(launch, 0)]
        sets += (
            Buffers(launch, 0) for _ in range(1, min(_MOST_BUFFER_SETS, _ROTATED_BYTES // sets[0].size + 1))
        )
        self._announce(Step("timing", Side.AFTER))
        first = self._capture(Side.BEFORE, launch, sets, len(sets))
        rounds = _GRAPH_MICROSECONDS / self._time([first, first])[-1]
        launches = min(_MOST_LAUNCHES, len(sets) * (int(rounds) + 1))
        graphs = [self._capture(side, launch, sets, launches) for side in Side]

        def sample(order: Sequence[Side]) -> list[float]:
            self._announce(Step("timing", Side.AFTER))
            return [time / launches for time in self._time([graphs[side] for side in order])]

        return sample

    def _capture(self, side: Side, launch: Launch, sets: list[Buffers], launches: int) -> Any:
        self._stream.begin_capture()
        for number in range(launches):
            start_kernel(self._functions[side], launch, sets[number % len(sets)])
        graph = self._stream.end_capture()
        graph.upload(self._stream)
        return graph

    def _time(self, graphs: list[Any]) -> list[float]:
        """Microseconds for each. An untimed replay keeps the GPU busy while the timed ones are queued."""
        events = [cupy.cuda.Event() for _ in range(len(graphs) + 1)]
        for graph, event in zip([graphs[-1], *graphs], events, strict=True):
            graph.launch(self._stream)
            event.record(self._stream)
        self._stream.synchronize()
        return [1000 * cupy.cuda.get_elapsed_time(*pair) for pair in pairwise(events)]


def load_kernel(cubin: bytes, symbol: str) -> Any:
    with TemporaryDirectory(prefix="kpsmigrate-") as folder:
        path = Path(folder, f"{sha256(cubin).hexdigest()}.cubin")  # CuPy caches modules by their paths
        path.write_bytes(cubin)
        function = cupy.RawModule(path=str(path)).get_function(symbol)
        function.compile()
    return function


def start_kernel(function: Any, launch: Launch, buffers: Buffers) -> None:
    if launch.shared_bytes > _DEFAULT_SHARED_LIMIT:
        function.max_dynamic_shared_size_bytes = launch.shared_bytes
    function(launch.grid, launch.block, tuple(buffers.arguments), shared_mem=launch.shared_bytes)
