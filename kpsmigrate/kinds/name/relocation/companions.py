"""The functions and operators that a class's users find through it, in the namespace that it leaves."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import or_

from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import is_identifier, whole_word, word_set, words_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import is_generic, own_types, parameter_bindings
from kpsmigrate.cpp.semantics.declarations import REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.operators import Operator, first_use, operators_in, operators_of
from kpsmigrate.cpp.syntax.heads import namespace_at, namespace_block, outermost_position
from kpsmigrate.cpp.syntax.names import FullName, starts_with, written
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.kinds.base import outside_paths
from kpsmigrate.kinds.name.members import may_reach
from kpsmigrate.kinds.name.moves import Definition, Moves, blocker
from kpsmigrate.kinds.name.protocols import is_protocol_word
from kpsmigrate.kinds.name.relocation.crossings import Crossing
from kpsmigrate.kinds.name.relocation.friends import friend_at
from kpsmigrate.kinds.name.relocation.imports import using_declaration
from kpsmigrate.kinds.name.relocation.selection import moving_at
from kpsmigrate.kinds.name.relocation.statements import (
    is_in_defined_name,
    statement_around,
)
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site, sites_of
from kpsmigrate.kinds.name.unresolved import is_open_call

_NAMED_SYMBOLS: Memo[None, set[str]] = Memo()


def is_needed_behind(moves: Moves, rule: NameRule, operator: Operator) -> bool:
    """Whether code may reach an operator that moves without an operand of the class."""
    variant, code = operator.variant, moves.context.code
    files = code.visibility.closure(variant.source.path) & ~code.visibility.bit(variant.source.path)
    if any(
        each.symbol == operator.symbol and each.variant.code[each.position :].startswith(_head(operator))
        for each in operators_of(code, rule.old[:-1], files)
    ):
        return False  # a header has declared it
    if operator.symbol in _named_symbols(moves):
        return True
    return not is_generic(variant, operator.position) and _is_made_from_others(moves, rule, variant)


def _head(operator: Operator) -> str:
    code = operator.variant.code
    return code[operator.position : operator.variant.closing(code.index("(", operator.end))]


def _named_symbols(moves: Moves) -> set[str]:
    code = moves.context.code
    known = code.memos[_NAMED_SYMBOLS]
    if None not in known:
        known[None] = {
            each.symbol
            for source in map(code.source_file, code.files_holding("operator"))
            for variant in (
                *source.variants[:1],
                *(macro.body for macro in source.macros_holding("operator")),
            )
            for each in operators_in(variant, 0, len(variant.code))
            if (each.is_operand or variant.previous_token(each.position)[0] == "::") and not each.is_declared
        }
    return known[None]


def _is_made_from_others(moves: Moves, rule: NameRule, variant: Variant) -> bool:
    """Whether a value of another class converts to it, by a constructor or a conversion function."""
    word = rule.old[-1]
    if moves.context.code.files_holding(f"operator {word}"):
        return True
    return any(
        rule.old not in each.alias_chain
        for declared in moves.beside(rule.old, variant.source)
        for position in _converting_constructors(declared)
        for each in parameter_bindings(declared.variant, position)
        if not each.names or each.names[-1][-1] not in standard_library().global_names
    )


def _converting_constructors(declared: Declaration) -> Iterator[int]:
    variant, body = declared.variant, declared.body
    for match in whole_word(declared.name).finditer(variant.code, body.open, body.close) if body else ():
        position = match.start()
        is_constructor = variant.next_token(match.end())[0] == "(" and variant.block_at(position) is body
        if is_constructor and "explicit" not in word_set(
            variant.code[variant.statement_start(position) : position]
        ):
            yield position


class Companions:
    """A function that stays is declared in the new namespace too, if a call may need the class to find it."""

    def __init__(self, moves: Moves, rule: NameRule, moved: list[Declaration]) -> None:
        self._moves, self._rule = moves, rule
        self._code, self._namespace = moves.context.code, rule.old[:-1]
        paths = {each.variant.source.path for each in moved}
        self._files = reduce(or_, map(self._code.visibility.compiled_with, paths))  # those that may use it
        self._functions: dict[str, dict[Declaration, None]] = defaultdict(dict)
        self._names = [rule.old]  # with its aliases
        self._users: dict[Variant, None] = {}

    def outcomes(self) -> Iterator[Outcome]:
        for name in self._names:
            for site in sites_of(self._moves, name[-1]):
                yield from self._read(site, name)
        for word, calls in self._calls().items():
            if any(namespace_at(*call) != self._namespace for call in calls):
                self._functions[word] |= dict.fromkeys(self._generic_functions((*self._namespace, word)))
            yield from self._new_rivals(word, calls)
        for word, declared in self._functions.items():
            if declared and self._is_found_through_class(word, list(declared)):
                for each in declared:
                    yield from self._declared_again(each.variant, each.position, word)
        yield from self._operators()

    def _read(self, site: Site, name: FullName) -> Iterator[Diagnostic]:
        variant, position = site.variant, site.name.parts[-1].start
        if variant.macro:
            return
        self._users[variant] = None
        block = variant.block_at(position)
        if namespace_block(variant, block) is not block or not self._means_class(site):
            return
        statement = statement_around(variant, position)
        for own in statement.names if statement else ():
            declared = (
                declarations_of(variant, own.text).by_position.get(own.start)
                if is_identifier(own.text)
                else None
            )
            if declared is None or declared.scope is None:
                continue
            full_name = (*declared.scope, own.text)
            if declared.kind in REDIRECTIONS and full_name not in self._names:
                self._names.append(full_name)
            is_parameter = variant.enclosing(position) > own.start
            stays = self._moves.renamed(full_name)[:-1] == self._namespace == declared.scope
            if declared.kind is Kind.FUNCTION and is_parameter and stays:
                self._functions[own.text][declared] = None
        word = node_at(variant, position) if name != self._rule.old and site.is_scope else None
        is_inside = not starts_with(self._rule.new[:-1], namespace_at(variant, position))
        if word and is_inside and is_in_defined_name(word) and self._is_class_itself(site):
            message = "That defines a part of {old} under another name. Spell the class's own name there."
            yield blocker(self._rule, variant.source, position, "definition", message)

    def _means_class(self, site: Site) -> bool:
        return any(
            name in each.alias_chain for each in site.resolve(site.name.spelling) for name in self._names
        )

    def _is_class_itself(self, site: Site) -> bool:
        return any(each.alias_chain[-1:] == (self._rule.old,) for each in site.resolve(site.name.spelling))

    def _calls(self) -> dict[str, list[tuple[Variant, int]]]:
        """The bare ones in the files that name the class."""
        calls = defaultdict(list)
        for variant in self._users:
            for position, word in words_in(variant.code, 0, len(variant.code)):
                is_called = variant.next_token(position + len(word))[0] == "("
                if is_called and variant.previous_token(position)[0] not in ("::", ".", "->"):
                    calls[word].append((variant, position))
        return calls

    def _generic_functions(self, name: FullName) -> list[Declaration]:
        """A template takes the class without naming it, as `template <class T> void Print(T)` does."""
        if self._moves.renamed(name)[:-1] != name[:-1]:
            return []
        return [
            each
            for each in self._code.index(name[-1]).members(name[:-1], self._files)
            if each.kind is Kind.FUNCTION
            and self._takes_any_class(each.variant, each.position, name[:-1])
            and not friend_at(each.variant, each.position)
        ]

    def _new_rivals(self, word: str, calls: list[tuple[Variant, int]]) -> Iterator[Diagnostic]:
        name = (*self._rule.new[:-1], word)
        rivals = self._generic_functions(name) if not name[:-1] or self._code.declares(name[:-1]) else []
        for site in (Site(self._moves, *call, word) for call in calls) if rivals else ():
            if is_open_call(site) and may_reach(site, rivals) and not self._sees_all(site, rivals):
                message = (
                    f"An argument of type {{new}} would lead that call to {written(name)} too. Qualify it."
                )
                yield blocker(self._rule, site.variant.source, site.name.start, "name-clash", message)

    def _takes_any_class(self, variant: Variant, position: int, namespace: FullName) -> bool:
        return is_generic(variant, position) and not self._has_other_way(variant, position, namespace)

    def _has_other_way(self, variant: Variant, position: int, namespace: FullName) -> bool:
        """Whether calls find a function through a class that stays."""
        types = own_types(variant, position, namespace)
        return any(name not in self._names and self._moves.renamed(name)[:-1] == name[:-1] for name in types)

    def _is_found_through_class(self, word: str, declared: list[Declaration]) -> bool:
        """One that nothing in the root names may be there for a library to find."""
        is_named = False
        for site in sites_of(self._moves, word):
            if site.name.parts[-1].start in declarations_of(site.variant, word).by_position:
                continue
            is_named = True
            if is_open_call(site) and may_reach(site, declared) and not self._sees_all(site, declared):
                return True
        return not is_named or is_protocol_word(word)

    def _sees_all(self, site: Site, declared: list[Declaration]) -> bool:
        """Whether a call finds the functions without its arguments."""
        name = (*(declared[0].scope or ()), declared[0].name)
        bindings = site.resolve(site.name.spelling)
        if not bindings or not all(name in each.alias_chain for each in bindings):
            return False
        statement = None if site.variant.macro else statement_around(site.variant, site.name.start)
        is_template = statement is not None and statement.is_template
        in_sight = [
            each
            for each in site.place.members(name[:-1], name[-1])
            if not friend_at(each.variant, each.position)
        ]
        return (
            all(each in in_sight for each in declared)
            if is_template
            else bool(in_sight or site.variant.macro)
        )

    def _operators(self) -> Iterator[Outcome]:
        code, namespace = self._code, self._namespace
        arriving: dict[str, None] = {}
        for operator in operators_of(code, namespace, self._files):
            variant, position = operator.variant, operator.position
            if moving := moving_at(self._moves, variant, position):
                arriving |= {operator.symbol: None} if moving.rule is self._rule else {}
                continue
            chains = (each.alias_chain for each in parameter_bindings(variant, position))
            takes_class = any(name in chain for chain in chains for name in self._names)
            if (takes_class or is_generic(variant, position)) and not self._has_other_way(
                variant, position, namespace
            ):
                arriving[operator.symbol] = None
                yield from self._declared_again(variant, position, operator.name)
        yield from (each for symbol in arriving for each in self._hidden_by(symbol))

    def _hidden_by(self, symbol: str) -> Iterator[Diagnostic]:
        """An operator hides those of the namespaces around it from the code that is there already."""
        code, namespace = self._code, self._rule.new[:-1]
        everything = code.visibility.everything
        hidden = [
            (*scope, each.name)
            for scope in (namespace[:depth] for depth in range(len(namespace)))
            if code.declares(namespace)
            for each in operators_of(code, scope, everything)
            if each.symbol == symbol and not each.operand_types and not moving_at(self._moves, *each[:2])
        ]
        openers = code.index(namespace[-1]).openers(namespace[:-1], everything) if hidden else 0
        for source in map(code.source_file, code.visibility.paths(openers)):
            for block in (d for v in source.variants[:1] for d in declarations_of(v, namespace[-1]).all):
                if block.body and (
                    use := first_use(block.variant, symbol, block.body.open, block.body.close)
                ):
                    message = (
                        f"An operator of {{old}} would hide {written(hidden[0])} there. Settle that by hand."
                    )
                    yield blocker(self._rule, source, use, "lost-scope", message)

    def _declared_again(self, variant: Variant, position: int, word: str) -> Iterator[Outcome]:
        rule, source = self._rule, variant.source
        statement = statement_around(variant, position)
        crossing = Crossing.to(rule.new[:-1], variant, outermost_position(variant, position))
        using = using_declaration(self._moves, rule, variant, (*self._namespace, word))
        if not (statement and crossing and using):
            message = f"Calls may find that `{word}` through {{old}}. Give it a rule too, or move it by hand."
            yield blocker(rule, source, position, "implicit-use", message)
        elif not self._moves.context.may_change(source.path, rule):
            yield outside_paths(rule.id, source.path, position)
        else:
            edit = crossing.declaring_after(statement.with_comments[1], using)
            yield Definition(rule.id, source.path, position, (edit,))
