"""Keeping the meaning of the names in code whose enclosing namespaces change."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kpsmigrate.core.edits import Edit, Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.semantics.macro_output import output_of
from kpsmigrate.cpp.semantics.operators import Operator, first_use, operators_in, operators_of
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import (
    FullName,
    Spelling,
    starts_with,
    token_after_name,
    words_after,
    written,
)
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.kinds.name.moves import Moves, diagnostic, scopes_only_around
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.spelling import qualifier_edit
from kpsmigrate.workspace.tree import is_header


class Lost(NamedTuple):
    """A name that cannot be qualified where it stands. A using-declaration could keep it in sight."""

    name: FullName
    diagnostic: Diagnostic


class _Reach(NamedTuple):
    """What a macro and those that it expands hold."""

    macros: list[Macro]
    free_names: dict[FullName, Macro]  # each is a word that lookup resolves, and the words that continue it
    pastes: bool


_REACH: Memo[Macro, _Reach] = Memo()


def qualify_inside(
    moves: Moves, rule: NameRule, variant: Variant, start: int, end: int
) -> tuple[list[Edit], list[Diagnostic]]:
    """For code of a namespace that moves."""
    gained = [
        scope
        for scope in moves.gained_scopes(rule.old)
        if scope != rule.new or variant.source.codebase.declarations_in_root(scope, variant.source)
    ]
    lost = scopes_only_around(rule.old[:-1], rule.new)
    found = Qualifier(moves, rule, variant, (start, end), lost, gained).results()
    results = [each.diagnostic if isinstance(each, Lost) else each for each in found]
    return [r for r in results if isinstance(r, Edit)], [r for r in results if isinstance(r, Diagnostic)]


class Qualifier:
    """For a span of code that leaves the `lost` namespaces and enters the `gained` ones."""

    def __init__(
        self,
        moves: Moves,
        rule: NameRule,
        variant: Variant,
        span: Span,
        lost: list[FullName],
        gained: list[FullName],
    ) -> None:
        self._moves, self._rule, self._variant, self._span = moves, rule, variant, span
        self._code = variant.source.codebase
        self._end = LookupContext(variant, span[1])
        self._directives: list[Declaration] = []
        self._lost = self._with_nominated(lost, self._directives)
        self._gained = [scope for scope in self._with_nominated(gained, []) if scope not in self._lost]
        self._affected: dict[str, bool] = {}
        self._imported_until: dict[str, int] = {}  # by a macro such as `#define USE(f) using std::f`
        self._used_macros: dict[Macro, int] = {}

    def _with_nominated(self, namespaces: list[FullName], directives: list[Declaration]) -> list[FullName]:
        scopes = list(namespaces)
        for scope in scopes:
            for directive in self._end.members(scope, DIRECTIVES):
                directives.append(directive)
                nominated = {m.alias_chain[-1] for m in self._code.lookup.targets(directive) if m.alias_chain}
                scopes += sorted(nominated.difference(scopes, [self._rule.old]))
        return scopes

    def results(self) -> Iterator[Edit | Lost | Diagnostic]:
        variant = self._variant
        if not (self._lost or self._gained) or variant.macro:
            return
        yield from self._lost_directives()
        for position, word in words_in(variant.code, *self._span):
            if word in self._code.macros:
                if is_reference(variant, position, word):
                    yield from self._in_macro(word, position)
            elif self._may_change(word, position) and position > self._imported_until.get(word, -1):
                yield from filter(None, [self._qualified(word, position)])
        yield from self._named_operators()
        yield from self._used_operators()

    def _lost_directives(self) -> Iterator[Lost | Diagnostic]:
        """Nobody knows what a namespace from outside the root holds."""
        for directive in self._directives:
            for target in self._code.lookup.targets(directive):
                if not target.declaration:
                    message = (
                        "This leaves the reach of a using-directive around {old}. Repeat that here if needed."
                    )
                    found = diagnostic(self._rule, self._variant.source, self._span[0], "lost-scope", message)
                    yield Lost((*target.alias_chain[-1], DIRECTIVES), found) if target.alias_chain else found

    @cached_property
    def _operators(self) -> list[tuple[FullName, Operator]]:
        """Those in sight that only one of the two places finds."""
        variant = self._variant
        files = self._end.files | self._code.visibility.bit(variant.source.path)
        return [
            (scope, operator)
            for scope in self._scopes_of_operators()
            for operator in operators_of(self._code, scope, files)
            if operator.variant.source is not variant.source or operator.position < self._span[0]
            if self._may_lose(scope, operator)
        ]

    def _scopes_of_operators(self) -> list[FullName]:
        return [*self._lost, *self._gained]

    def _may_lose(self, scope: FullName, operator: Operator) -> bool:
        return True

    def _named_operators(self) -> Iterator[Edit | Lost | Diagnostic]:
        variant = self._variant
        for named in operators_in(variant, *self._span):
            if not named.is_operand or named.is_declared:
                continue
            alike = [(scope, each) for scope, each in self._operators if each.symbol == named.symbol]
            is_called = variant.next_token(named.end)[0] == "("
            if not alike or (is_called and all(each.operand_types(scope) for scope, each in alike)):
                continue
            name = (*max((scope for scope, _ in alike), key=len), named.name)
            is_sure = name[:-1] in self._lost and not is_called and self._is_only_free(named)
            edit = qualifier_edit(self._moves, variant, named.position, name) if is_sure else None
            yield edit or self._lost_name(named.position, name, "This may mean")

    def _is_only_free(self, named: Operator) -> bool:
        """Whether no class and no nearer namespace can have such an operator."""
        variant, block = self._variant, self._variant.block_at(named.position)
        while block.parent and head_of(variant, block).kind is not BlockKind.CLASS:
            block = block.parent
        files = self._end.files | self._code.visibility.bit(variant.source.path)
        is_own = any(each.symbol == named.symbol for each in operators_of(self._code, self._rule.old, files))
        return not (is_own or block.parent or self._code.lookup.owners(variant, named.position))

    def _used_operators(self) -> Iterator[Lost | Diagnostic]:
        """An expression has no name to qualify, and another operator may silently take the place of one."""
        unassociated = {(s, o.symbol): o for s, o in self._operators if not o.operand_types(s)}
        for (scope, symbol), operator in unassociated.items():
            in_macros = (
                position
                for macro, position in self._used_macros.items()
                if first_use(macro.body, symbol, 0, len(macro.body.code)) is not None
            )
            use = first_use(self._variant, symbol, *self._span) or next(in_macros, None)
            if use is not None:
                name = (*scope, operator.name)
                verb = "would come to see" if scope in self._gained else "would lose sight of"
                message = (
                    f"In {{new}}, this {verb} {written(name)}. Settle that by hand, or add a skip comment."
                )
                found = diagnostic(self._rule, self._variant.source, use, "lost-scope", message)
                yield found if scope in self._gained else Lost(name, found)

    def _may_change(self, word: str, position: int) -> bool:
        return self._is_affected(word) or self._may_come_from_includer(word, position)

    def _is_affected(self, word: str) -> bool:
        if word not in self._affected:
            self._affected[word] = any(self._declares(scope, word) for scope in self._lost + self._gained)
        return self._affected[word]

    def _may_come_from_includer(self, word: str, position: int) -> bool:
        """A header need not include what it uses."""
        variant, old = self._variant, self._rule.old
        own = declarations_of(variant, word)
        if not is_header(variant.source.path) or position in own.by_position or any(own.around(position)):
            return False
        if self._end.members(old, word):
            return False
        return any(self._code.declarations_in_root((*scope, word), variant.source) for scope in self._lost)

    def _declares(self, scope: FullName, word: str) -> bool:
        return (*scope, word) in self._code.assumed or bool(self._end.members(scope, word))

    def _changing(self, spelled: FullName, position: int, scope_only: bool) -> list[Binding]:
        """What the first word of a name means now and would not mean after the move."""
        bindings = self._code.lookup.resolve(self._variant, position, Spelling(spelled[:1]), scope_only)
        return [binding for binding in bindings if self._would_change(binding, spelled)]

    def _would_change(self, binding: Binding, spelled: FullName) -> bool:
        declared, (word, *rest) = binding.declaration, spelled
        if not binding.names or (declared and declared.is_local):
            return False
        if starts_with(binding.names[-1], self._rule.old) or self._is_rewritten(binding, tuple(rest)):
            return False
        is_captured = any(
            self._declares(scope, word)
            and (*scope, word) not in map(self._moves.renamed, binding.alias_chain)
            for scope in self._gained
        )
        is_known = declared is not None or word in standard_library().global_names
        return binding.names[-1][:-1] in self._lost or (is_captured and is_known)

    def _is_rewritten(self, binding: Binding, rest: FullName) -> bool:
        """Whether some rule writes the name in full anyway. An enumerator goes by the rule of its enum."""
        longer = ((*name, *rest[:count]) for name in binding.alias_chain for count in range(1, len(rest) + 1))
        enum = binding.declaration.other_scope if binding.declaration else None
        is_enumerator = binding.declaration is not None and binding.declaration.kind is Kind.CONSTANT
        names = (*binding.names, *longer, *([enum] if enum and is_enumerator else []))
        return any(rule and not rule.keeps_scope for rule in map(self._moves.by_old.get, names))

    def _qualified(self, word: str, position: int) -> Edit | Lost | Diagnostic | None:
        variant, end = self._variant, position + len(word)
        declared = declarations_of(variant, word).by_position.get(position)
        if (declared and declared.kind is not Kind.SPECIALISATION) or not is_reference(
            variant, position, word
        ):
            return None
        is_scope = token_after_name(variant, end)[0] == "::"
        changing = self._changing((word, *words_after(variant, end)), position, is_scope)
        if not changing:
            return None
        name = changing[0].names[-1]
        roles = self._code.arguments.roles(variant, position, end)
        if any(
            role.use is Use.QUALIFIED and role.body and "using" in role.body.code.split() for role in roles
        ):
            self._imported_until[word] = variant.block_at(position).close
            return None
        uses = {role.use for role in roles}
        if uses and uses <= {Use.MEMBER, Use.STRING}:
            return None
        # An includer may declare it, where another leaves it to the C library.
        is_standard = word in standard_library().global_names
        if declared or (len(name) > 1 and is_standard and not self._end.members(name[:-1], word)):
            return self._lost_name(position, name, "This means").diagnostic
        if not uses <= {Use.PLAIN, Use.STRING}:
            return self._through_macro(position, name, uses)
        return self._plainly_qualified(position, changing)

    def _through_macro(self, position: int, name: FullName, uses: set[Use]) -> Lost | None:
        return self._lost_name(position, name, "This means")

    def _plainly_qualified(self, position: int, changing: list[Binding]) -> Edit | Lost | None:
        name = changing[0].names[-1]
        edit = qualifier_edit(self._moves, self._variant, position, name)
        return edit or self._lost_name(position, name, "This means")

    def _in_macro(self, name: str, position: int) -> Iterator[Lost]:
        variant = self._variant
        reaches = list(map(_reach_of, self._code.macros.active(name, variant.source, position)))
        free_names = {spelled: macro.name for each in reaches for spelled, macro in each.free_names.items()}
        for macro in (macro for reach in reaches for macro in reach.macros):
            self._used_macros.setdefault(macro, position)
        if any(reach.pastes for reach in reaches):
            free_names = dict.fromkeys(self._pasted_names(name, position), name) | free_names
        for spelled, holder in free_names.items():
            if self._may_change(spelled[0], position):
                for binding in self._changing(spelled, position, len(spelled) > 1)[:1]:
                    yield self._lost_name(position, binding.names[-1], f"The macro {holder} names")

    def _pasted_names(self, name: str, position: int) -> Iterator[FullName]:
        for output in output_of(self._variant, position, name):
            for at, word in words_in(output.code, 0, len(output.code)):
                if at in output.pasted and is_reference(output, at, word):
                    yield (word, *words_after(output, at + len(word)))

    def _lost_name(self, position: int, name: FullName, fact: str) -> Lost:
        message = f"{fact} {written(name)}, which it will not find from {{new}}. Qualify it by hand."
        return Lost(name, diagnostic(self._rule, self._variant.source, position, "lost-scope", message))


def is_reference(variant: Variant, position: int, word: str) -> bool:
    return is_looked_up(variant, position, position + len(word)) or in_initialiser_list(variant, position)


def _reach_of(macro: Macro) -> _Reach:
    known, table = macro.source.memos[_REACH], macro.source.codebase.macros
    if macro not in known:
        macros, free_names = [macro], dict[FullName, Macro]()
        for each in macros:
            body = each.body
            for at, word in words_in(body.code, 0, len(body.code)):
                if not each.has_parameter(word) and is_reference(body, at, word):
                    macros += (inner for inner in table.definitions(word) if inner not in macros)
                    if word not in table and not declarations_of(body, word).all:
                        free_names.setdefault((word, *words_after(body, at + len(word))), each)
        known[macro] = _Reach(macros, free_names, any("##" in each.body.code for each in macros))
    return known[macro]
