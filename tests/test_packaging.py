"""What a plain install brings into an environment."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.harness import write_files
from tests.verify.support import needs_nvrtc

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIRED = {each.name for each in map(Requirement, PROJECT["dependencies"])}
WITHOUT_NVIDIA = """
import sys
from kpsmigrate.cli import main
from kpsmigrate.verify.suites import nvrtc
sys.modules["cuda"] = None
nvrtc._packages = list
main()
"""


def imported_modules():
    for path in (ROOT / "kpsmigrate").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(module) | ast.Call(ast.Name("import_module"), [ast.Constant(module)]):
                    yield module


def test_every_imported_package_is_declared():
    providers, undeclared = packages_distributions(), set()
    for module in imported_modules():
        top, *inner = module.split(".")
        # Several packages share the folder `cuda`.
        names = [f"cuda-{inner[0]}"] if top == "cuda" else providers.get(top, [])
        if top not in sys.stdlib_module_names and REQUIRED.isdisjoint(map(canonicalize_name, names)):
            undeclared.add(top)
    assert undeclared == {"kpsmigrate", "cupy"}


def test_no_part_of_cuda_is_required():
    """Its packages would replace, or be loaded instead of, those that CuPy or PyTorch were built for."""
    assert {name for name in REQUIRED if name.startswith(("nvidia-", "cuda-", "cupy"))} == {"cuda-pathfinder"}


@needs_nvrtc
def test_a_suite_is_proved_with_nothing_of_nvidias_installed(tmp_path, monkeypatch):
    """The installed copy of NVRTC and its headers are enough."""
    source = """
        #include <cuda_bf16.h>
        #include <cuda/std/limits>
        using Old = __nv_bfloat16;
        __global__ void K(Old* x) { *x = cuda::std::numeric_limits<float>::max(); }
    """
    suite = '[[kernel]]\nsource = "k.cu"\nentry = "K"\n'
    rules = 'suite = "suite.toml"\n[[rule]]\nkind = "name"\nfrom = "Old"\nto = "New"\n'
    write_files(tmp_path, {"k.cu": source, "suite.toml": suite, "rules.toml": rules})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = [sys.executable, "-c", WITHOUT_NVIDIA, "verify", "--rules", "rules.toml", "--root", "."]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stdout.split()) == (0, ["identical", "K"]), run.stderr
    assert "NVRTC 12.9" in run.stderr
