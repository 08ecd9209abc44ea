"""Which units a change may reach, and all that their results depend on."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kpsmigrate.verify.cache import file_identity, key_of
from kpsmigrate.verify.closure import Closure, Sources
from kpsmigrate.verify.options import Progress
from kpsmigrate.verify.units.commands import Command, read_command
from kpsmigrate.verify.units.database import Unit
from kpsmigrate.verify.units.running import CompileError, list_dependencies
from kpsmigrate.verify.working import in_threads

_SEARCH_LIST = re.compile(r'^#include "\.\.\." search starts here:$(.*?)^End of search list', re.M | re.S)
_ABSENT_FOLDER = re.compile(r'^ignoring nonexistent directory "(.*)"$', re.M)
_VERSION = re.compile(
    r"^(?:\S+ )*?(?:gcc|clang) version .*|^Target: .*|^Compiler executable checksum.*", re.M
)
_VARIABLES = (
    "NVCC_",
    "CCC_",
    "GCC_",
    "COMPILER_PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "SDKROOT",
)


class Setup(NamedTuple):
    """What the compiler says of a command, when it runs it on an empty file."""

    search_path: tuple[str, ...]
    forced: list[str]  # the headers that it reads by itself or for `-include`
    identity: tuple[object, ...]
    report: str  # in full, with every -D


class Candidate(NamedTuple):
    unit: Unit
    command: Command
    closure: Closure
    key: str


def find_candidates(
    units: list[Unit], sources: Sources, jobs: int, progress: Progress | None
) -> list[Candidate]:
    commands = {unit: command for unit in units if not (command := read_command(unit)).precompiles}
    distinct = list(dict.fromkeys(commands.values()))
    setups = dict(zip(distinct, in_threads(_ask, distinct, jobs), strict=True))

    def examine(unit: Unit) -> Candidate | None:
        return _candidate(unit, commands[unit], setups[commands[unit]], sources)

    return list(filter(None, in_threads(examine, list(commands), jobs, progress, "Following includes")))


def _ask(command: Command) -> Setup:
    with TemporaryDirectory(prefix="kpsmigrate-") as scratch:
        empty = Path(scratch, f"empty{command.suffix}")
        empty.touch()
        try:
            forced, output = list_dependencies(command, str(empty), scratch, *command.for_host("-v"))
        except CompileError as error:
            forced, output = [], str(error)
    listed = (
        line[1:] for block in _SEARCH_LIST.findall(output) for line in block.split("\n") if line[:1] == " "
    )
    folders = (
        os.path.join(command.directory, folder) for folder in (*listed, *_ABSENT_FOLDER.findall(output))
    )
    programs = (shutil.which(word) or os.path.join(command.directory, word) for word in command.program)
    identity = (
        _VERSION.findall(output),
        list(map(file_identity, (*programs, *command.named_files()))),
        sorted(entry for entry in os.environ.items() if entry[0].startswith(_VARIABLES)),
    )
    return Setup(
        tuple(dict.fromkeys(folders)), [path for path in forced if path != str(empty)], identity, output
    )


def _candidate(unit: Unit, command: Command, setup: Setup, sources: Sources) -> Candidate | None:
    roots = [unit.source, *setup.forced]
    closure = sources.closure(roots, setup.search_path)
    if unit.source not in closure.files:
        return None
    is_known = bool(setup.search_path) and not closure.with_computed_includes(setup.report)
    if not is_known:
        # Only the preprocessor can tell what an `#include MACRO` reads.
        with suppress(CompileError), TemporaryDirectory(prefix="kpsmigrate-") as scratch:
            roots += list_dependencies(command, unit.source, scratch)[0]
            closure, is_known = sources.closure(roots, setup.search_path), True
    if is_known and sources.changes.keys().isdisjoint(closure.real_paths):
        return None
    key = key_of("unit", unit.source, command, setup.search_path, setup.identity, closure.fingerprint)
    return Candidate(unit, command, closure.with_copy_of(unit.source), key)  # the probe adds lines to it
