"""Deciding what each item does: whether a `*` multiplies, a `(` casts or a `{` opens a block."""

import re

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.names import name_ending_at
from kpsmigrate.kinds.pattern import precedence as roles
from kpsmigrate.kinds.pattern.casts import is_cast
from kpsmigrate.kinds.pattern.items import ACCESSORS, BUILT_IN, LAMBDA_HEAD, LAUNCH, Item
from kpsmigrate.kinds.pattern.precedence import Role

CONTROL = ("if", "for", "while", "switch", "catch", "constexpr")

_OPERAND_KEYWORDS = BUILT_IN | {"this", "true", "false", "nullptr", "decltype", "typeid", "static_assert"}
_STATEMENT_MACRO = re.compile(r".*\b(?:for|while)\s*\(.*\)\s*|.*;[\s}]*", re.DOTALL)
_CALL = re.compile(r"\s*(\w+)\s*\(\s*\)\s*")
_HEAD_WORDS = ("namespace", "class", "struct", "union", "enum")
_NOTHING = Item(";", 0, 0, role=roles.BREAK)


class RoleReader:
    def __init__(self, variant: Variant, items: list[Item], in_lambda_head: bool) -> None:
        self._variant = variant
        self._items = items
        self._awaits_return_type = in_lambda_head  # so that `->` is no member access
        self._awaits_body = False  # so that `{` is no initialiser

    def assign(self) -> None:
        items = self._items
        for index, item in enumerate(items):
            previous = items[index - 1] if index else _NOTHING
            following = items[index + 1] if index + 1 < len(items) else _NOTHING
            starts_anew = item.text in ("(", "*", "++", "--") and self._follows_statement_macro(index)
            item.role = self._role(_NOTHING if starts_anew else previous, item, following)
            item.apart = item.role.starts and previous.role.ends
            self._track(item)
        self._mark_pointers()

    def _follows_statement_macro(self, index: int) -> bool:
        """As in `FOR_EACH(p) *p = 0;`, which multiplies nothing."""
        if index < 2 or self._items[index - 1].text != "(":
            return False
        return self._is_statement_macro(self._items[index - 2].text, ())

    def _is_statement_macro(self, name: str, callers: tuple[str, ...]) -> bool:
        macros = [] if name in callers else self._variant.source.codebase.macros.definitions(name)
        return any(
            _STATEMENT_MACRO.fullmatch(body)
            or (
                (call := _CALL.fullmatch(flatten(body)))
                and self._is_statement_macro(call[1], (*callers, name))
            )
            for body in (macro.body.code for macro in macros)
        )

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
        if (previous.text, text) == ("sizeof", "..."):
            return roles.PACK_SIZE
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
        name = name_ending_at(self._variant, following.start, following.text) if is_spaced else None
        return roles.ROOT if name and name.start == item.start else roles.SCOPE

    def _group_role(self, previous: Item, item: Item, following: Item) -> Role:
        text = item.text
        if text == "<":
            return roles.BREAK if previous.text == "template" else roles.TEMPLATE_ARGUMENTS
        if text in (LAMBDA_HEAD, LAUNCH) or previous.text == LAMBDA_HEAD:
            return roles.SUFFIX
        if text == "{":
            return self._brace_role(previous)
        if previous.text in CONTROL or self._variant.code.startswith("[[", item.start):
            return roles.BREAK
        if previous.text == "decltype":
            return roles.TEMPLATE_ARGUMENTS
        if previous.role.ends and following.text != LAMBDA_HEAD:
            return roles.SUFFIX
        if (previous.text, text) in (("new", "("), ("delete", "[")):
            return previous.role._replace(starts=False)
        may_cast = text == "(" and previous.text not in ("sizeof", "alignof", "...")
        return roles.PREFIX if may_cast and is_cast(self._variant, item, following) else roles.PRIMARY

    def _brace_role(self, previous: Item) -> Role:
        if previous.role.ends:
            names_type = previous.role.precedence == roles.NAME or previous.text == "["
            return roles.SUFFIX if names_type and not self._awaits_body else roles.BREAK
        is_value = previous.text == "return" or previous.role.right
        return roles.PRIMARY if is_value else roles.BREAK

    def _mark_pointers(self) -> None:
        """An operator that no operand follows belongs to a type."""
        following = _NOTHING
        at_end = True
        for item in reversed(self._items):
            if at_end and item.text in ("*", "&", "&&", "const"):
                item.role, item.apart = roles.POINTER, False
                following.role = roles.SUFFIX if following.inner else following.role
            else:  # `new T*[n]` and `function<T&()>` hold types too
                is_empty = item.text == "(" and item.end - item.start == 2
                at_end = (
                    item.text in (",", "...")
                    or is_empty
                    or (item.text == "[" and following.text != LAMBDA_HEAD)
                )
            following = item
