"""A large tree is searched ahead of time and on several cores, which must change no result."""

import shutil
from pathlib import Path

import pytest

from kpsmigrate import open_migration, searches
from kpsmigrate.planning import planner
from tests.harness import write_files

KERNELS = Path(__file__).parents[2] / "kernels"
ODD_FILES = {
    "binary.cc": b"int ctx;\0",
    "stale.cc": "int x;  // kpsmigrate: skip\n",
    "kernel.py": 'import cupy\ncupy.RawKernel("__global__ void k(const Context& ctx) {}", "k")\n',
}


@pytest.fixture
def root(tmp_path):
    write_files(shutil.copytree(KERNELS, tmp_path / "tree"), ODD_FILES)
    return tmp_path / "tree"


def count_as_large(monkeypatch):
    for module in (searches, planner):
        monkeypatch.setattr(module, "MANY_FILES", 1)


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_plan_is_the_same(root, monkeypatch, jobs):
    plain = open_migration(["paddle"], root=root).plan(reflow=False, jobs=1)
    count_as_large(monkeypatch)
    assert open_migration(["paddle"], root=root).plan(reflow=False, jobs=jobs) == plain
    assert "kernel.py" in plain.files
    assert {"binary", "stale-skip"} <= {finding.code for finding in plain.findings}


def test_a_file_that_is_saved_while_workers_scan(tmp_path, monkeypatch):
    """Offsets into the old bytes must not be applied to the new ones."""
    rules = '[[rule]]\nkind = "variable"\nfrom = "a"\nto = "b"\n'
    write_files(tmp_path, {"rules.toml": rules, **{f"{n}.cc": "void f(int a);\n" for n in range(40)}})
    count_as_large(monkeypatch)

    def save(*_):
        (tmp_path / "0.cc").write_text("// Saved since.\n")

    plan = open_migration([str(tmp_path / "rules.toml")], root=tmp_path).plan(
        reflow=False, jobs=2, progress=save
    )
    assert plan.files["0.cc"][:2] == (b"void f(int a);\n", b"void f(int b);\n")
