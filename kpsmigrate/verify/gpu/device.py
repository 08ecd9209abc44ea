"""Finding a GPU by asking the driver, which is much quicker than importing CuPy."""

import ctypes
from importlib.util import find_spec
from typing import NamedTuple

_CAPABILITY_ATTRIBUTES = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR


class DeviceError(Exception):
    """The GPU is there, but CuPy cannot use it."""


class Device(NamedTuple):
    name: str
    architecture: str
    driver: int


def find_device() -> Device | str:
    """The first visible GPU, or why none can be used."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "there is no GPU"
    if not find_spec("cupy"):
        return "CuPy is not installed. It comes with kpsmigrate's `gpu` or `gpu-cuda12` extra"
    handle, driver, major, minor = (ctypes.c_int() for _ in range(4))
    if cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(handle), 0):
        return "there is no GPU"
    name = ctypes.create_string_buffer(256)
    cuda.cuDeviceGetName(name, len(name), handle)
    cuda.cuDriverGetVersion(ctypes.byref(driver))
    for value, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
        cuda.cuDeviceGetAttribute(ctypes.byref(value), attribute, handle)
    return Device(name.value.decode(errors="replace"), f"sm_{major.value}{minor.value}", driver.value)
