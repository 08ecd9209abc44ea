"""Keeping the meaning of the names inside a block whose enclosing namespaces change."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import operators_of
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.syntax.names import (
    FullName,
    Spelling,
    common_depth,
    starts_with,
    token_after_name,
    words_after,
    written,
)
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.kinds.name.moves import Moves, diagnostic
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.spelling import qualifier_edit
from kpsmigrate.workspace.tree import is_header


def qualify_inside(
    moves: Moves, rule: NameRule, variant: Variant, start: int, end: int
) -> tuple[list[Edit], list[Diagnostic]]:
    results = list(_Qualifier(moves, rule, variant, start, end).results())
    return [r for r in results if isinstance(r, Edit)], [r for r in results if isinstance(r, Diagnostic)]


class _Qualifier:
    def __init__(self, moves: Moves, rule: NameRule, variant: Variant, start: int, end: int) -> None:
        self._moves, self._rule, self._variant, self._span = moves, rule, variant, (start, end)
        self._code = code = variant.source.codebase
        self._end = LookupContext(variant, end)
        shared = common_depth(rule.old, rule.new)
        lost = [rule.old[:depth] for depth in range(shared + 1, len(rule.old))]
        self._directives = [d for scope in lost for d in self._end.members(scope, DIRECTIVES)]
        nominated = [
            m.alias_chain[-1] for d in self._directives for m in code.lookup.targets(d) if m.alias_chain
        ]
        self._lost = lost + nominated
        gained = moves.gained_scopes(rule.old)
        self._gained = [
            scope for scope in gained if scope != rule.new or code.declarations_in_root(scope, variant.source)
        ]
        self._affected: dict[str, bool] = {}
        self._imported_until: dict[str, int] = {}  # by a macro such as `#define USE(f) using std::f`

    def results(self) -> Iterator[Edit | Diagnostic]:
        if not (self._lost or self._gained) or self._variant.macro:
            return
        variant = self._variant
        if any(not m.declaration for d in self._directives for m in self._code.lookup.targets(d)):
            message = "This leaves the reach of a using-directive around {old}. Repeat that here if needed."
            yield diagnostic(self._rule, variant.source, self._span[0], "lost-scope", message)
        yield from self._lost_operators()
        for word, position in _looked_up_words(variant, *self._span):
            if word in self._code.macros:
                yield from self._in_macro(word, position)
            elif self._may_change(word, position) and position > self._imported_until.get(word, -1):
                yield from filter(None, [self._qualified(word, position)])

    def _lost_operators(self) -> Iterator[Diagnostic]:
        """An operator cannot be qualified, and another may silently take its place."""
        code, variant = self._code, self._variant
        files = self._end.files | code.visibility.bit(variant.source.path)
        for scope in (*self._lost, *self._gained):
            openers = code.index(scope[-1]).openers(scope[:-1], files)
            for operator in operators_of(code, scope, openers):
                is_later = operator.source is variant.source and operator.offset > self._span[0]
                if not is_later and (use := operator.first_use(variant.code, *self._span)) is not None:
                    verb = "would come to see" if scope in self._gained else "would lose sight of"
                    name = f"{written(scope)}::{operator}"
                    message = f"In {{new}}, this {verb} {name}. Settle that by hand, or add a skip comment."
                    yield diagnostic(self._rule, variant.source, use, "lost-scope", message)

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

    def _changing_name(self, word: str, position: int, rest: FullName, scope_only: bool) -> FullName | None:
        """The full name of what a word means now and would not mean after the move."""
        for binding in self._code.lookup.resolve(self._variant, position, Spelling((word,)), scope_only):
            declared = binding.declaration
            if not binding.names or (declared and declared.is_local):
                continue
            name = binding.names[-1]
            rules = (
                self._moves.by_old.get((*n, *rest[:count]))
                for n in binding.alias_chain
                for count in range(len(rest) + 1)
            )
            if starts_with(name, self._rule.old) or any(rule and not rule.keeps_scope for rule in rules):
                continue
            is_captured = any(
                self._declares(scope, word)
                and (*scope, word) not in map(self._moves.renamed, binding.alias_chain)
                for scope in self._gained
            )
            if name[:-1] in self._lost or (
                is_captured and (declared or word in standard_library().global_names)
            ):
                return name
        return None

    def _qualified(self, word: str, position: int) -> Edit | Diagnostic | None:
        variant, end = self._variant, position + len(word)
        declared = declarations_of(variant, word).by_position.get(position)
        if declared and declared.kind is not Kind.SPECIALISATION:
            return None
        name = self._changing_name(
            word, position, words_after(variant, end), token_after_name(variant, end)[0] == "::"
        )
        if name is None:
            return None
        edit = qualifier_edit(self._moves, variant, position, name)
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
        may_be_standard = (
            len(name) > 1
            and word in standard_library().global_names
            and not self._end.members(name[:-1], word)
        )
        is_plain = not declared and not may_be_standard and uses <= {Use.PLAIN, Use.STRING}
        return edit if edit and is_plain else self._diagnostic(position, f"This means {written(name)}")

    def _in_macro(self, name: str, position: int) -> Iterator[Diagnostic]:
        macros: list[Macro] = list(self._code.macros.active(name, self._variant.source, position))
        for macro in macros:
            body = macro.body
            for word, at in _looked_up_words(body, 0, len(body.code)):
                macros += (inner for inner in self._code.macros.definitions(word) if inner not in macros)
                if (
                    macro.has_parameter(word)
                    or not self._may_change(word, position)
                    or declarations_of(body, word).all
                ):
                    continue
                rest = words_after(body, at + len(word))
                if meant := self._changing_name(word, position, rest, bool(rest)):
                    yield self._diagnostic(position, f"The macro {macro.name} names {written(meant)}")
                    return

    def _diagnostic(self, position: int, fact: str) -> Diagnostic:
        message = f"{fact}, which it will not find from {{new}}. Qualify it by hand."
        return diagnostic(self._rule, self._variant.source, position, "lost-scope", message)


def _looked_up_words(variant: Variant, start: int, end: int) -> Iterator[tuple[str, int]]:
    for word in words_in(variant.code, start, end):
        if is_looked_up(variant, word.start, word.end) or in_initialiser_list(variant, word.start):
            yield word.text, word.start
