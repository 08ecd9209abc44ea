"""Telling template arguments from comparisons: `f<a, b>(c)` from `f(a < b, c > d)`."""

import re
from collections.abc import Collection
from itertools import pairwise

from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import name_ending_at
from kpsmigrate.kinds.pattern.items import BUILT_IN, Item, collapse

_ONLY_STARTS_OPERAND = re.compile(r"""\.?\d|["']|(?:[!~]|sizeof|nullptr|true|false|this|new|\w+_cast)$""")
_MAY_START_OPERAND = ("(", "*", "&", "-", "+", "++", "--", "::")
_BETWEEN_COMPARISONS = ("||", "or", "and", "?", "==", "!=", "|", "^", "=")
_VARIABLES = (Kind.VARIABLE, Kind.FIELD, Kind.CONSTANT)


class AngleReader:
    """`templates` are words that are known to take template arguments."""

    def __init__(self, variant: Variant, templates: Collection[str]) -> None:
        self._variant = variant
        self._templates = templates
        self._grouped: list[Item] = []
        self._opened: list[int] = []

    def group(self, items: list[Item]) -> list[Item]:
        grouped = self._grouped
        for item, following in zip(items, [*items[1:], None], strict=False):
            last = grouped[-1] if grouped else None
            if item.text == "<" and last and (_may_name_template(last) or self._follows_pasted_name(item)):
                self._opened.append(len(grouped))
            elif item.text == ";":
                self._opened.clear()
            elif item.text in (">", ">=") and last and last.text == ">" and last.end == item.start:
                grouped[-1] = Item(last.text + item.text, last.start, item.end)
                continue
            elif item.text == ">" and self._opened:
                first = self._opened.pop()
                if following is None or self._closes(first, item, following):
                    collapse(grouped, first, item)
                    continue
            grouped.append(item)
        return grouped

    def _follows_pasted_name(self, opener: Item) -> bool:
        """As in `CAT(a, b)<T>`."""
        last = self._grouped[-1]
        if last.text != "(" or last.end != opener.start or not self._variant.macro or len(self._grouped) < 2:
            return False
        return self._grouped[-2].text in self._variant.source.codebase.macros

    def _closes(self, first: int, closer: Item, following: Item) -> bool:
        name, opener = self._grouped[first - 1 : first + 1]
        if name.after_template or not is_identifier(name.text):
            return True
        hugs, is_hugged = name.end == opener.start, following.start == closer.end
        if following.text in (">", ">=") and is_hugged:  # `a < b >> 1`
            return bool(self._opened) and (hugs or not self._is_variable(name))
        if _ONLY_STARTS_OPERAND.match(following.text):
            return False
        could_compare = is_identifier(following.text) or following.text in _MAY_START_OPERAND
        if not could_compare or (following.text == "::" and is_hugged):
            return True
        inside = self._grouped[first + 1 :]
        if not _has_logic(inside) and all(item.text != "," for item in inside):
            return hugs or not self._is_variable(name)  # hardly anyone compares `a < b > c`
        return not self._is_variable(name) and self._is_likely_template(first, closer, following)

    def _is_likely_template(self, first: int, closer: Item, following: Item) -> bool:
        """For `a<b, c> d` and `a<b && c>(d)`, where only the meaning of `a` can decide."""
        name, opener, *inside = self._grouped[first - 1 :]
        if name.text in self._templates or name.is_capture or _holds_type(inside):
            return True
        is_member = first > 1 and self._grouped[first - 2].text in (".", "->")
        is_called, has_logic = following.text == "(", _has_logic(inside)
        # A comparison has white space on both sides or on neither.
        is_lopsided = (inside[-1].end == closer.start) != (closer.end == following.start)
        if name.end == opener.start:
            return not has_logic or is_called or is_lopsided or (not is_member and self._is_type(name))
        return not is_member and ((is_called and not has_logic) or opener.end == inside[0].start)

    def _is_variable(self, name: Item) -> bool:
        nearest = next(declarations_of(self._variant, name.text).around(name.start), None)
        return nearest is not None and nearest.kind in _VARIABLES

    def _is_type(self, name: Item) -> bool:
        spelling = name_ending_at(self._variant, name.start, name.text).spelling
        meanings = self._variant.source.codebase.lookup.resolve(self._variant, name.start, spelling)
        declared = [meaning.declaration for meaning in meanings if meaning.declaration]
        # Outside the root, go by the `_t` and `_v` of the standard library's traits.
        return any(d.kind not in _VARIABLES for d in declared) or name.text.endswith(("_t", "_v"))


def _may_name_template(item: Item) -> bool:
    text = item.text
    return is_identifier(text) or text.endswith("_cast") or text.startswith(("template", "operator"))


def _holds_type(items: list[Item]) -> bool:
    return any(
        item.text in ("const", "typename") or (item.text in BUILT_IN and following not in ("(", "{"))
        for item, following in zip(items, [*(item.text for item in items[1:]), ""], strict=True)
    )


def _has_logic(items: list[Item]) -> bool:
    """The `&&` of `T&&` is none."""
    return any(
        item.text in _BETWEEN_COMPARISONS or (item.text in ("&", "&&") and following.text not in (",", "..."))
        for item, following in pairwise(items)
    )
