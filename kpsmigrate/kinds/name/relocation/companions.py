"""The functions and operators that a class's users find through it, in the namespace that it leaves."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property, reduce
from operator import or_

from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import is_identifier, words_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import is_generic, own_types, parameter_bindings, signature_at
from kpsmigrate.cpp.semantics.declarations import REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declaration_at, declarations_of
from kpsmigrate.cpp.semantics.operators import first_use, operators_of
from kpsmigrate.cpp.semantics.rosters import roster_of, roster_of_headers
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_at, namespace_block
from kpsmigrate.cpp.syntax.names import FullName, starts_with, written
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.kinds.base import outside_paths
from kpsmigrate.kinds.name.members import may_reach
from kpsmigrate.kinds.name.moves import Definition, Moves, blocker
from kpsmigrate.kinds.name.protocols import is_protocol_word
from kpsmigrate.kinds.name.relocation.conversions import Conversions
from kpsmigrate.kinds.name.relocation.definitions import declared_after
from kpsmigrate.kinds.name.relocation.friends import friend_at
from kpsmigrate.kinds.name.relocation.imports import using_declaration
from kpsmigrate.kinds.name.relocation.operators import hidden_by
from kpsmigrate.kinds.name.relocation.selection import moving_at
from kpsmigrate.kinds.name.relocation.statements import enumerators_of, is_in_defined_name, statement_around
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.unresolved import is_open_call
from kpsmigrate.workspace.words import WordFinder


class Companions:
    """A function that stays is declared in the new namespace too, if a call may need the class to find it."""

    def __init__(self, moves: Moves, rule: NameRule, moved: list[Declaration], namespace: FullName) -> None:
        self._moves, self._rule = moves, rule
        self._code, self._namespace = moves.context.code, namespace
        paths = {each.variant.source.path for each in moved}
        self._files = reduce(or_, map(self._code.visibility.compiled_with, paths))  # those that may use it
        self._functions: dict[str, dict[Declaration, None]] = defaultdict(dict)
        self._names = {rule.old: None}  # with its aliases
        self._users: dict[Variant, None] = {}
        self._values = {word for each in moved for word in enumerators_of(each)}  # words that may give one
        self._moved = moved
        self._takers = cache(self._find_takers)

    def outcomes(self) -> Iterator[Outcome]:
        read: list[FullName] = []
        while unread := [name for name in self._names if name not in read]:
            read += unread
            for site in self._sites({name[-1] for name in unread}):
                yield from self._read(site)
        variants = (site.variant for site in self._sites(self._values))
        self._users |= dict.fromkeys(variant for variant in variants if not variant.macro)
        for variant in self._users:
            yield from self._read_calls(variant)
        for word in self._found_through_class():
            for each in self._functions[word]:
                yield from self._declared_again(each.variant, each.position, word)
        yield from self._operators()

    def _sites(self, words: Collection[str]) -> Iterator[Site]:
        code, paths = self._code, list(self._code.visibility.paths(self._files)) if words else []
        for path, found in code.tree.gather(WordFinder(words).naming, paths).items():
            for word in sorted(found):
                for place in code.source_file(path).code_places(word):
                    yield Site(self._moves, *place, word)

    def _read(self, site: Site) -> Iterator[Diagnostic]:
        """Notes the aliases of the class, and the functions that take it."""
        variant, position = site.variant, site.name.parts[-1].start
        if variant.macro:
            return
        self._users[variant] = None
        block = variant.block_at(position)
        if head_of(variant, block).kind is BlockKind.CLASS:
            self._values.update(each.text for each in head_of(variant, block).names[-1:])
        bindings = site.resolve(site.name.spelling) if namespace_block(variant, block) is block else []
        if not any(name in self._names for each in bindings for name in each.alias_chain):
            return
        statement = statement_around(variant, position)
        for own in statement.names if statement else ():
            declared = declaration_at(variant, own.start, own.text) if is_identifier(own.text) else None
            if declared is None or declared.scope is None:
                continue
            name = (*declared.scope, own.text)
            if declared.kind in REDIRECTIONS:
                self._names[name] = None
            elif position < own.start or declared.kind is Kind.CLASS:
                self._values.add(own.text)
            elif (
                declared.kind is Kind.FUNCTION
                and variant.enclosing(position) > own.start
                and self._stays(name)
            ):
                self._functions[own.text].setdefault(
                    declarations_of(variant, own.text).by_position[own.start]
                )
        old = self._rule.old
        is_alias = site.is_scope and any(
            m.alias_chain[-1:] == (old,) and old not in m.names for m in bindings
        )
        word = node_at(variant, position) if is_alias else None
        if (
            word
            and is_in_defined_name(word)
            and not starts_with(self._rule.new[:-1], namespace_at(variant, position))
        ):
            message = "That defines a part of {old} under another name. Spell the class's own name there."
            yield blocker(self._rule, variant.source, position, "definition", message)

    def _stays(self, name: FullName) -> bool:
        return name[:-1] == self._namespace == self._moves.renamed(name)[:-1]

    def _read_calls(self, variant: Variant) -> Iterator[Diagnostic]:
        """A template takes the class without naming it, as `template <class T> void Print(T)` does."""
        old, new = self._namespace, self._rule.new[:-1]
        for position, word in words_in(variant.code, 0, len(variant.code)):
            if variant.next_token(position + len(word))[0] != "(":
                continue
            if variant.previous_token(position)[0] in ("::", ".", "->"):
                continue
            if namespace_at(variant, position) != old and self._is_listed(variant, (*old, word)):
                self._functions[word] |= dict.fromkeys(self._takers((*old, word)))
            rivals = self._takers((*new, word)) if self._is_listed(variant, (*new, word)) else []
            if rivals and self._needs_class(Site(self._moves, variant, position, word), rivals):
                rival = written((*new, word))
                message = f"An argument of type {{new}} would lead that call to {rival} too. Qualify it."
                yield blocker(self._rule, variant.source, position, "name-clash", message)

    def _is_listed(self, variant: Variant, name: FullName) -> bool:
        rosters = roster_of_headers(self._code, name[:-1]), roster_of(variant, name[:-1])
        return any(roster.members(name[-1]) for roster in rosters)

    def _find_takers(self, name: FullName) -> list[Declaration]:
        stays = self._moves.renamed(name)[:-1] == name[:-1]
        return [
            each
            for each in (self._code.index(name[-1]).members(name[:-1], self._files) if stays else ())
            if self._may_take_class(each)
        ]

    def _may_take_class(self, declared: Declaration) -> bool:
        variant, position = declared.variant, declared.position
        if declared.kind is Kind.USING:
            targets = (each.declaration for each in self._code.lookup.targets(declared))
            return any(
                each and each.kind is Kind.FUNCTION and self._may_take(each.variant, each.position)
                for each in targets
            )
        return (
            declared.kind is Kind.FUNCTION
            and self._takes_unnamed(variant, position)
            and not self._has_other_way(own_types(variant, position, declared.scope or ()))
            and not friend_at(variant, position)
        )

    def _may_take(self, variant: Variant, position: int) -> bool:
        names = (name for each in parameter_bindings(variant, position) for name in each.alias_chain)
        return any(name in self._names for name in names) or self._takes_unnamed(variant, position)

    def _takes_unnamed(self, variant: Variant, position: int) -> bool:
        """Whether a function may take the class as a template's argument, or converted to another type."""
        return is_generic(variant, position) or self._conversions.are_taken_by(variant, position)

    @cached_property
    def _conversions(self) -> Conversions:
        return Conversions(self._moved, self._names, self._files)

    def _has_other_way(self, types: list[FullName]) -> bool:
        """Whether calls find a function through a class that stays."""
        staying = (name for name in types if self._moves.renamed(name)[:-1] == name[:-1])
        return any(name not in self._names and not self._conversions.lead_to(name) for name in staying)

    def _found_through_class(self) -> list[str]:
        """A function that nothing in the root names may be there for a library to find."""
        functions = {word: list(declared) for word, declared in self._functions.items() if declared}
        named, found = set(), set(filter(is_protocol_word, functions))
        for site in self._sites(functions):
            position, word = site.name.parts[-1]
            if word not in found and not declaration_at(site.variant, position, word):
                named.add(word)
                if self._needs_class(site, functions[word]):
                    found.add(word)
        return [word for word in functions if word in found or word not in named]

    def _needs_class(self, site: Site, declared: list[Declaration]) -> bool:
        """Whether a call may find some functions through its arguments, and in no other way."""
        if not is_open_call(site) or not may_reach(site, declared):
            return False
        name = (*(declared[0].scope or ()), declared[0].name)
        if not all(name in each.alias_chain for each in site.resolve(site.name.spelling)):
            return True
        if site.variant.macro:
            return False
        members = site.place.members(name[:-1], name[-1])
        in_sight = [each for each in members if not friend_at(each.variant, each.position)]
        statement = statement_around(site.variant, site.name.start)
        if statement and statement.is_template:  # it may be instantiated after later overloads
            signatures = {signature_at(each.variant, each.position) for each in in_sight}
            return any(signature_at(each.variant, each.position) not in signatures for each in declared)
        return not in_sight

    def _operators(self) -> Iterator[Outcome]:
        arriving = set()
        for operator in operators_of(self._code, self._namespace, self._files):
            variant, position = operator.variant, operator.position
            if moving := moving_at(self._moves, variant, position):
                arriving |= {operator.symbol} if moving.rule is self._rule else set()
                continue
            if self._may_take(variant, position) and not self._has_other_way(operator.operand_types):
                arriving.add(operator.symbol)
                yield from self._declared_again(variant, position, operator.name)
        for symbol in sorted(arriving):
            yield from hidden_by(self._moves, self._rule, symbol)
        yield from self._gained_operators()

    def _gained_operators(self) -> Iterator[Diagnostic]:
        """One of the new namespace that takes any type would compete wherever the class is an operand."""
        namespace = self._rule.new[:-1]
        for operator in operators_of(self._code, namespace, self._files) if namespace else ():
            if operator.operand_types or not is_generic(operator.variant, operator.position):
                continue
            for variant in self._users:
                use = first_use(variant, operator.symbol, 0, len(variant.code))
                if use is not None and not starts_with(namespace_at(variant, use), namespace):
                    rival = written((*namespace, operator.name))
                    message = f"An operand of type {{new}} would lead to {rival} too. Settle that by hand."
                    yield blocker(self._rule, variant.source, use, "name-clash", message)

    def _declared_again(self, variant: Variant, position: int, word: str) -> Iterator[Outcome]:
        rule, source = self._rule, variant.source
        using = using_declaration(self._moves, rule, variant, (*self._namespace, word))
        edit = using and declared_after(rule.new[:-1], variant, position, using)
        if not edit:
            message = f"Calls may find that `{word}` through {{old}}. Give it a rule too, or move it by hand."
            yield blocker(rule, source, position, "implicit-use", message)
        elif not self._moves.context.may_change(source.path, rule):
            yield outside_paths(rule.id, source.path, position)
        else:
            yield Definition(rule.id, source.path, position, (edit,))
