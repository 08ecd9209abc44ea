"""Launching the two sides' cubins through CuPy."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cupy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np

from kpsmigrate.verify.gpu.fencing import fenced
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
    """A launch's arrays on the device, each `guard` bytes into its memory."""

    def __init__(self, launch: Launch, memories: list[Any], guard: int = _GUARD_BYTES) -> None:
        self.memories = memories
        addresses = (np.uint64(memory.data.ptr + guard) for memory in memories)
        self.arguments = tuple(
            argument if isinstance(argument, np.generic) else next(addresses) for argument in launch.arguments
        )


def upload(launch: Launch, poison: int = 0) -> Buffers:
    """Each array lies between two poisoned guards."""
    return Buffers(launch, [cupy.asarray(_image(array, poison)) for array in _arrays(launch)])


def _upload_bare(launch: Launch, allocate: Callable[[int], Any]) -> Buffers:
    """`allocate` gives CuPy's memory object for a number of bytes."""
    memories = []
    for array in _arrays(launch):
        values = _image(array, 0)[_GUARD_BYTES:-_GUARD_BYTES]
        memory = cupy.ndarray(values.shape, np.uint8, cupy.cuda.MemoryPointer(allocate(values.size), 0))
        memory.set(values)
        memories.append(memory)
    return Buffers(launch, memories, guard=0)


def _arrays(launch: Launch) -> list[Any]:
    return [argument for argument in launch.arguments if not isinstance(argument, np.generic)]


def _collect(launch: Launch, buffers: Buffers, poison: int) -> Run:
    outputs, has_strayed = [], False
    for array, memory in zip(_arrays(launch), buffers.memories, strict=True):
        head, values, tail = np.split(memory.get(), [_GUARD_BYTES, -_GUARD_BYTES])
        has_strayed |= bool((head != poison).any() or (tail != poison).any())
        if isinstance(array, Output):
            outputs.append(values)
        else:
            has_strayed |= not np.array_equal(values, _bytes(array))
    return Run(outputs, has_strayed)


def _bytes(array: Any) -> Bytes:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _image(array: Any, poison: int) -> Bytes:
    size, values = (
        (array.expected.nbytes, array.initial) if isinstance(array, Output) else (array.nbytes, array)
    )
    image = np.full(size + 2 * _GUARD_BYTES, poison, np.uint8)
    if values is not None:
        image[_GUARD_BYTES:-_GUARD_BYTES] = _bytes(values)
    return image


class Runner:
    def __init__(self, codes: Sequence[tuple[bytes, str]], announce: Callable[[Step], None]) -> None:
        self._announce = announce
        self._stream = cupy.cuda.Stream()
        self._stream.use()
        self._timed: list[Buffers] = []
        self._functions = []
        for side, (cubin, symbol) in enumerate(codes):
            announce(Step("loading the kernel", side))
            self._functions.append(load_kernel(cubin, symbol))

    def run(self, side: Side, launch: Launch, poison: int, activity: str) -> Run:
        buffers = upload(launch, poison)
        self._launch(side, launch, buffers, activity)
        return _collect(launch, buffers, poison)

    def run_fenced(self, side: Side, launch: Launch, is_at_end: bool, activity: str) -> None:
        with ExitStack() as stack:

            def allocate(size: int) -> Any:
                return cupy.cuda.UnownedMemory(stack.enter_context(fenced(size, is_at_end)), size, None, 0)

            self._launch(side, launch, _upload_bare(launch, allocate), activity)

    def run_unpooled(self, side: Side, launch: Launch) -> None:
        """A sanitizer knows only the driver's allocations, and CuPy's pool puts many arrays in one."""
        self._launch(side, launch, _upload_bare(launch, cupy.cuda.Memory), "the run under the sanitizer")

    def _launch(self, side: Side, launch: Launch, buffers: Buffers, activity: str) -> None:
        self._announce(Step(activity, side))
        start_kernel(self._functions[side], launch, buffers)
        self._stream.synchronize()
        self._announce(Step("handling the arrays"))

    def sampler(self, launch: Launch) -> Sampler:
        """Both sides use the same buffers, since where memory lies changes its speed."""
        sets = [upload(launch)]
        originals = sets[0].memories
        copies = min(_MOST_BUFFER_SETS - 1, _ROTATED_BYTES // sum(memory.nbytes for memory in originals))
        sets += (Buffers(launch, [memory.copy() for memory in originals]) for _ in range(copies))
        self._announce(Step("timing", Side.AFTER))
        first = self._capture(Side.BEFORE, launch, sets, len(sets))
        rounds = _GRAPH_MICROSECONDS / self._time([first, first])[-1]
        launches = min(_MOST_LAUNCHES, len(sets) * (int(rounds) + 1))
        graphs = [self._capture(side, launch, sets, launches) for side in Side]

        self._timed = sets  # the graphs hold only addresses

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
        function.compile()  # loads it while the file is there
    return function


def start_kernel(function: Any, launch: Launch, buffers: Buffers) -> None:
    if launch.shared_bytes > _DEFAULT_SHARED_LIMIT:
        function.max_dynamic_shared_size_bytes = launch.shared_bytes
    function(launch.grid, launch.block, buffers.arguments, shared_mem=launch.shared_bytes)
