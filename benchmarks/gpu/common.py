"""What the GPU benchmarks share."""

from kpsmigrate.verify.gpu.device import Device, find_device
from kpsmigrate.verify.suites.nvrtc import compile_program, find_toolchain


def require_device() -> Device:
    device = find_device()
    if isinstance(device, str):
        raise SystemExit(f"This needs a GPU, but {device}.")
    print(f"{device.name}, {device.architecture}, NVRTC {find_toolchain().version}")
    return device


def compile_kernel(text: str, entry: str, device: Device, *options: str) -> tuple[bytes, str]:
    compiled = compile_program(text, [entry], [f"-arch={device.architecture}", *options])
    if not compiled.cubin:
        raise SystemExit(compiled.log)
    return compiled.cubin, compiled.symbols[0]
