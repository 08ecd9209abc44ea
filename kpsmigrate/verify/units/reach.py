"""Which units a change may reach, and all that their results depend on."""

import os
import re
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kpsmigrate.verify.cache import file_identity, key_of
from kpsmigrate.verify.closure import Closure, Sources
from kpsmigrate.verify.options import Progress
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.units.commands import Command
from kpsmigrate.verify.units.database import Unit
from kpsmigrate.verify.units.pairing import PairedUnit, Recipe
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
    is_whole: bool


class Candidate(NamedTuple):
    unit: Unit
    recipes: tuple[Recipe, Recipe]  # by side
    closure: Closure
    key: str

    @property
    def text(self) -> bytes:
        """Of its source, after the change."""
        return self.closure.files[self.recipes[Side.AFTER].source].text(Side.AFTER)


class Reach:
    def __init__(self, paired: list[PairedUnit], sources: Sources, jobs: int) -> None:
        self._recipes, self._sources, self._jobs = dict(paired), sources, jobs
        commands = list(dict.fromkeys(command for _, recipes in paired for _, command in recipes))
        self._setups = dict(zip(commands, in_threads(_ask, commands, jobs), strict=True))
        self._computed = cache(_computed_includes)
        self.unreached: list[Unit] = []

    def candidates(self, progress: Progress | None) -> list[Candidate]:
        """The units that may read a changed file. The others are then in `unreached`."""
        units = list(self._recipes)
        found = in_threads(self._if_reached, units, self._jobs, progress, "Following includes")
        self.unreached = [unit for unit, candidate in zip(units, found, strict=True) if not candidate]
        return list(filter(None, found))

    def describe(self, unit: Unit) -> Candidate | None:
        """None where its source does not exist."""
        return self._candidate(unit, self._closure(unit)[0])

    def _if_reached(self, unit: Unit) -> Candidate | None:
        closure, is_known = self._closure(unit)
        if is_known and self._sources.changes.keys().isdisjoint(closure.real_paths):
            return None
        return self._candidate(unit, closure)

    def _closure(self, unit: Unit) -> tuple[Closure, bool]:
        """Also whether it is sure to be whole."""
        recipes = list(dict.fromkeys(self._recipes[unit]))
        setups = [self._setups[command] for _, command in recipes]
        # The compiler could find a forced header only at its place on the disk.
        forced = (self._sources.moves.file(p, side) for each in setups for p in each.forced for side in Side)
        roots = [*(source for source, _ in recipes), *forced]
        search_path = tuple(dict.fromkeys(folder for setup in setups for folder in setup.search_path))
        closure = self._sources.closure(roots, search_path)
        is_plain = not any(command.problem for _, command in recipes) and all(s.is_whole for s in setups)
        if is_plain and not closure.with_computed_includes("".join(setup.report for setup in setups)):
            return closure, True
        read = [self._computed(recipe) for recipe in recipes if os.path.exists(recipe.source)]
        roots += (path for paths in read for path in paths or ())
        return self._sources.closure(roots, search_path), bool(read) and None not in read

    def _candidate(self, unit: Unit, closure: Closure) -> Candidate | None:
        recipes = self._recipes[unit]
        if any(source not in closure.files for source, _ in recipes):
            return None
        setups = [self._setups[command] for _, command in recipes]
        key = key_of(recipes, [(setup.search_path, setup.identity) for setup in setups], closure.fingerprint)
        # The probe adds lines to the source.
        return Candidate(unit, recipes, closure.with_copy_of(recipes[Side.AFTER].source), key)


def _computed_includes(recipe: Recipe) -> list[str] | None:
    """Only the preprocessor can tell what an `#include MACRO` reads."""
    with suppress(CompileError), TemporaryDirectory(prefix="kpsmigrate-") as scratch:
        return list_dependencies(recipe.command, recipe.source, scratch)[0]
    return None


def _ask(command: Command) -> Setup:
    with TemporaryDirectory(prefix="kpsmigrate-") as scratch:
        empty = Path(scratch, f"empty{command.suffix}")
        empty.touch()
        try:
            forced, output = list_dependencies(command, str(empty), scratch, *command.for_host("-v"))
        except CompileError as error:
            forced, output = [], error.output
    search = _SEARCH_LIST.findall(output)
    listed = (line[1:] for block in search for line in block.split("\n") if line[:1] == " ")
    folders = (
        os.path.join(command.directory, folder) for folder in (*listed, *_ABSENT_FOLDER.findall(output))
    )
    programs = (shutil.which(word) or os.path.join(command.directory, word) for word in command.program)
    identity = (
        _VERSION.findall(output),
        list(map(file_identity, (*programs, *command.named_files()))),
        sorted(entry for entry in os.environ.items() if entry[0].startswith(_VARIABLES)),
    )
    read = [path for path in forced if path != str(empty)]
    return Setup(tuple(dict.fromkeys(folders)), read, identity, output, bool(forced and search))
