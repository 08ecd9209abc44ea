"""Reading a compile_commands.json."""

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.closure import PRECOMPILED
from kpsmigrate.workspace.tree import is_header

MODULE_SUFFIXES = (".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".mpp")
_ALSO_PREPROCESSED = (".S", ".m", ".mm", *MODULE_SUFFIXES)
_COMPILER = re.compile(r"(?:.*[-/])?\w*(?:cc|cxx|\+\+|clang|icp?x)(?:-[\d.]+)?")
_COMPILING = frozenset(("-c", "-S", "--compile", "-dc", "--device-c", "-dw", "--device-w"))
_HOW = "CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and Bear does for any build."


class Unit(NamedTuple):
    directory: str  # real
    source: str  # absolute
    arguments: tuple[str, ...]
    output: str = ""  # absolute
    variant: int = 0  # counts from 1 where several commands compile the same source


class Database(NamedTuple):
    units: list[Unit]
    precompiled: dict[str, str]  # the source of each precompiled header
    foreign: list[Unit]  # in other languages, such as plain assembly


def read_database(path: Path, is_source: Callable[[str], bool]) -> Database:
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
    every = {_read_entry(entry, path, number) for number, entry in enumerate(entries, 1)}
    database = Database([], {}, [])
    for unit in sorted(filter(_compiles, every), key=lambda unit: (unit.source, unit)):
        if unit.output.endswith(PRECOMPILED):
            database.precompiled[unit.output] = unit.source
        elif not (unit.source.endswith(_ALSO_PREPROCESSED) or is_source(unit.source)):
            database.foreign.append(unit)
        elif not _is_header_entry(unit):
            database.units.append(unit)
    return database._replace(units=_numbered(database.units))


def _compiles(unit: Unit) -> bool:
    """`ninja -t compdb` also lists phony targets, generators, links and the scans for modules."""
    words = unit.arguments
    if not words or "scan-deps" in words[0] or unit.source.endswith((".o", ".a")):
        return False
    return not _COMPILING.isdisjoint(words) or ("-E" not in words and any(map(_COMPILER.fullmatch, words)))


def language_of(words: Sequence[str]) -> str:
    """What the last `-x` names, if any does."""
    named = [word[2:] or following for word, following in pairwise((*words, "")) if word.startswith("-x")]
    return named[-1] if named else ""


def _is_header_entry(unit: Unit) -> bool:
    """A header is compared through the units that read it, unless an option makes a unit of it."""
    language = language_of(unit.arguments)
    if language.endswith("-header"):
        return True
    name = os.path.basename(unit.source)
    is_compiled = bool(language) and any(word.endswith(name) for word in unit.arguments)
    return is_header(name) and not name.endswith(_ALSO_PREPROCESSED) and not is_compiled


def _numbered(units: list[Unit]) -> list[Unit]:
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
        if not isinstance(arguments, list) or "\0" in "".join((source, *arguments)):
            raise ValueError
        output = dict(pairwise(arguments)).get("-o") or entry.get("output")
        output = os.path.normpath(os.path.join(directory, output)) if output else ""
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{path}: entry {number} needs `directory`, `file` and a well-formed `command` or "
            f"`arguments`. {_HOW}"
        ) from error
    folder, name = os.path.split(source)
    return Unit(directory, os.path.join(os.path.realpath(folder), name), tuple(arguments), output)
