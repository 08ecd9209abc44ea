"""Uses of a name that no token shows: by the language, by the standard library, or through a virtual call."""

import re
from collections.abc import Iterator, Sequence

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import FOUND_BY_ARGUMENTS, takes_own_type
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.kinds.name.moves import Moves, blocker
from kpsmigrate.kinds.name.rule import NameRule

_RANGE = r"\bfor\b|\b(?:std|ranges) :: c?r?(?:begin|end)\b|\b(?:ranges|views) ::|\bspan\b"
_FROM_CONTAINER = r"\b(?:back_|front_)?insert(?:er|_iterator)\b|\b(?:stack|queue|priority_queue) <"
_COROUTINE = r"\bco_(?:await|yield|return)\b"
# For the names that others look up, what shows that some code makes them do so.
_TRIGGERS = {
    name: trigger
    for names, trigger in (
        ("begin end rbegin rend", _RANGE),
        (
            "size data empty",
            rf"\bstd :: (?:s?size|data|empty)\b|\b(?:ranges|views) ::|\bspan\b|{_FROM_CONTAINER}",
        ),
        ("push_back push_front pop_back pop_front emplace_back insert front back", _FROM_CONTAINER),
        ("get", r"\btuple_size\b"),
        (
            "lock unlock try_lock lock_shared unlock_shared",
            r"\b(?:lock_guard|(?:unique|scoped|shared)_lock)\b",
        ),
        ("swap", r"\bstd ::|\bnamespace std\b"),
        ("value_type difference_type iterator_category pointer reference element_type", r"\bstd ::"),
        ("iterator const_iterator size_type const_reference is_transparent", r"\bstd ::"),
        ("allocate deallocate rebind construct destroy", r"\bvalue_type\b"),
        ("result_type min max", r"_distribution\b|\bshuffle\b"),
        ("make_error_code make_error_condition", r"\bis_error_co\w+_enum\b"),
        ("parse format", r"\bformatter <"),
        ("promise_type get_return_object initial_suspend final_suspend unhandled_exception", _COROUTINE),
        ("return_void return_value yield_value await_transform", _COROUTINE),
        ("await_ready await_suspend await_resume", _COROUTINE),
    )
    for name in names.split()
}
_WITHOUT_PARAMETERS = (
    "begin",
    "end",
    "rbegin",
    "rend",
    "size",
    "data",
    "empty",
    "lock",
    "unlock",
    "min",
    "max",
)


def unseen_uses(moves: Moves, rule: NameRule, renamed: Sequence[Declaration]) -> Iterator[Diagnostic]:
    if rule.old[-1] == rule.new[-1] or renamed[0].kind is Kind.NAMESPACE:
        return
    first = renamed[0]
    if rule.old == ("main",) or rule.old[0] == "std":
        message = "Code outside the root uses {old} by that name."
        yield blocker(rule, first.variant.source, first.offset, "implicit-use", message)
    yield from by_protocol(moves, rule, rule.old[-1], renamed)
    if rule.new[-1] == "swap" and not first.of_class:  # it would take the place of the standard one
        yield from by_protocol(moves, rule, "swap", renamed)
    if first.of_class:
        from kpsmigrate.kinds.name.typed.hierarchy import hierarchy_obstacles

        yield from hierarchy_obstacles(moves, rule)


def is_protocol_word(word: str) -> bool:
    return word in _TRIGGERS


def _can_take_part(word: str, declaration: Declaration) -> bool:
    variant, position = declaration.variant, declaration.position
    if declaration.of_class:
        function = declaration.declarator and declaration.declarator.function
        listed = function and function.field("parameters")
        needed = (
            each.text for each in (listed.children if listed else ()) if each.type == "parameter_declaration"
        )
        has_parameters = any(text != "void" and not text.startswith("this") for text in needed)
        return not (word in _WITHOUT_PARAMETERS and has_parameters)
    if declaration.kind is not Kind.FUNCTION or word not in FOUND_BY_ARGUMENTS:
        return False
    is_template = "template" in variant.code[variant.statement_start(position) : position]
    return is_template or takes_own_type(variant, position, declaration.scope or ())


def by_protocol(
    moves: Moves, rule: NameRule, word: str, declared: Sequence[Declaration]
) -> Iterator[Diagnostic]:
    code = moves.context.code
    declaration = next((each for each in declared if word in _TRIGGERS and _can_take_part(word, each)), None)
    if declaration is None:
        return
    trigger = re.compile(spaced(_TRIGGERS[word]))
    message = f"That code may use `{word}` without spelling it. Add a skip comment there if it does not."
    for path in sorted(code.visibility.paths(code.visibility.compiled_with(declaration.variant.source.path))):
        if path in code.tree and trigger.search(code.tree.read(path).decode("latin-1")):
            source = code.source_file(path)
            for variant in (*source.variants[:1], *(macro.body for macro in source.macros)):
                for match in trigger.finditer(variant.code):
                    if match[0] != "for" or _may_range_over(variant, match.start(), rule, declaration):
                        yield blocker(rule, source, variant.base + match.start(), "implicit-use", message)


def _may_range_over(variant: Variant, position: int, rule: NameRule, callee: Declaration) -> bool:
    from kpsmigrate.kinds.name.typed.uses import may_be_object

    keyword = node_at(variant, position)
    loop = keyword.parent if keyword and keyword.run.is_readable else None
    if loop is None:
        return True
    sequence = loop.field("right") if loop.type == "for_range_loop" else None
    return sequence is not None and (not callee.of_class or may_be_object(sequence, rule, callee.name))
