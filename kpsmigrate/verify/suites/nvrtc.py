"""Compiling with NVRTC, which needs no GPU, driver or toolkit.

It is called through ctypes, since each release of cuda-bindings serves one major version of CUDA, and the
packages beside us may need another.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from ctypes import CDLL, byref, c_char_p, c_int, c_size_t, c_void_p, create_string_buffer
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.cache import file_identity, key_of, recall, remember

_SEARCH_VARIABLES = ("LD_LIBRARY_PATH", "LD_PRELOAD", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")
_INVALID_OPTION = 5  # an nvrtcResult
_OWN_COPY = "kpsmigrate_nvrtc"  # made by hatch_build.py


class MissingCompilerError(UserError):
    """NVRTC is not installed, as on the platforms that it does not exist for."""


class Toolchain(NamedTuple):
    version: str
    library: str
    identity: tuple[object, ...]
    search_path: tuple[str, ...]  # CUDA's own headers
    architectures: tuple[str, ...]  # those that it compiles for

    def misfit(self, architecture: str, driver: int) -> str | None:
        """Why a GPU cannot run this compiler's code. A driver runs that of its major version and earlier."""
        cuda = driver // 1000
        if cuda < int(self.version.partition(".")[0]):
            return f"the driver is for CUDA {cuda}, which is too old for NVRTC {self.version}"
        if architecture not in self.architectures:
            return f"NVRTC {self.version} does not compile for this GPU, which is {architecture}"
        return None

    def with_own_cccl(self) -> "Toolchain":
        """Ours is the last release that takes the spellings of both CUDA 12 and CUDA 13."""
        ours = [f"{folder}/cccl"] if (folder := _own_copy()) else []
        return self._replace(search_path=tuple(dict.fromkeys((*ours, *self.search_path))))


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
            found += (f"{folder}/{name}" for name in names if name.startswith(("nvidia", "cuda", _OWN_COPY)))
    return found


def _load_toolchain() -> Toolchain:
    nvrtc, library = _load()
    major, minor = c_int(), c_int()
    nvrtc.nvrtcVersion(byref(major), byref(minor))
    folders = dict.fromkeys(filter(None, map(_find_headers, ("cudart", "cccl"))))
    version = f"{major.value}.{minor.value}"
    return Toolchain(version, library, file_identity(library), tuple(folders), _architectures(nvrtc))


@cache
def _load() -> tuple[CDLL, str]:
    """With its path."""
    try:
        if _uses_own_copy():
            library = f"{_own_copy()}/lib/libnvrtc.so.12"
        else:
            library = import_module("cuda.pathfinder").load_nvidia_dynamic_lib("nvrtc").abs_path
        nvrtc = CDLL(library)
    except (ImportError, RuntimeError, OSError) as error:
        raise MissingCompilerError(
            "NVRTC, which compiles suites, cannot be loaded. Where it exists (Linux), install the packages "
            f"cuda-pathfinder and nvidia-cuda-nvrtc. {error}"
        ) from error
    nvrtc.nvrtcGetErrorString.restype = c_char_p
    return nvrtc, library


def _own_copy() -> str | None:
    spec = find_spec(_OWN_COPY)
    return next(iter(spec.submodule_search_locations or ()), None) if spec else None


def _uses_own_copy() -> bool:
    """The package of NVRTC 13 comes first, since it knows newer GPUs."""
    has_newer = any(os.path.basename(path).startswith("nvidia_cuda_nvrtc-") for path in _packages())
    return not has_newer and _own_copy() is not None


def _find_headers(kind: str) -> str | None:
    """Ours also stand in for what an installation of CUDA 13 lacks, as PyTorch's lacks CCCL."""
    ours = (folder := _own_copy()) and f"{folder}/{kind}"
    if _uses_own_copy():
        return ours
    return import_module("cuda.pathfinder").find_nvidia_header_directory(kind) or ours


def _architectures(nvrtc: CDLL) -> tuple[str, ...]:
    count = c_int()
    nvrtc.nvrtcGetNumSupportedArchs(byref(count))
    numbers = (c_int * count.value)()
    nvrtc.nvrtcGetSupportedArchs(numbers)
    return tuple(f"sm_{number}" for number in numbers)


def compile_program(text: str, entries: Sequence[str], options: Sequence[str]) -> Compiled:
    nvrtc, _ = _load()
    program = c_void_p()
    nvrtc.nvrtcCreateProgram(byref(program), os.fsencode(text), b"suite", 0, None, None)
    try:
        for entry in entries:
            nvrtc.nvrtcAddNameExpression(program, entry.encode())
        words = (c_char_p * len(options))(*map(os.fsencode, options))
        status = nvrtc.nvrtcCompileProgram(program, len(words), words)
        message = _fetch(nvrtc, program, "ProgramLog").rstrip(b"\0").decode(errors="replace").strip()
        if status == _INVALID_OPTION:
            raise UserError(f"NVRTC refuses an option. Check --arch and the suite's `options`. {message}")
        if status:
            return Compiled(b"", [], message or nvrtc.nvrtcGetErrorString(status).decode())
        symbols = [_lowered_name(nvrtc, program, entry) for entry in entries]
        return Compiled(_fetch(nvrtc, program, "CUBIN"), symbols, message)
    finally:
        nvrtc.nvrtcDestroyProgram(byref(program))


def _lowered_name(nvrtc: CDLL, program: c_void_p, entry: str) -> str:
    name = c_char_p()
    nvrtc.nvrtcGetLoweredName(program, entry.encode(), byref(name))
    return (name.value or b"").decode()


def _fetch(nvrtc: CDLL, program: c_void_p, result: str) -> bytes:
    size = c_size_t()
    nvrtc[f"nvrtcGet{result}Size"](program, byref(size))
    buffer = create_string_buffer(size.value)
    nvrtc[f"nvrtcGet{result}"](program, buffer)
    return buffer.raw
