"""What the linker would take for a rule's old or new name, in units that never see the definition."""

from collections.abc import Iterator, Sequence

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.linkage import SYMBOLS, has_c_linkage, has_external_linkage, is_prototype
from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.kinds.name.moves import RENAME_ONE, Moves, blocker, clashes
from kpsmigrate.kinds.name.rule import NameRule

_CONFUSED = "is declared there too, and the linker would confuse them. " + RENAME_ONE


def in_other_units(rule: NameRule, renamed: Sequence[Declaration], new: FullName) -> Iterator[Diagnostic]:
    """The linker would take two such things for one, or refuse them. Mere prototypes are meant to be one."""
    code = renamed[0].variant.source.codebase
    for other in code.index(new[-1]).members(new[:-1], code.visibility.everything):
        if all(map(is_prototype, renamed)) and other.kind is Kind.FUNCTION and has_c_linkage(other):
            continue
        rivals = (own for own in renamed if (own.kind in SYMBOLS) == (other.kind in SYMBOLS))
        if has_external_linkage(other) and any(
            has_external_linkage(own) and clashes(own, other) for own in rivals
        ):
            yield blocker(
                rule, other.variant.source, other.offset, "name-clash", f"{written(new)} {_CONFUSED}"
            )


def in_other_namespaces(moves: Moves, rule: NameRule, renamed: Sequence[Declaration]) -> Iterator[Diagnostic]:
    """With C linkage, a word is one symbol in all namespaces."""
    if rule.old[-1] == rule.new[-1] or not any(map(has_c_linkage, renamed)):
        return
    code = moves.context.code
    for word in (rule.old[-1], rule.new[-1]):
        for other in code.index(word).everywhere(code.visibility.everything):
            name = (*(other.scope or ()), word)
            if name[:-1] == rule.old[:-1] or not has_c_linkage(other):
                continue
            place = other.variant.source, other.offset
            if word == rule.new[-1] and not is_prototype(other):
                yield blocker(rule, *place, "name-clash", f"{written(name)} {_CONFUSED}")
            elif word == rule.old[-1] and moves.renamed(name)[-1] != rule.new[-1]:
                message = f"{written(name)} is the same C symbol as {{old}}. Give it a rule too."
                yield blocker(rule, *place, "definition", message)
