"""Uses of a name that no token shows: by the language, by the standard library, or through a virtual call."""

import re
from collections.abc import Iterator, Sequence

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.semantics.associated import takes_own_type
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.statements import statement_at
from kpsmigrate.kinds.name.members import inherited_members
from kpsmigrate.kinds.name.moves import Moves, blocker
from kpsmigrate.kinds.name.rule import NameRule

_RANGE = r"\bfor\s*\([^;]*[^:;]:[^:]|\b(?:std|ranges)::c?r?(?:begin|end)\b|\b(?:ranges|views)::|\bspan\b"
_FROM_CONTAINER = r"\b(?:back_|front_)?insert(?:er|_iterator)\b|\b(?:stack|queue|priority_queue)\s*<"
_COROUTINE = r"\bco_(?:await|yield|return)\b"
# For the names that others look up, what shows that some code makes them do so.
_TRIGGERS = {
    name: trigger
    for names, trigger in (
        ("begin end rbegin rend", _RANGE),
        (
            "size data empty",
            rf"\bstd::(?:s?size|data|empty)\b|\b(?:ranges|views)::|\bspan\b|{_FROM_CONTAINER}",
        ),
        ("push_back push_front pop_back pop_front emplace_back insert front back", _FROM_CONTAINER),
        ("get", r"\btuple_size\b"),
        (
            "lock unlock try_lock lock_shared unlock_shared",
            r"\b(?:lock_guard|(?:unique|scoped|shared)_lock)\b",
        ),
        ("swap", r"\bstd::|\bnamespace\s+std\b"),
        ("value_type difference_type iterator_category pointer reference element_type", r"\bstd::"),
        ("iterator const_iterator size_type const_reference is_transparent", r"\bstd::"),
        ("allocate deallocate rebind construct destroy", r"\bvalue_type\b"),
        ("result_type min max", r"_distribution\b|\bshuffle\b"),
        ("make_error_code make_error_condition", r"\bis_error_co\w+_enum\b"),
        ("parse format", r"\bformatter\s*<"),
        ("promise_type get_return_object initial_suspend final_suspend unhandled_exception", _COROUTINE),
        ("return_void return_value yield_value await_transform", _COROUTINE),
        ("await_ready await_suspend await_resume", _COROUTINE),
    )
    for name in names.split()
}
_FOUND_BY_ARGUMENTS = ("begin", "end", "get", "swap", "make_error_code", "make_error_condition")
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
_NO_PARAMETERS = re.compile(r"\(\s*(?:(?:void\s*)?\)|this\b|[^,()]*=)")  # or none that a call must give
_OVERRIDES = re.compile(r"\b(?:override|final)\b")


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
    for member in (each for each in renamed if each.of_class):
        if problem := _problem_with_bases(moves, rule, member):
            yield blocker(rule, member.variant.source, member.offset, "definition", problem)
    if first.of_class:
        yield from _hidden_in_derived(moves, rule)


def is_protocol_word(word: str) -> bool:
    return word in _TRIGGERS


def _can_take_part(word: str, declaration: Declaration) -> bool:
    variant, position = declaration.variant, declaration.position
    if declaration.of_class:
        after, opening = variant.next_token(position + len(declaration.name))
        has_parameters = after == "(" and not _NO_PARAMETERS.match(variant.code, opening)
        return not (word in _WITHOUT_PARAMETERS and has_parameters)
    if declaration.kind is not Kind.FUNCTION or word not in _FOUND_BY_ARGUMENTS:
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
    trigger = re.compile(_TRIGGERS[word])
    message = f"That code may use `{word}` without spelling it. Add a skip comment there if it does not."
    for path in sorted(code.visibility.paths(code.visibility.compiled_with(declaration.variant.source.path))):
        if path in code.tree and trigger.search(code.tree.read(path).decode("latin-1")):
            source = code.source_file(path)
            for variant in (*source.variants[:1], *(macro.body for macro in source.macros)):
                for match in trigger.finditer(variant.code):
                    yield blocker(rule, source, variant.base + match.start(), "implicit-use", message)


def _problem_with_bases(moves: Moves, rule: NameRule, member: Declaration) -> str | None:
    """A member must not stop overriding or hiding something, nor start to."""
    variant = member.variant
    body = variant.block_at(member.position)
    if not head_of(variant, body).bases:
        return None
    if inherited_members(member, rule.new[-1]):
        return "A base has a member `" + rule.new[-1] + "`, which {new} would hide or override."
    hidden = inherited_members(member, member.name)
    if any(moves.renamed((*(each.scope or ()), each.name))[-1] != rule.new[-1] for each in hidden):
        return "{old} overrides or hides a member of a base. Give that a rule too."
    bases = variant.source.codebase.lookup.qualified.ancestors(variant, body)
    is_unknown = not bases or any(
        not base.declaration or base.declaration.kind is Kind.TYPE_PARAMETER for base in bases
    )
    if member.kind is Kind.FUNCTION and not hidden:
        statement = statement_at(variant, member.position)
        signature = variant.code[
            variant.statement_start(member.position) : statement.end if statement else None
        ]
        signature = signature.partition("{")[0]
        if _OVERRIDES.search(signature) or (is_unknown and "static" not in signature.split()):
            return "{old} may override a member of a base out of sight. Add its headers to `include-dirs`."
    return None


def _hidden_in_derived(moves: Moves, rule: NameRule) -> Iterator[Diagnostic]:
    code = moves.context.code
    for other in code.index(rule.new[-1]).everywhere(code.visibility.everything):
        if other.of_class and any(
            (*(m.scope or ()), m.name) == rule.old for m in inherited_members(other, rule.old[-1])
        ):
            message = "The member there would hide or override {new}. Rename one of the two."
            yield blocker(rule, other.variant.source, other.offset, "name-clash", message)
