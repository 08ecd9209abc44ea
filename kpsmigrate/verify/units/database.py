"""Reading a compile_commands.json."""

import json
import os
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from kpsmigrate.errors import UserError

_HOW = "CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and Bear does for any build."


class Unit(NamedTuple):
    directory: str  # real
    source: str  # absolute
    arguments: tuple[str, ...]
    variant: int = 0  # counts from 1 where several commands compile the same source


def read_database(path: Path, is_source: Callable[[str], bool]) -> list[Unit]:
    """`path` may also be the folder that holds the file."""
    path = path / "compile_commands.json" if path.is_dir() else path
    try:
        entries = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}. {_HOW}") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: is not valid JSON: {error}. {_HOW}") from error
    if not isinstance(entries, list):
        raise UserError(f"{path}: must hold a list of commands. {_HOW}")
    every = (_read_entry(entry, path, number) for number, entry in enumerate(entries, 1))
    units = sorted({unit for unit in every if is_source(unit.source)}, key=lambda unit: (unit.source, unit))
    totals = Counter(unit.source for unit in units)
    seen: Counter[str] = Counter()
    for index, unit in enumerate(units):
        seen[unit.source] += 1
        if totals[unit.source] > 1:
            units[index] = unit._replace(variant=seen[unit.source])
    return units


def _read_entry(entry: Any, path: Path, number: int) -> Unit:
    try:
        arguments = entry["arguments"] if "arguments" in entry else shlex.split(entry["command"] + "")
        directory = os.path.realpath(path.parent / entry["directory"])
        source = os.path.join(directory, entry["file"])
        if not (isinstance(arguments, list) and arguments) or "\0" in "".join((source, *arguments)):
            raise ValueError
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path}: entry {number} needs `directory`, `file` and a well-formed `command` or "
            f"`arguments`. {_HOW}"
        ) from error
    folder, name = os.path.split(source)
    return Unit(directory, os.path.join(os.path.realpath(folder), name), tuple(arguments))
