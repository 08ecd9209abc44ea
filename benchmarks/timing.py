"""Timing whole processes, each on a fresh copy of a tree and with no cache."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

_WRITING = ("apply", "rename", "mv")


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def measure(tree: Path, rules: str, *arguments: str, runs: int = 3) -> Cost:
    """The median time. `rules` is the text of a rule file, or empty for a command that takes none."""
    costs = [_run(tree, rules, arguments) for _ in range(runs)]
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def _run(tree: Path, rules: str, arguments: tuple[str, ...]) -> Cost:
    with TemporaryDirectory() as folder:
        rule_file = Path(folder, "rules.toml")
        rule_file.write_text(rules)
        root = shutil.copytree(tree, Path(folder, "tree")) if arguments[0] in _WRITING else tree
        command = [sys.executable, "-m", "kpsmigrate", *arguments, "--root", root]
        command += ["--rules", rule_file] if rules else []
        environment = os.environ | {"XDG_CACHE_HOME": folder}
        with Path(folder, "output").open("w+") as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=root, env=environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            if os.waitstatus_to_exitcode(status) not in ((0, 1) if arguments[0] == "check" else (0, 3)):
                output.seek(0)
                sys.exit(f"{arguments} failed:\n{output.read()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def print_row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )
