"""Whether renamed symbols still mean the same, once the objects are linked.

A call of `old::f` that became one of `fresh::f` is the same code whatever `fresh::f` does. It is the same
behaviour only if some unit shows that `fresh::f` is what `old::f` was.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kpsmigrate.verify.closure import Closure
from kpsmigrate.verify.code.graph import Role, source_words
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.units.outcomes import Build
from kpsmigrate.verify.verdicts import Difference, Renaming, Result, Verdict

_POINTER_FOR_UNWINDING = "DW.ref."  # writable only for the loader


class Linked(NamedTuple):
    result: Result
    build: Build
    closure: Closure


def check_links(units: Sequence[Linked]) -> None:
    """Takes `identical` back from the units whose renamings are not borne out."""
    before, after = (frozenset().union(*(unit.build.names[side] for unit in units)) for side in Side)
    for result, _, closure in _identical(units):
        for entry in result.renamings:
            if entry.role & (Role.SOLE | Role.SHARED_STATE) and (
                entry.before in after or entry.after in before
            ):
                _doubt(
                    result, entry, "becomes {}, but a unit has the old name afterwards or the new one before"
                )
            elif entry.role & Role.SHARED_STATE and _may_be_another_variable(entry, closure):
                _doubt(
                    result, entry, "gives way to {}, which seems to be another variable and not its new name"
                )
    while unfounded := unfounded_references(units):
        for result, entry in unfounded:
            _doubt(result, entry, "gives way to {}, and no identical unit shows that it was renamed so")


def unfounded_references(units: Sequence[Linked]) -> list[tuple[Result, Renaming]]:
    renamed = [(unit.result, entry) for unit in _identical(units) for entry in unit.result.renamings]
    defined = {
        entry[:2] for _, entry in renamed if entry.role & Role.DEFINITION and not entry.role & Role.REFERENCE
    }
    return [
        (result, entry)
        for result, entry in renamed
        if entry.role & Role.REFERENCE and entry[:2] not in defined
    ]


def _identical(units: Sequence[Linked]) -> list[Linked]:
    return [unit for unit in units if unit.result.verdict is Verdict.IDENTICAL]


def _doubt(result: Result, entry: Renaming, detail: str) -> None:
    result.decide(Verdict.UNPROVEN, "The instructions are the same, but may be linked to something else.")
    result.differences.append(Difference("link", entry.before, "symbol", detail.format(entry.after)))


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
