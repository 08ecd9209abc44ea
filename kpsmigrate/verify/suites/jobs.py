"""What is compiled for a suite, and what comes of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.verify.cache import key_of
from kpsmigrate.verify.closure import Closure, Sources
from kpsmigrate.verify.sides import is_under
from kpsmigrate.verify.suites.manifest import Kernel
from kpsmigrate.verify.suites.nvrtc import Toolchain
from kpsmigrate.verify.suites.pairing import PairedSuite
from kpsmigrate.verify.verdicts import Comparison, Mark, Result
from kpsmigrate.workspace.listing import walk


class Program(NamedTuple):
    source: str
    search_path: tuple[str, ...]
    options: tuple[str, ...]
    entries: tuple[str, ...] = ()


class Job(NamedTuple):
    """The kernels that share a source and its options, for one architecture."""

    names: list[str]
    before: Program
    after: Program
    entries_are_migrated: bool
    closure: Closure
    architecture: str
    key: str | None  # None where we cannot tell all that the compiler may read
    lists_gaps: bool  # whether its changes are the user's, so that what it leaves out matters


class Binary(NamedTuple):
    entry: str
    cubin: bytes = b""
    symbol: str = ""
    error: str = ""


class KernelBuild(NamedTuple):
    before: Binary
    after: Binary
    comparison: Comparison


Builds = dict[str, KernelBuild]  # by architecture


class Check(NamedTuple):
    """A kernel with its verdict so far."""

    kernel: Kernel
    result: Result
    builds: Builds


class Build(NamedTuple):
    kernels: list[KernelBuild]
    marks: set[Mark]


def plan_jobs(
    paired: PairedSuite, sources: Sources, toolchain: Toolchain, architectures: tuple[str, ...]
) -> Iterator[Job]:
    for (before, after), pairs in _groups(paired).items():
        before = before._replace(entries=tuple(old.entry for old, _ in pairs))
        after = after._replace(entries=tuple(new.entry for _, new in pairs))
        closure, is_complete = _closure(before, after, sources, toolchain)
        migrated = paired.entries_are_migrated and before.entries != after.entries
        facts = (before, after, migrated, closure.fingerprint, toolchain)
        names = [new.name for _, new in pairs]
        for architecture in architectures:
            key = key_of("suite", architecture, facts) if is_complete else None
            yield Job(names, before, after, migrated, closure, architecture, key, not paired.suite.is_bundled)


def _groups(paired: PairedSuite) -> dict[tuple[Program, Program], list[tuple[Kernel, Kernel]]]:
    old_path, new_path = paired.search_paths
    groups: dict[tuple[Program, Program], list[tuple[Kernel, Kernel]]] = {}
    for old, new in paired.pairs:
        if old and new:
            programs = Program(old.source, old_path, old.options), Program(new.source, new_path, new.options)
            groups.setdefault(programs, []).append((old, new))
    return groups


def _closure(before: Program, after: Program, sources: Sources, toolchain: Toolchain) -> tuple[Closure, bool]:
    """An `#include MACRO` could mean any file, so then all that are near or changed are laid out."""
    own_path = tuple(dict.fromkeys((*before.search_path, *after.search_path)))
    search_path = (*own_path, *toolchain.search_path)
    roots = [before.source, after.source]
    closure = sources.closure(roots, search_path)
    computing = closure.with_computed_includes(" ".join((*before.options, *after.options)))
    if all(any(is_under(path, folder) for folder in toolchain.search_path) for path in computing):
        return closure, True
    roots += (f"{folder}/{path}" for folder in own_path for path in walk(Path(folder)))
    return sources.closure([*roots, *sources.changes], search_path), False
