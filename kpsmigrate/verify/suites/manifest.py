"""Reading a suite's manifest. It is data: nothing that it names is run here."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from kpsmigrate.core.tables import Table
from kpsmigrate.workspace.bundled_data import is_bundled_suite

FORMAT_VERSION = 1
SIZES = (0, 1, 31, 257, 4099, 65536, 1_000_003)
TIMING_SIZE = 1 << 22
TIMEOUT_S = 20

_SHARED_KEYS = ("options", "sizes", "timing-size", "timeout")
# A rule file may name a suite, so no option that reads or writes files is passed on.
_OPTION = re.compile(
    r"-[DU]\w[^\0\n]*|--?(?:std|ftz|fmad|prec-div|prec-sqrt|maxrregcount|diag-suppress)=[\w+,]+"
    r"|--?(?:use_fast_math|restrict|extra-device-vectorization|device-int128|device-float128)"
    r"|-default-device|--device-as-default-execution-space"
)


class Kernel(NamedTuple):
    name: str
    source: str  # absolute
    entry: str
    options: tuple[str, ...]
    launch: str  # a function of the suite's Python file, or ""
    arguments: dict[str, Any]
    sizes: tuple[int, ...]
    timing_size: int
    timeout: int


class Suite(NamedTuple):
    path: Path  # real
    python: Path | None
    search_path: tuple[str, ...]
    kernels: list[Kernel]

    @property
    def is_bundled(self) -> bool:
        return is_bundled_suite(self.path)


def load_suite(path: Path) -> Suite:
    suite = read_suite(Table.load(path), path.resolve())
    where = Table({}, str(path))
    for kernel in suite.kernels:
        if not os.path.isfile(kernel.source):
            where.fail(
                f"kernel {kernel.name}: {kernel.source} is no file. `source` starts at the suite's folder."
            )
    if suite.python and not suite.python.is_file():
        where.fail(f"{suite.python} is no file. `python` starts at the suite's folder.")
    return suite


def read_suite(table: Table, path: Path) -> Suite:
    table.require_version(FORMAT_VERSION)
    table.allow(("version", "python", "include-dirs", "kernel", *_SHARED_KEYS))
    kernels = [_read_kernel(entry, table, path.parent) for entry in table.tables("kernel")]
    if not kernels:
        table.fail("holds no kernel. Add a [[kernel]] table.")
    names: set[str] = set()
    for kernel in kernels:
        if kernel.name in names:
            table.fail(f"two kernels are called {kernel.name!r}. Give each a `name` of its own.")
        names.add(kernel.name)
    python = path.parent / _path_text(table, "python") if "python" in table else None
    folders = (_without_nul(table, "include-dirs", folder) for folder in ("", *table.texts("include-dirs")))
    return Suite(path, python, tuple(os.path.realpath(path.parent / folder) for folder in folders), kernels)


def _read_kernel(table: Table, suite: Table, folder: Path) -> Kernel:
    table.allow(("name", "source", "entry", "launch", "with", *_SHARED_KEYS))
    entry = " ".join(table.text("entry").split())
    if not re.fullmatch(r"[\w:][\w :<>,*&()+\-\[\].']*", entry):
        table.fail(f"`entry`: {entry!r} is no name of a kernel. Write, for instance, ops::Scale<float>.")
    if "launch" in table and "python" not in suite:
        table.fail('`launch` needs a Python file. Add python = "launches.py" at the top of the manifest.')
    if not isinstance(arguments := table.values.get("with", {}), dict):
        table.fail('`with` must be a table. Write with = { dtype = "float32" }.')
    sizes, timing_size, timeout = (table if key in table else suite for key in _SHARED_KEYS[1:])
    return Kernel(
        table.text("name", entry),
        os.path.abspath(folder / _path_text(table, "source")),
        entry,
        (*_options(suite), *_options(table)),
        table.text("launch", ""),
        arguments,
        _sizes(sizes),
        _positive(timing_size, "timing-size", TIMING_SIZE),
        _positive(timeout, "timeout", TIMEOUT_S),
    )


def _path_text(table: Table, key: str) -> str:
    return _without_nul(table, key, table.text(key))


def _without_nul(table: Table, key: str, path: str) -> str:
    if "\0" in path:
        table.fail(f"`{key}` holds a null character, which no path can. Remove it.")
    return path


def _options(table: Table) -> tuple[str, ...]:
    options = table.texts("options")
    for option in options:
        if not _OPTION.fullmatch(option):
            table.fail(
                f"`options`: {option!r} is not allowed. Use -D, -U, --std=, --use_fast_math, --fmad=, "
                "--maxrregcount= and their like, `include-dirs` for folders and --arch for architectures."
            )
    return options


def _sizes(table: Table) -> tuple[int, ...]:
    sizes = table.values.get("sizes", list(SIZES))
    if not (isinstance(sizes, list) and sizes and all(type(size) is int and size >= 0 for size in sizes)):
        table.fail("`sizes` must list whole numbers. Write sizes = [0, 1, 1000].")
    return tuple(sizes)


def _positive(table: Table, key: str, default: int) -> int:
    value = table.values.get(key, default)
    if type(value) is not int or value < 1:
        table.fail(f"`{key}` must be a whole number above zero. Write {key} = {default}.")
    return value
