"""Whether renamed symbols still mean the same, once the objects are linked.

A call of `old::f` that became one of `fresh::f` is the same code whatever `fresh::f` does. It is the same
behaviour only if some unit shows that `fresh::f` is what `old::f` was, and if every unit of the program
that has either name renames it alike.
"""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from ctypes.util import find_library
from functools import cache
from typing import NamedTuple

from kpsmigrate.verify.closure import Closure
from kpsmigrate.verify.code.graph import Role, source_words
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.units.outcomes import Build
from kpsmigrate.verify.units.programs import Programs
from kpsmigrate.verify.verdicts import Difference, Renaming, Result, Verdict

_POINTER_FOR_UNWINDING = "DW.ref."  # writable only for the loader


class Linked(NamedTuple):
    result: Result
    build: Build
    closure: Closure
    target: str


def renamed_definitions(units: Sequence[Linked]) -> set[str]:
    """Their old and new names."""
    return {name for _, entry in _renamings(units) if entry.role & Role.DEFINITION for name in entry[:2]}


def check_links(units: Sequence[Linked], programs: Programs) -> None:
    """Takes `identical` back from the units whose renamings are not borne out."""
    holders = _Holders(units, programs)
    for unit, entry in _renamings(units):
        if entry.role & Role.DEFINITION and (diagnostic := holders.clash(unit, entry) or _outside_use(entry)):
            diagnostic_renaming(unit.result, entry, f"becomes {entry.after}, but {diagnostic}")
        elif entry.role & Role.SHARED_STATE and _may_be_another_variable(entry, unit.closure):
            detail = f"gives way to {entry.after}, which seems to be another variable and not its new name"
            diagnostic_renaming(unit.result, entry, detail)
    while unfounded := unfounded_references(units, programs):
        for result, entry in unfounded:
            detail = f"gives way to {entry.after}, and no identical unit shows that it was renamed so"
            diagnostic_renaming(result, entry, detail)


def unfounded_references(units: Sequence[Linked], programs: Programs) -> list[tuple[Result, Renaming]]:
    renamed = _renamings(units)
    definers = defaultdict(set)
    for unit, entry in renamed:
        if entry.role & Role.DEFINITION and not entry.role & Role.REFERENCE:
            definers[entry[:2]].add(unit.target)
    return [
        (unit.result, entry)
        for unit, entry in renamed
        if entry.role & Role.REFERENCE
        and all(programs.are_apart(unit.target, target) for target in definers[entry[:2]])
    ]


def diagnostic_renaming(result: Result, entry: Renaming, detail: str) -> None:
    result.decide(Verdict.UNPROVEN, "The instructions are the same, but may be linked to something else.")
    result.differences.append(Difference("link", entry.before, "symbol", detail))


def _renamings(units: Sequence[Linked]) -> list[tuple[Linked, Renaming]]:
    identical = (unit for unit in units if unit.result.verdict is Verdict.IDENTICAL)
    return [(unit, entry) for unit in identical for entry in unit.result.renamings]


class _Holders:
    """The units that have a renamed symbol's old or new name, on either side."""

    def __init__(self, units: Sequence[Linked], programs: Programs) -> None:
        self._programs = programs
        wanted = renamed_definitions(units)
        self._by_name: dict[str, list[tuple[Linked, set[tuple[str, str]]]]] = defaultdict(list)
        for unit in units:
            renamed = {entry[:2] for entry in unit.result.renamings}
            for name in wanted & (unit.build.names[Side.BEFORE].keys() | unit.build.names[Side.AFTER].keys()):
                self._by_name[name].append((unit, renamed))
        self._dissent = cache(lambda entry: list(self._find_dissent(entry)))

    def clash(self, unit: Linked, entry: Renaming) -> str:
        for other, name, complaint in self._dissent(entry):
            # A program that only refers to the name takes it from somewhere, which may be this unit.
            if not (
                self._programs.are_apart(unit.target, other.target) and self._defines(other.target, name)
            ):
                return f"{other.result.name} {complaint}"
        return ""

    def _defines(self, target: str, name: str) -> bool:
        return any(
            unit.target == target
            and any(side.get(name, Role.NONE) & Role.DEFINITION for side in unit.build.names)
            for unit, _ in self._by_name[name]
        )

    def _find_dissent(self, entry: Renaming) -> Iterator[tuple[Linked, str, str]]:
        old, new, role = entry
        for unit, renamed in (*self._by_name[old], *self._by_name[new]):
            before, after = unit.build.names
            if (old, new) in renamed:
                continue
            if old in after:
                yield unit, old, "still has the old name"
            elif new in before:
                yield unit, new, "already had the new name"
            elif unit.build.verdict is Verdict.IDENTICAL:
                yield (
                    (unit, old, "renames it otherwise")
                    if old in before
                    else (unit, new, "takes that name too")
                )
            elif unit.build.verdict is Verdict.REPAIRED and role & after.get(new, Role.NONE) & Role.SOLE:
                yield unit, new, "defines that name too"


def _outside_use(entry: Renaming) -> str:
    """A program's own `malloc` takes the place of the library's, also for the library itself."""
    names = (name for name in entry[:2] if name == "main" or _is_in_runtime(name))
    return next((f"the C and C++ runtime knows {name} too" for name in names), "")


def _is_in_runtime(name: str) -> bool:
    try:
        _runtime()[name]
    except (AttributeError, UnicodeError):
        return False
    return True


@cache
def _runtime() -> ctypes.CDLL:
    """A search of the C++ library goes on to the C libraries that it needs."""
    return ctypes.CDLL(find_library("stdc++"))


def _may_be_another_variable(entry: Renaming, closure: Closure) -> bool:
    """An inline variable is in only the objects that use it, so the sources must tell whether it is gone."""
    if entry.before.startswith(_POINTER_FOR_UNWINDING):
        return False
    sources = closure.files.values()
    spelling_old = [source for source in sources if _spells(source.text(Side.AFTER), entry.before)]
    return any(not source.is_changed for source in spelling_old) or (
        bool(spelling_old) and any(_spells(source.text(Side.BEFORE), entry.after) for source in sources)
    )


def _spells(text: bytes, symbol: str) -> bool:
    words = [word.encode(errors="surrogateescape") for word in source_words(symbol)]
    return all(word in text for word in words) and all(
        re.search(rb"\b%s\b" % re.escape(word), text) for word in words
    )
