"""A unit's own command, without the options that write files or that would bypass its sources."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.errors import UserError
from kpsmigrate.verify.units.database import Unit

_DROPPED_WITH_VALUE = re.compile(
    r"-o|-M[FTQJ]|--output(?:-file|-directory)?|-odir|--dependency-(?:output|target-name)|--?keep-dir|--?time"
    r"|--?serialize-diagnostics|-dump(?:dir|base)|-include-pch|-aux-info|--?compress-mode|-dependency-file"
)
_DROPPED = re.compile(
    rf"(?:{_DROPPED_WITH_VALUE.pattern})=.*|-M[FTQJ].+|-o(?!pt|bj|penmp).+|-Wp,-M.*|--|-[cSE]|-M+[DP]?|-MG"
    r"|--compile|--generate-(?:nonsystem-)?dependencies.*|--?(?:ptx|cubin|fatbin|keep)|--?save-temps.*"
    r"|-f(?:dump-|time-trace|opt-info|(?:save-)?optimization-record|callgraph-info|stack-usage|syntax-only).*"
    r"|-Wa,-a\w*=.*|-fdeps-.*|-fdiagnostics-format=.*"
    r"|-Winvalid-pch|-fpch-.*|-gsplit-dwarf|-lineinfo|--generate-line-info|(?:-Xfatbin|--fatbin-options)=.*"
)
_REPLACED = {"-dc": "-rdc=true", "--device-c": "-rdc=true", "-dw": "-rdc=false", "--device-w": "-rdc=false"}
_PATH_OPTIONS = (
    "-I|-isystem|-iquote|-idirafter|-include|-imacros|--(?:include-path|system-include|pre-include)"
)
_JOINED_PATH = re.compile(f"((?:^|[,= ])(?:{_PATH_OPTIONS})[=,]?)(?=/)")
_MODULES = re.compile(r"-fmodule(?:s|s-ts|-mapper=.*|-file=.*|-output.*)|-fprebuilt-module-path=.*")
_RESPONSE_OPTIONS = ("--options-file", "-optf")
_DEEPEST_RESPONSE_FILE = 16

# A section for each function and variable lets them be compared one by one, in whatever order.
_HOST_OPTIONS = (
    *("-g0", "-fno-lto", "-ffunction-sections", "-fdata-sections", "-fmerge-constants"),
    *("-frandom-seed=0", "-Wno-ignored-optimization-argument"),
)


class Command(NamedTuple):
    directory: str
    program: tuple[str, ...]  # the compiler, after its launchers
    flags: tuple[str, ...]
    suffix: str  # of the source, which may tell its language

    @property
    def nvcc(self) -> str | None:
        return next((word for word in self.program if os.path.basename(word).startswith("nvcc")), None)

    @property
    def uses_modules(self) -> bool:
        return any(map(_MODULES.fullmatch, self.flags))

    @property
    def precompiles(self) -> bool:
        return any(flag.endswith(("c++-header", "c-header")) for flag in self.flags)

    def for_host(self, *options: str) -> tuple[str, ...]:
        return (f"-Xcompiler={','.join(options)}",) if self.nvcc else options

    @property
    def object_options(self) -> tuple[str, ...]:
        device = ("-Xfatbin=-compress=false", "--objdir-as-tempdir") if self.nvcc else ()
        return (*self.for_host(*_HOST_OPTIONS), *device, "-c")

    def moved(self, place: Callable[[str], str]) -> "Command":
        """With its folder and its include paths led elsewhere."""
        flags, wants_path = [], False
        for flag in self.flags:
            is_path = wants_path and flag.startswith("/")
            flags.append(
                place(flag) if is_path else _JOINED_PATH.sub(lambda match: match[1] + place(""), flag)
            )
            wants_path = wants_path if flag == "-Xclang" else bool(re.fullmatch(_PATH_OPTIONS, flag))
        return self._replace(directory=place(self.directory), flags=tuple(flags))

    def named_files(self) -> list[str]:
        """Such as a profile, a plugin or a sanitizer's list."""
        names = (os.path.join(self.directory, flag.rpartition("=")[2]) for flag in self.flags)
        return list(filter(os.path.isfile, names))


def read_command(unit: Unit) -> Command:
    def is_source(word: str) -> bool:
        return word.endswith(unit.source[-2:]) and (
            os.path.realpath(os.path.join(unit.directory, word)) == os.path.realpath(unit.source)
        )

    words = list(_expanded(unit.arguments, unit.directory))
    start = next((index for index, word in enumerate(words) if word.startswith("-") or is_source(word)), 1)
    flags = tuple(word for word in _kept(words[start:]) if not is_source(word))
    return Command(unit.directory, tuple(words[: start or 1]), flags, os.path.splitext(unit.source)[1])


def _expanded(words: Sequence[str], directory: str, depth: int = 0) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        option, _, value = word.partition("=")
        if word.startswith("@") and depth < _DEEPEST_RESPONSE_FILE:
            names = [word[1:]]
        elif option in _RESPONSE_OPTIONS and depth < _DEEPEST_RESPONSE_FILE:
            names = (value or next(rest, "")).split(",")
        else:
            yield word
            continue
        for name in names:
            yield from _expanded(_read_response_file(Path(directory, name)), directory, depth + 1)


def _read_response_file(path: Path) -> list[str]:
    try:
        return shlex.split(os.fsdecode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise UserError(
            f"{path}: a compile command takes options from it, but it cannot be read: {error}. "
            "Configure and build the project first."
        ) from error


def _kept(words: list[str]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        # What follows these is another program's option, and means nothing to the compiler's driver.
        if re.fullmatch(r"-X(?:clang|compiler|ptxas|cudafe|assembler|fatbin)|--\w+-options", word):
            value = next(rest, "")
            if value == "-include-pch":
                next(rest, None), next(rest, None)
            elif "fatbin" not in word:
                yield from (word, value)
        elif _DROPPED_WITH_VALUE.fullmatch(word):
            next(rest, None)
        elif not _DROPPED.fullmatch(word):
            yield _REPLACED.get(word, word)
