"""Which statements of a file go to another namespace."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import whole_word, word_set, words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import call_around
from kpsmigrate.cpp.semantics.macro_output import output_of
from kpsmigrate.cpp.semantics.macro_reach import reach_of
from kpsmigrate.cpp.semantics.operators import Operator, is_free, operators_in
from kpsmigrate.cpp.syntax.heads import namespace_at, namespace_block
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at, starts_with, token_after_name
from kpsmigrate.cpp.syntax.out_of_line import may_be_defined_name, outermost_position
from kpsmigrate.cpp.syntax.skeleton import inner_blocks, run_at, statement_block
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.kinds.name.moves import Moves, is_shim
from kpsmigrate.kinds.name.relocation.statements import (
    Statement,
    is_in_defined_name,
    is_plain_guide,
    statement_around,
)
from kpsmigrate.kinds.name.rule import NameRule


class Moving(NamedTuple):
    """A statement that declares or defines a rule's `from`, a part of it, or one of its operators."""

    rule: NameRule
    statement: Statement
    anchor: int  # the word of `from` that shows it
    is_enclosed: bool  # false for `int a::T::f() {`, which can stay in a namespace around the new one

    @property
    def namespace(self) -> FullName:
        """The one in which it will stand."""
        if self.is_enclosed:
            return self.rule.new[:-1]
        return namespace_at(self.statement.variant, self.statement.start)


_COMPOUND_NAMES = ("qualified_identifier", "template_type", "template_function")
_DEFINES_PARTS: Memo[Macro, bool] = Memo()
_MAY_HAVE_ANY: Memo[Moves, bool] = Memo()
_IN_RUN: Memo[tuple[Moves, Span], list[Moving]] = Memo()


def moving_at(moves: Moves, variant: Variant, position: int) -> Moving | None:
    if variant.macro or not _may_have_any(moves, variant):
        return None
    outermost = outermost_position(variant, position)
    span = run_at(variant, statement_block(variant, outermost), outermost)
    known = variant.memos[_IN_RUN]
    if (moves, span) not in known:
        known[moves, span] = list(_in_run(moves, variant, span))
    around = (each for each in known[moves, span] if each.statement.start <= position < each.statement.end)
    return next(around, None)


def destination(moves: Moves, binding: Binding) -> FullName | None:
    """The new name of something that a rule takes to another namespace. An enumerator goes with its enum."""
    for name in binding.names:
        if (rule := moves.by_old.get(name)) and not rule.keeps_scope:
            return moves.renamed(name)
    declared = binding.declaration
    if declared is None or declared.kind is not Kind.CONSTANT or declared.is_local:
        return None
    if declared.other_scope and declared.other_scope != declared.scope:
        rule = moves.by_old.get(declared.other_scope)
    else:  # as in `typedef enum { kRed } Colour;`
        moving = moving_at(moves, declared.variant, declared.position)
        rule = moving.rule if moving else None
    return (*rule.new[:-1], declared.name) if rule and not rule.keeps_scope else None


def _may_have_any(moves: Moves, variant: Variant) -> bool:
    """Most files have the words only inside functions, and need not be cut into statements."""
    known = variant.memos[_MAY_HAVE_ANY]
    if moves not in known:
        words = moves.find_leaving(variant.code.encode("latin-1"))
        blocks = (variant.block_at(position) for position, _ in words)
        known[moves] = any(namespace_block(variant, block) is block for block in blocks)
    return known[moves]


def _in_run(moves: Moves, variant: Variant, span: Span) -> Iterator[Moving]:
    edges = [span[0], *(edge for b in inner_blocks(variant, *span) for edge in (b.open, b.close)), span[1]]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for word in sorted(word_set(variant.code[start:end]) & moves.leaving_words):
            for match in whole_word(word).finditer(variant.code, start, end):
                block = variant.block_at(match.start())
                for rule in moves.by_word[word] if namespace_block(variant, block) is block else ():
                    if not (rule.keeps_scope or rule.enum) and (
                        moving := _shown_by(moves, rule, variant, match.start())
                    ):
                        yield moving


def _shown_by(moves: Moves, rule: NameRule, variant: Variant, position: int) -> Moving | None:
    is_enclosed = True
    if declared := declarations_of(variant, rule.old[-1]).by_position.get(position):
        is_moving = declared.scope == rule.old[:-1] and can_go(moves, rule, declared)
    elif may_be_defined_name(variant, position) and _defines_part(moves, rule, variant, position):
        is_moving, is_enclosed = True, not starts_with(rule.new[:-1], namespace_at(variant, position))
    else:
        operator = operator_taking(variant, position)
        is_moving = (
            is_free(operator) and leader_of(moves, operator) is rule
            if operator
            else _macro_defines_part(moves, rule, variant, position)
        )
    statement = statement_around(variant, position) if is_moving else None
    return Moving(rule, statement, position, is_enclosed) if statement else None


def can_go(moves: Moves, rule: NameRule, declared: Declaration) -> bool:
    """Whether a declaration of `from` follows its rule to the new namespace."""
    if declared.kind in (Kind.NAMESPACE, Kind.USING) or declared.is_local or is_shim(moves, rule, declared):
        return False
    if declared.kind is Kind.SPECIALISATION:
        templates = moves.beside(rule.old, declared.variant.source)
        return moves.can_leave(rule, declared) and not any(moves.stays(rule, each) for each in templates)
    return moves.can_leave(rule, declared) and not moves.is_taken(rule, declared)


def leaving_definition(moves: Moves, rule: NameRule, variant: Variant, position: int) -> Declaration | None:
    """The class, function or variable that a word means, if that is `from` and goes."""
    name = name_ending_at(variant, position, rule.old[-1])
    bindings = variant.source.codebase.lookup.resolve(variant, name.start, name.spelling)
    declared = next((each.declaration for each in bindings if rule.old in each.names), None)
    is_own = declared is not None and (declared.target is None or declared.target.words == rule.old[-1:])
    return declared if declared and is_own and can_go(moves, rule, declared) else None


def _defines_part(moves: Moves, rule: NameRule, variant: Variant, position: int) -> bool:
    before, after = variant.previous_token(position)[0], variant.next_token(position + len(rule.old[-1]))[0]
    if "::" not in (before, after) and after not in ("<", "("):
        return False
    if not leaving_definition(moves, rule, variant, position):
        return False
    word = node_at(variant, position)
    return is_plain_guide(variant, position) or bool(word and is_in_defined_name(word))


def _macro_defines_part(moves: Moves, rule: NameRule, variant: Variant, position: int) -> bool:
    """As `FLAG_OPERATORS(T)` may. Anything else that such a macro declares would move too."""
    if starts_with(rule.new[:-1], namespace_at(variant, position)) or not _may_make_parts(variant, position):
        return False
    parts = leaving_definition(moves, rule, variant, position) and macro_parts(
        variant, position, rule.old[-1]
    )
    return bool(parts and all(parts))


def macro_parts(variant: Variant, position: int, word: str) -> list[bool]:
    """For each statement of the macro around a word: whether it defines an operator or a part of that."""
    call = call_around(variant, position)
    outputs = (
        output_of(variant, call.position, call.name) if call and _may_make_parts(variant, position) else ()
    )
    return [is_part for output in outputs for is_part in _parts_of_output(output, word)]


def _may_make_parts(variant: Variant, position: int) -> bool:
    """Most macros define no operator, member or instance, and some are very slow to expand."""
    call = call_around(variant, position)
    macros = variant.source.codebase.macros.definitions(call.name) if call else []
    return any(_defines_parts(inner) for macro in macros for inner in reach_of(macro).macros)


def _defines_parts(macro: Macro) -> bool:
    known, body = macro.source.memos[_DEFINES_PARTS], macro.body
    if macro not in known:
        parameters = (
            each for each in words_in(body.code, 0, len(body.code)) if macro.has_parameter(each.text)
        )
        owners = (each.start for each in parameters if token_after_name(body, each.end)[0] == "::")
        operators = (each.position for each in operators_in(body, 0, len(body.code)))
        keywords = whole_word("template").finditer(body.code)
        instances = (each.start() for each in keywords if body.next_token(each.end())[0] != "<")
        known[macro] = any(body.enclosing(position) < 0 for position in (*owners, *operators, *instances))
    return known[macro]


def _parts_of_output(output: Variant, word: str) -> Iterator[bool]:
    position, macros = 0, output.source.codebase.macros
    while (first := output.next_token(position))[0]:
        statement = statement_around(output, first[1])
        if statement is None:
            position = first[1] + len(first[0])
            continue
        position = max(statement.end, first[1] + 1)
        names = [name for name in statement.names if name.text not in macros]
        yield from (
            name.type == "operator_name"
            or (name.type in _COMPOUND_NAMES and word in word_set(name.text.partition("<")[0]))
            for name in names
        )


def operator_taking(variant: Variant, position: int) -> Operator | None:
    """The operator function among whose parameters a position lies."""
    opening = variant.enclosing(position)
    if opening < 0 or variant.code[opening] != "(":
        return None
    operators = list(operators_in(variant, variant.statement_start(opening), opening))
    is_next = operators and variant.code.find("(", operators[-1].position) == opening
    return operators[-1] if is_next else None


def leader_of(moves: Moves, operator: Operator) -> NameRule | None:
    """The rule that takes an operator along. One that a class which stays leads to has no need to go."""
    variant = operator.variant
    rules = [moves.by_old.get(name) for name in operator.operand_types]
    leaving = [
        rule
        for rule in rules
        if rule
        and not rule.keeps_scope
        and whole_word(rule.old[-1]).search(variant.code, *operator.parameters)
        and any(is_class(d) and can_go(moves, rule, d) for d in moves.beside(rule.old, variant.source))
    ]
    return leaving[0] if leaving and len(leaving) == len(rules) else None


def is_class(declared: Declaration) -> bool:
    """Also an enum, and the `T` of `typedef struct { ... } T;`."""
    if declared.kind is not Kind.ALIAS:
        return declared.kind is Kind.CLASS
    statement = statement_around(declared.variant, declared.position)
    return statement is not None and statement.defined_class is not None
