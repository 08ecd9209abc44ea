"""Plans that replace one word, and the result that `clang-format --lines` gives for them."""

import re
import shutil
import subprocess

import pytest

from kpsmigrate.core.plan import FileResult, Plan
from tests.harness import as_files

needs_clang_format = pytest.mark.skipif(not shutil.which("clang-format"), reason="needs clang-format")
LONG = "a_considerably_longer_name"


def renaming(files, new=LONG):
    """Each `old` becomes `new`."""
    results = {}
    for path, before in as_files(files).items():
        after = before.replace(b"old", new.encode())
        results[path] = FileResult(before, after, tuple(m.span() for m in re.finditer(new.encode(), after)))
    return Plan(results)


def clang_format(root, path, data, *options):
    command = ["clang-format", f"--assume-filename={root / path}", *options]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def by_lines(root, path, result):
    numbers = {result.after.count(b"\n", 0, start) + 1 for start, _ in result.changed}
    return clang_format(root, path, result.after, *(f"--lines={number}:{number}" for number in numbers))
