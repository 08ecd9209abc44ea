"""Compiling with NVRTC, which needs no GPU, driver or toolkit."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from kpsmigrate.errors import UserError
from kpsmigrate.verify.cache import file_identity, key_of, recall, remember

_SEARCH_VARIABLES = ("LD_LIBRARY_PATH", "LD_PRELOAD", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")


class MissingCompilerError(UserError):
    """NVRTC is not installed, as on the platforms that it does not exist for."""


class Toolchain(NamedTuple):
    version: str
    library: str
    identity: tuple[object, ...]
    search_path: tuple[str, ...]  # CUDA's own headers


class Compiled(NamedTuple):
    cubin: bytes  # empty after an error
    symbols: list[str]  # of the entries
    log: str


def find_toolchain() -> Toolchain:
    """Loading NVRTC takes longer than a whole cached run, so what it found is kept while that holds."""
    key = key_of("toolchain", sys.executable, _packages(), [os.environ.get(n) for n in _SEARCH_VARIABLES])
    known: Toolchain | None = recall(key)
    if not known or known.identity != file_identity(known.library):
        known = _load_toolchain()
        remember(key, known)
    return known


def _packages() -> list[str]:
    found: list[str] = []
    for folder in sys.path:
        with suppress(OSError):
            names = sorted(os.listdir(folder or "."))
            found += (f"{folder}/{name}" for name in names if name.startswith(("nvidia", "cuda")))
    return found


def _load_toolchain() -> Toolchain:
    try:
        pathfinder = import_module("cuda.pathfinder")
        library = pathfinder.load_nvidia_dynamic_lib("nvrtc").abs_path
        _, major, minor = _bindings().nvrtcVersion()
    except (ImportError, RuntimeError) as error:
        raise MissingCompilerError(
            "NVRTC, which compiles suites, cannot be loaded. Where it exists (Linux), install the packages "
            f"cuda-bindings and nvidia-cuda-nvrtc. {error}"
        ) from error
    folders = dict.fromkeys(map(pathfinder.find_nvidia_header_directory, ("cudart", "cccl")))
    return Toolchain(f"{major}.{minor}", library, file_identity(library), tuple(filter(None, folders)))


def _bindings() -> Any:
    return import_module("cuda.bindings.nvrtc")


def compile_program(text: str, entries: Sequence[str], options: Sequence[str]) -> Compiled:
    nvrtc = _bindings()
    _, program = nvrtc.nvrtcCreateProgram(os.fsencode(text), b"suite", 0, [], [])
    try:
        for entry in entries:
            nvrtc.nvrtcAddNameExpression(program, entry.encode())
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), list(map(os.fsencode, options)))
        log = _fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        message = log.rstrip(b"\0").decode(errors="replace").strip()
        if status == nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_OPTION:
            raise UserError(f"NVRTC refuses an option. Check --arch and the suite's `options`. {message}")
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            return Compiled(b"", [], message or status.name)
        symbols = [nvrtc.nvrtcGetLoweredName(program, entry.encode())[1].decode() for entry in entries]
        return Compiled(_fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), symbols, message)
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _fetch(program: Any, get_size: Any, get: Any) -> bytes:
    buffer = bytearray(get_size(program)[1])
    get(program, buffer)
    return bytes(buffer)
