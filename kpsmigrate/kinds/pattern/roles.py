"""Deciding what each item does: whether a `*` multiplies, a `(` casts or a `{` opens a block."""

import re

from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.lexer import KEYWORDS, WORD, is_identifier
from kpsmigrate.cpp.names import name_ending_at, spelling_of
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.pattern import precedence as roles
from kpsmigrate.kinds.pattern.items import ACCESSORS, LAMBDA_HEAD, LAUNCH, Item
from kpsmigrate.kinds.pattern.precedence import Role

CONTROL = ("if", "for", "while", "switch", "catch", "constexpr")

BUILT_IN = frozenset(
    word
    for word in KEYWORDS
    if re.fullmatch(r"auto|bool|w?char.*|double|float|int|long|short|(un)?signed|void", word)
)
_OPERAND_KEYWORDS = BUILT_IN | {"this", "true", "false", "nullptr", "decltype", "typeid", "static_assert"}
_SURELY_TYPE = re.compile(
    rf"\s*(?:(?:const|struct|typename|{'|'.join(BUILT_IN)})\b(?!\s*[({{])|[\w:\s]+_t\s*$|.*[*&]\s*$)",
    re.DOTALL,
)
_HEAD_WORDS = ("namespace", "class", "struct", "union", "enum")
_NOTHING = Item(";", 0, 0, role=roles.BREAK)


class RoleReader:
    def __init__(self, view: View, items: list[Item], in_lambda_head: bool) -> None:
        self._view = view
        self._items = items
        self._awaits_return_type = in_lambda_head  # so that `->` is no member access
        self._awaits_body = False  # so that `{` is no initialiser

    def assign(self) -> None:
        items = self._items
        for previous, item, following in zip([_NOTHING, *items], items, [*items[1:], _NOTHING], strict=False):
            item.role = self._role(previous, item, following)
            item.apart = item.role.starts and previous.role.ends
            self._track(item)
        self._mark_pointers()

    def _track(self, item: Item) -> None:
        if item.text in (";", "=", "{"):
            self._awaits_body = self._awaits_return_type = False
        elif item.text == "auto":
            self._awaits_return_type = True
        elif item.text in _HEAD_WORDS or (item.text == "->" and item.role is roles.BREAK):
            self._awaits_body = True
        elif item.text == ":":
            self._awaits_return_type = False

    def _role(self, previous: Item, item: Item, following: Item) -> Role:
        text = item.text
        if previous.text in ACCESSORS and previous.role is not roles.BREAK and (item.is_word or text == "~"):
            return roles.TAIL if item.is_word else roles.DOT
        if item.inner and text != "?":
            return self._group_role(previous, item, following)
        if text in ACCESSORS:
            return self._accessor_role(previous, item, following)
        if previous.role.ends and text in roles.BINARY:
            return roles.BINARY[text]
        if previous.role.ends and text in ("++", "--") and not following.is_word:
            return roles.SUFFIX
        if previous.role.ends and (item.is_string or (previous.is_string and item.is_word)):
            return roles.TAIL  # `L"a" PRIu64 "b"`
        if text in BUILT_IN and previous.text in BUILT_IN:
            return roles.TAIL
        if text in roles.LEADING:
            return roles.LEADING[text]
        if item.is_word:
            is_operand = text not in KEYWORDS or text in _OPERAND_KEYWORDS or text.endswith("_cast")
            return roles.OPERAND if is_operand else roles.BREAK
        if text == ",":
            return roles.BINARY[text]
        return roles.PRIMARY if item.is_string or text.lstrip(".")[:1].isdigit() else roles.BREAK

    def _accessor_role(self, previous: Item, item: Item, following: Item) -> Role:
        if item.text != "::":
            return roles.BREAK if item.text == "->" and self._awaits_return_type else roles.DOT
        if not previous.role.ends or previous.role.precedence < roles.NAME:
            return roles.ROOT
        is_spaced = previous.is_word and previous.end < item.start and following.is_word
        name = name_ending_at(self._view, following.start, following.text) if is_spaced else None
        return roles.ROOT if name and name.start == item.start else roles.SCOPE

    def _group_role(self, previous: Item, item: Item, following: Item) -> Role:
        text = item.text
        if text == "<":
            return roles.BREAK if previous.text == "template" else roles.TEMPLATE_ARGUMENTS
        if text in (LAMBDA_HEAD, LAUNCH) or previous.text == LAMBDA_HEAD:
            return roles.SUFFIX
        if text == "{":
            return self._brace_role(previous)
        if previous.text in CONTROL or self._view.code.startswith("[[", item.start):
            return roles.BREAK
        if previous.text == "decltype":
            return roles.TEMPLATE_ARGUMENTS
        if previous.role.ends and following.text != LAMBDA_HEAD:
            return roles.SUFFIX
        if previous.text in ("new", "delete") and (previous.text, text) != ("delete", "("):
            return previous.role
        is_cast = (
            text == "(" and previous.text not in ("sizeof", "alignof") and self._is_cast(item, following)
        )
        return roles.PREFIX if is_cast else roles.PRIMARY

    def _brace_role(self, previous: Item) -> Role:
        if previous.role.ends:
            names_type = previous.role.precedence == roles.NAME or previous.text == "["
            return roles.SUFFIX if names_type and not self._awaits_body else roles.BREAK
        is_value = previous.text == "return" or previous.role.right
        return roles.PRIMARY if is_value else roles.BREAK

    def _is_cast(self, item: Item, following: Item) -> bool:
        """`(T) - x` casts where `T` is a type, and subtracts otherwise."""
        assert item.inner
        if following.text not in ("(", "*", "&", "-", "+", "++", "--"):
            is_operand = following.is_word or following.is_string or following.text[0].isdigit()
            return following.text in ("!", "~", "::") or (is_operand and following.text not in roles.BINARY)
        inside = self._view.code[slice(*item.inner)]
        if _SURELY_TYPE.match(inside) or (re.fullmatch(rf"\${WORD}", inside) and following.text == "("):
            return True
        spelling = spelling_of(inside) if len(inside) < 200 else None
        if spelling is None or not is_identifier(word := spelling.words[-1]):
            return False
        declared = declarations_of(self._view, word)
        nearest = next(declared.around(item.start), None) or next(iter(declared.of_namespaces), None)
        return nearest is not None and nearest.kind in (Kind.CLASS, Kind.ALIAS, Kind.TYPE_PARAMETER)

    def _mark_pointers(self) -> None:
        """An operator that no operand follows belongs to a type."""
        at_end = True
        for item in reversed(self._items):
            if at_end and item.text in ("*", "&", "&&", "const"):
                item.role, item.apart = roles.POINTER, False
            else:
                at_end = item.text in (",", "...")
