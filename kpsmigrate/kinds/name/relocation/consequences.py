"""What follows from the move of a class or an enum, anywhere in the root."""

from collections.abc import Iterator, Sequence

from kpsmigrate.core.outcomes import Ending, Outcome
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.relocation.companions import Companions
from kpsmigrate.kinds.name.relocation.definitions import Relocation
from kpsmigrate.kinds.name.relocation.selection import is_class
from kpsmigrate.kinds.name.relocation.statements import enumerators_of
from kpsmigrate.kinds.name.rule import NameRule


def moved_types(moves: Moves, outcomes: Sequence[Outcome]) -> dict[NameRule, list[Declaration]]:
    """The declarations of the classes and enums that move."""
    code, rules = moves.context.code, {rule.id: rule for rule in moves.rules}
    moved: dict[NameRule, list[Declaration]] = {}
    for change in (
        each for each in outcomes if isinstance(each, Relocation) and each.ends is not Ending.NOWHERE
    ):
        rule = rules[change.rule]
        variants = (
            code.source_file(change.path).variants_at(change.offset)
            if code.tree.is_source(change.path)
            else []
        )
        for variant in variants[:1]:
            declared = declarations_of(variant, rule.old[-1]).by_position.get(change.offset)
            if declared and is_class(declared):
                moved.setdefault(rule, []).append(declared)
    return moved


def companions_of(moves: Moves, moved: dict[NameRule, list[Declaration]]) -> Iterator[Outcome]:
    for rule, declared in moved.items():
        for namespace in _associated_namespaces(declared[0]):
            yield from Companions(moves, rule, declared, namespace).outcomes()


def _associated_namespaces(declared: Declaration) -> Iterator[FullName]:
    """Calls search the namespace around an inline one too."""
    variant, namespace = declared.variant, declared.scope or ()
    block = variant.block_at(declared.position)
    yield namespace
    while block.parent and head_of(variant, block).inline:
        if head_of(variant, block).inline.intersection(namespace[-1:]):  # one that no rule names has no scope
            yield (namespace := namespace[:-1])
        block = block.parent


def enumerator_rules(moves: Moves, moved: dict[NameRule, list[Declaration]]) -> list[NameRule]:
    """The enumerators of an unscoped enum belong to its namespace, so they move too."""
    words = {
        (rule, word): None
        for rule, declared in moved.items()
        for each in declared
        for word in enumerators_of(each)
    }
    return [rule.for_enumerator(word) for rule, word in words if (*rule.old[:-1], word) not in moves.by_old]
