"""Puts a private copy of NVRTC and CUDA's headers into the wheel.

As a dependency it would break its neighbours, which load whichever NVRTC they find in `nvidia/`: CuPy for
CUDA 12 prefers NVRTC 13, and PyTorch for CUDA 13 prefers NVRTC 12.
"""

import platform
import sys
from collections.abc import Iterator
from importlib.metadata import distribution
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_HOME = "kpsmigrate_nvrtc"
_FOLDERS = {
    "nvidia-cuda-nvrtc-cu12": ("nvidia/cuda_nvrtc/lib", "lib"),
    "nvidia-cuda-runtime-cu12": ("nvidia/cuda_runtime/include", "cudart"),
    "nvidia-cuda-cccl-cu12": ("nvidia/cuda_cccl/include", "cccl"),
}


class CopyNvrtc(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform == "linux":
            build_data["force_include"].update(_copies())
            build_data.update(pure_python=False, tag=f"py3-none-linux_{platform.machine()}")


def _copies() -> Iterator[tuple[str, str]]:
    """Each file's place here and in the wheel. The `.alt` libraries are a second build of the compiler."""
    for package, (source, target) in _FOLDERS.items():
        for file in distribution(package).files or ():
            if file.name == "License.txt":
                yield str(file.locate()), f"{_HOME}/licenses/{package}.txt"
            elif file.is_relative_to(source) and {".alt", ".py", ".pyc"}.isdisjoint(file.suffixes):
                yield str(file.locate()), f"{_HOME}/{target}/{file.relative_to(source)}"
