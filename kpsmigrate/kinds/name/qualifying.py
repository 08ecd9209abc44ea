"""Keeping the meaning of the names inside a block whose enclosing namespaces change."""

from collections.abc import Iterator

from kpsmigrate.changes import Doubt, Edit
from kpsmigrate.cpp.arguments import Use
from kpsmigrate.cpp.associated import operators_of
from kpsmigrate.cpp.declarations import DIRECTIVES, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.lexer import words_in
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.names import (
    FullName,
    Spelling,
    common_depth,
    starts_with,
    token_after_name,
    words_after,
    written,
)
from kpsmigrate.cpp.places import Place
from kpsmigrate.cpp.references import is_looked_up
from kpsmigrate.cpp.standard_library import standard_library
from kpsmigrate.cpp.statements import in_initialiser_list
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.name.moves import Moves, doubt
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.spelling import qualifier_edit
from kpsmigrate.tree import is_header


def qualify_inside(
    moves: Moves, rule: NameRule, view: View, start: int, end: int
) -> tuple[list[Edit], list[Doubt]]:
    results = list(_Qualifier(moves, rule, view, start, end).results())
    return [r for r in results if isinstance(r, Edit)], [r for r in results if isinstance(r, Doubt)]


class _Qualifier:
    def __init__(self, moves: Moves, rule: NameRule, view: View, start: int, end: int) -> None:
        self._moves, self._rule, self._view, self._span = moves, rule, view, (start, end)
        self._code = code = view.source.codebase
        self._end = Place(view, end)
        shared = common_depth(rule.old, rule.new)
        lost = [rule.old[:depth] for depth in range(shared + 1, len(rule.old))]
        self._directives = [d for scope in lost for d in self._end.members(scope, DIRECTIVES)]
        nominated = [m.trail[-1] for d in self._directives for m in code.lookup.targets(d) if m.trail]
        self._lost = lost + nominated
        gained = moves.gained_scopes(rule.old)
        self._gained = [
            scope for scope in gained if scope != rule.new or code.declarations_in_root(scope, view.source)
        ]
        self._affected: dict[str, bool] = {}
        self._imported_until: dict[str, int] = {}  # by a macro such as `#define USE(f) using std::f`

    def results(self) -> Iterator[Edit | Doubt]:
        if not (self._lost or self._gained) or self._view.macro:
            return
        view = self._view
        if any(not m.declaration for d in self._directives for m in self._code.lookup.targets(d)):
            message = "This leaves the reach of a using-directive around {old}. Repeat that here if needed."
            yield doubt(self._rule, view.source, self._span[0], "lost-scope", message)
        yield from self._lost_operators()
        for word, position in _looked_up_words(view, *self._span):
            if word in self._code.macros:
                yield from self._in_macro(word, position)
            elif self._may_change(word, position) and position > self._imported_until.get(word, -1):
                yield from filter(None, [self._qualified(word, position)])

    def _lost_operators(self) -> Iterator[Doubt]:
        """An operator cannot be qualified, and another may silently take its place."""
        code, view = self._code, self._view
        files = self._end.files | code.visibility.bit(view.source.path)
        for scope in (*self._lost, *self._gained):
            openers = code.index(scope[-1]).openers(scope[:-1], files)
            for operator in operators_of(code, scope, openers):
                is_later = operator.source is view.source and operator.offset > self._span[0]
                if not is_later and (use := operator.first_use(view.code, *self._span)) is not None:
                    verb = "would come to see" if scope in self._gained else "would lose sight of"
                    name = f"{written(scope)}::{operator}"
                    message = f"In {{new}}, this {verb} {name}. Settle that by hand, or add a skip comment."
                    yield doubt(self._rule, view.source, use, "lost-scope", message)

    def _may_change(self, word: str, position: int) -> bool:
        return self._is_affected(word) or self._may_come_from_includer(word, position)

    def _is_affected(self, word: str) -> bool:
        if word not in self._affected:
            self._affected[word] = any(self._declares(scope, word) for scope in self._lost + self._gained)
        return self._affected[word]

    def _may_come_from_includer(self, word: str, position: int) -> bool:
        """A header need not include what it uses."""
        view, old = self._view, self._rule.old
        own = declarations_of(view, word)
        if not is_header(view.source.path) or position in own.by_position or any(own.around(position)):
            return False
        if self._end.members(old, word):
            return False
        return any(self._code.declarations_in_root((*scope, word), view.source) for scope in self._lost)

    def _declares(self, scope: FullName, word: str) -> bool:
        return (*scope, word) in self._code.assumed or bool(self._end.members(scope, word))

    def _changing_name(self, word: str, position: int, rest: FullName, scope_only: bool) -> FullName | None:
        """The full name of what a word means now and would not mean after the move."""
        for meaning in self._code.lookup.resolve(self._view, position, Spelling((word,)), scope_only):
            declared = meaning.declaration
            if not meaning.names or (declared and declared.is_local):
                continue
            name = meaning.names[-1]
            rules = (
                self._moves.by_old.get((*n, *rest[:count]))
                for n in meaning.trail
                for count in range(len(rest) + 1)
            )
            if starts_with(name, self._rule.old) or any(rule and not rule.keeps_scope for rule in rules):
                continue
            is_captured = any(
                self._declares(scope, word) and (*scope, word) not in map(self._moves.renamed, meaning.trail)
                for scope in self._gained
            )
            if name[:-1] in self._lost or (
                is_captured and (declared or word in standard_library().global_names)
            ):
                return name
        return None

    def _qualified(self, word: str, position: int) -> Edit | Doubt | None:
        view, end = self._view, position + len(word)
        declared = declarations_of(view, word).by_position.get(position)
        if declared and declared.kind is not Kind.SPECIALISATION:
            return None
        name = self._changing_name(
            word, position, words_after(view, end), token_after_name(view, end)[0] == "::"
        )
        if name is None:
            return None
        edit = qualifier_edit(self._moves, view, position, name)
        roles = self._code.arguments.roles(view, position, end)
        if any(
            role.use is Use.QUALIFIED and role.body and "using" in role.body.code.split() for role in roles
        ):
            self._imported_until[word] = view.block_at(position).close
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
        return edit if edit and is_plain else self._doubt(position, f"This means {written(name)}")

    def _in_macro(self, name: str, position: int) -> Iterator[Doubt]:
        macros: list[Macro] = list(self._code.macros.active(name, self._view.source, position))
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
                    yield self._doubt(position, f"The macro {macro.name} names {written(meant)}")
                    return

    def _doubt(self, position: int, fact: str) -> Doubt:
        message = f"{fact}, which it will not find from {{new}}. Qualify it by hand."
        return doubt(self._rule, self._view.source, position, "lost-scope", message)


def _looked_up_words(view: View, start: int, end: int) -> Iterator[tuple[str, int]]:
    for word in words_in(view.code, start, end):
        if is_looked_up(view, word.start, word.end) or in_initialiser_list(view, word.start):
            yield word.text, word.start
