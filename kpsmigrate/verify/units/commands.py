"""A unit's own command, without the options that write files or that would bypass its sources."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.verify.units.database import Unit, language_of

_DROPPED_WITH_VALUE = re.compile(
    r"-o|-M[FTQJ]|--output(?:-file|-directory)?|-odir|--dependency-(?:output|target-name)|--?keep-dir|--?time"
    r"|--?serialize-diagnostics|-dump(?:dir|base)|-aux-info|--?compress-mode|-dependency-file"
)
_DROPPED = re.compile(
    rf"(?:{_DROPPED_WITH_VALUE.pattern})=.*|-M[FTQJ].+|-o(?!pt|bj|penmp).+|-Wp,-M.*|--|-[cSE]|-M+[DP]?|-MG"
    r"|--compile|--generate-(?:nonsystem-)?dependencies.*|--?(?:ptx|cubin|fatbin|keep)|--?save-temps.*"
    r"|-f(?:dump-|time-trace|opt-info|(?:save-)?optimization-record|callgraph-info|stack-usage|syntax-only).*"
    r"|-Wa,-a\w*=.*|-fdeps-.*|-fdiagnostics-(?:format|color).*|-fcolor-diagnostics|-gz.*|--offload-compress"
    r"|-Winvalid-pch|-fpch-.*|-gsplit-dwarf|-lineinfo|--generate-line-info|(?:-Xfatbin|--fatbin-options)=.*"
)
_REPLACED = {"-dc": "-rdc=true", "--device-c": "-rdc=true", "-dw": "-rdc=false", "--device-w": "-rdc=false"}
_PATH_OPTIONS = (
    "-I|-isystem|-iquote|-idirafter|-include|-imacros|--(?:include-path|system-include|pre-include)"
)
_JOINED_PATH = re.compile(f"((?:^|[,= ])(?:{_PATH_OPTIONS})[=,]?)((?![-=,])(?:(?![, ]-).)+)")
_MODULES = re.compile(r"-fmodule(?:s|s-ts|-mapper=.*|-file=.*|-output.*)|-fprebuilt-module-path=.*")
_MODULE_MAP = ".modmap"  # CMake writes one for each C++20 unit while it builds, with no other options
_LTO = re.compile(r"-flto(?:=.*)?")
_ARCHITECTURE = re.compile(r"--(?:cuda-gpu|offload)-arch=(.*)")
_DEVICE_LANGUAGES = (".cu", ".hip", "cuda", "hip")
_RESPONSE_OPTIONS = ("--options-file", "-optf")
_DEEPEST_RESPONSE_FILE = 16

# A section for each function and variable lets them be compared one by one, in whatever order.
# The line table tells which code was emitted.
_HOST_OPTIONS = (
    *("-gdwarf-4", "-g1", "-fno-lto", "-ffunction-sections", "-fdata-sections", "-fmerge-constants"),
    *("-frandom-seed=0", "-Wno-ignored-optimization-argument"),
)


class Command(NamedTuple):
    directory: str
    program: tuple[str, ...]  # the compiler, after its launchers
    flags: tuple[str, ...]
    suffix: str  # of the source, which may tell its language
    allows_modules: bool = False
    problem: str = ""  # why it cannot be run as the build runs it

    @property
    def nvcc(self) -> str | None:
        return next((word for word in self.program if os.path.basename(word).startswith("nvcc")), None)

    @property
    def is_clang_cuda(self) -> bool:
        return not self.nvcc and (language_of(self.flags) or self.suffix) in _DEVICE_LANGUAGES

    @property
    def optimises(self) -> bool:
        levels = [flag for flag in self.flags if flag.startswith("-O")]
        return bool(self.nvcc) or self.is_clang_cuda or levels[-1:] not in ([], ["-O0"])

    def for_host(self, *options: str) -> tuple[str, ...]:
        return (f"-Xcompiler={','.join(options)}",) if self.nvcc else options

    @property
    def object_options(self) -> tuple[str, ...]:
        device: tuple[str, ...] = ()
        if self.nvcc:
            lines = ("-lineinfo",) if {"-G", "--device-debug"}.isdisjoint(self.flags) else ()
            device = ("-Xfatbin=-compress=false", "--objdir-as-tempdir", *lines)
        elif self.is_clang_cuda:
            device = ("-Xcuda-fatbinary", "--compress=false", "-Qunused-arguments")
        # Link-time optimisation merges functions of one name before inlining, so they must stay symbols.
        inlining = ("-fno-inline",) if self != self.without_lto() else ()
        return (*self.for_host(*_HOST_OPTIONS, *inlining), *device, "-c")

    def without_lto(self) -> "Command":
        return self._replace(flags=tuple(flag for flag in self.flags if not _LTO.fullmatch(flag)))

    @property
    def start(self) -> tuple[str, ...]:
        """GCC takes a .gch only for a unit's first include, so an empty one keeps all of them out."""
        return (*self.program, *(() if self.nvcc else ("-include", os.devnull)), *self.flags)

    def unoptimised(self) -> "Command":
        """At -O0, GCC would also emit the static functions that nothing uses."""
        level = "-O0" if "clang" in self.program[-1] else "-Og"
        host = self.for_host(level, "-fno-inline", "-U_FORTIFY_SOURCE")
        device = ("-G",) if self.nvcc and "-G" not in self.flags else ()
        return self._replace(flags=(*self.flags, *host, *device, "-w"))

    def device_passes(self) -> list["Command"]:
        """Unlike nvcc, clang lists only what it reads for the host, unless asked for one GPU alone."""
        if not self.is_clang_cuda:
            return []
        rest = [flag for flag in self.flags if not _ARCHITECTURE.fullmatch(flag)]
        lists = filter(None, map(_ARCHITECTURE.fullmatch, self.flags))
        choices = [[f"--offload-arch={name}"] for names in lists for name in names[1].split(",")]
        return [self._replace(flags=(*rest, *choice, "--cuda-device-only")) for choice in choices or [[]]]

    def moved(self, place: Callable[[str], str]) -> "Command":
        """With its folder and its absolute include paths led elsewhere."""
        command = self.with_paths(lambda path: place(path) if path.startswith("/") else path)
        return command._replace(directory=place(self.directory))

    def with_paths(self, place: Callable[[str], str]) -> "Command":
        """With `place` applied to each include folder and forced header."""
        flags, wants_path = [], False
        for flag in self.flags:
            is_path = wants_path and flag != "-Xclang"
            flags.append(place(flag) if is_path else _JOINED_PATH.sub(lambda m: m[1] + place(m[2]), flag))
            wants_path = wants_path if flag == "-Xclang" else bool(re.fullmatch(_PATH_OPTIONS, flag))
        return self._replace(flags=tuple(flags))

    def named_files(self) -> list[str]:
        """Such as a profile, a plugin or a sanitizer's list."""
        names = (os.path.join(self.directory, flag.rpartition("=")[2]) for flag in self.flags)
        return list(filter(os.path.isfile, names))


def read_command(unit: Unit) -> Command:
    def is_source(word: str) -> bool:
        return word.endswith(unit.source[-2:]) and (
            os.path.realpath(os.path.join(unit.directory, word)) == os.path.realpath(unit.source)
        )

    problems: list[str] = []
    words = list(_expanded(unit.arguments, unit.directory, problems))
    start = next((index for index, word in enumerate(words) if word.startswith("-") or is_source(word)), 1)
    flags = tuple(word for word in _kept(words[start:]) if not (is_source(word) or _MODULES.fullmatch(word)))
    return Command(
        unit.directory,
        tuple(words[: start or 1]),
        flags,
        os.path.splitext(unit.source)[1],
        any(
            _MODULES.fullmatch(word) or word.endswith((_MODULE_MAP, "c++-module"))
            for word in (*unit.arguments, *words)
        ),
        problems[0] if problems else "",
    )


def _expanded(words: Sequence[str], directory: str, problems: list[str], depth: int = 0) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        option, _, value = word.partition("=")
        if word.startswith("@") and depth < _DEEPEST_RESPONSE_FILE:
            names = [] if word.endswith(_MODULE_MAP) else [word[1:]]
        elif option in _RESPONSE_OPTIONS and depth < _DEEPEST_RESPONSE_FILE:
            names = (value or next(rest, "")).split(",")
        else:
            yield word
            continue
        for path in (Path(directory, name) for name in names):
            try:
                held = shlex.split(os.fsdecode(path.read_bytes()))
            except (OSError, ValueError):
                problems.append(
                    f"It takes options from {path}, which cannot be read. Build its target first."
                )
            else:
                yield from _expanded(held, directory, problems, depth + 1)


def _kept(words: list[str]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        # What follows these is another program's option, and means nothing to the compiler's driver.
        if re.fullmatch(
            r"-X(?:clang|compiler|ptxas|cudafe|assembler|fatbin|cuda-fatbinary)|--\w+-options", word
        ):
            value = next(rest, "")
            if value == "-include-pch":
                next(rest, None)
                yield from (value, next(rest, ""))
            elif "fatbin" not in word:
                yield from (word, value)
        elif _DROPPED_WITH_VALUE.fullmatch(word):
            next(rest, None)
        elif not _DROPPED.fullmatch(word):
            yield _REPLACED.get(word, word)
