"""Macros that may write the head of a scope, as `NAMESPACE(a) {` and `METHOD(area) {` do."""

from collections.abc import Iterator
from itertools import pairwise

from kpsmigrate.cpp.preprocess.lexer import is_identifier, tokens, words_in
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.open_macros import token_before
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.heads import namespace_block

_SCOPE_KEYS = ("namespace", "struct", "class", "union")
_AFTER_TYPE = ("<", ">", "*", "&", ",", "operator")
_LONGEST_HEAD = 40  # tokens. A file may be one long row of macros
_LONGEST_LEAD = 500  # characters


class HeadMacros:
    def __init__(self, table: MacroTable) -> None:
        self._table = table
        self._heading: dict[tuple[str, bool], bool] = {}

    def any_before(self, variant: Variant, end: int) -> bool:
        """Whether one stands in a statement, before a position and outside brackets."""
        for _ in range(_LONGEST_HEAD):
            word, end = variant.previous_token(end)
            if word in ("", ";", "{", "}", "(", "["):
                break
            if word in ")]":
                end = max(variant.opening(end), 0)
            elif self._table.count(word) and self.heads(variant, end, word):
                return True
        return False

    def heads(self, variant: Variant, position: int, name: str) -> bool:
        """Whether a use of a macro may start a scope, name one or its bases, or qualify a definition."""
        table, end = self._table, end_of_use(variant, position + len(name))
        following = variant.next_token(end)[0]
        if following == ";" or name in table.unbalanced:
            return False
        if variant.previous_token(position)[0] == "namespace" and end == position + len(name):
            return False  # the head of the block knows what it stands for
        bodies = [macro.body.code.strip() for macro in table.definitions(name)]
        start = max(variant.statement_start(position), position - _LONGEST_LEAD)
        if _has_scope_key(variant, start, position):
            return not table.is_decoration(name) or any(body.startswith((":", ",")) for body in bodies)
        if following in _AFTER_TYPE or (is_identifier(following) and not table.count(following)):
            return token_before(variant, end)[0] == "::" or self._ends_in_head(name, by_qualifier=False)
        block = variant.block_at(position)
        is_qualified = "::" in variant.code[position:end] and namespace_block(variant, block) is block
        if is_qualified and not self._has_statements(name):
            return True
        return self._ends_in_head(name, by_qualifier=True)

    def _has_statements(self, name: str) -> bool:
        """Then its arguments are taken to go into those, and not into a head that it leaves open."""
        names = self._table.words_from(name).difference(self._table.unbalanced) | {name}
        return any(";" in macro.body.code for each in names for macro in self._table.definitions(each))

    def _ends_in_head(self, name: str, by_qualifier: bool) -> bool:
        if (key := (name, by_qualifier)) not in self._heading:
            self._heading[key] = False  # a macro may name itself
            bodies = (macro.body for macro in self._table.definitions(name))
            self._heading[key] = any(self._has_open_head(body, by_qualifier) for body in bodies)
        return self._heading[key]

    def _has_open_head(self, body: Variant, by_qualifier: bool) -> bool:
        end = len(body.code)
        start = body.statement_start(end)
        if _has_scope_key(body, start, end):
            return True
        qualifiers = (at for at, text in tokens(body.code, start) if text == "::")
        return by_qualifier and (
            any(body.enclosing(at) < start for at in qualifiers) or self.any_before(body, end)
        )


def macros_in(table: MacroTable, code: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Less those that open or close a block, which a variant has braces for."""
    words = words_in(code, start, end)
    return ((at, word) for at, word in words if table.count(word) and word not in table.unbalanced)


def _has_scope_key(variant: Variant, start: int, end: int) -> bool:
    """Other than that of a parameter, as in `template <class T>` and `f(struct S* p)`."""
    if not any(variant.code.find(key, start, end) >= 0 for key in _SCOPE_KEYS):
        return False
    texts = ["", *(token.text for token in tokens(variant.code, start, end))]
    return any(text in _SCOPE_KEYS and before not in ("<", "(", ",") for before, text in pairwise(texts))


def end_of_use(variant: Variant, end: int) -> int:
    """Parentheses after a macro without parameters may be those of the macro that it names."""
    following, opening = variant.next_token(end)
    return min(variant.closing(opening) + 1, len(variant.code)) if following == "(" else end
