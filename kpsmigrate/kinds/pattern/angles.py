"""Telling template arguments from comparisons: `f<a, b>(c)` from `f(a < b, c > d)`."""

import re
from collections.abc import Collection
from itertools import pairwise

from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.lexer import is_identifier
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.pattern.items import Item, collapse

_ONLY_STARTS_OPERAND = re.compile(r"""\.?\d|["'!~]$|["']|(?:sizeof|nullptr|true|false|this|new|\w+_cast)$""")
_MAY_START_OPERAND = ("(", "*", "&", "-", "+", "++", "--")
_BETWEEN_COMPARISONS = ("||", "or", "and", "?", "==", "!=", "|", "^", "=")
_TRAIT = re.compile(r"::\s*value\b|_v\s*<")


def with_template_arguments(view: View, items: list[Item], templates: Collection[str]) -> list[Item]:
    """`templates` are words that are known to take template arguments."""
    grouped: list[Item] = []
    opened: list[int] = []
    for index, item in enumerate(items):
        last = grouped[-1] if grouped else None
        if item.text == "<" and last and _may_name_template(last):
            opened.append(len(grouped))
        elif item.text == ";":
            opened.clear()
        elif item.text in (">", ">=") and last and last.text == ">" and last.end == item.start:
            grouped[-1] = Item(last.text + item.text, last.start, item.end)
            continue
        elif item.text == ">" and opened:
            first = opened.pop()
            following = items[index + 1] if index + 1 < len(items) else None
            if _closes(view, grouped, first, item, following, bool(opened), templates):
                collapse(grouped, first, item)
                continue
        grouped.append(item)
    return grouped


def _may_name_template(item: Item) -> bool:
    return (
        is_identifier(item.text)
        or item.text.endswith("_cast")
        or item.text.startswith(("template", "operator"))
    )


def _closes(
    view: View,
    items: list[Item],
    first: int,
    closer: Item,
    following: Item | None,
    is_nested: bool,
    templates: Collection[str],
) -> bool:
    name, opener = items[first - 1 : first + 1]
    if following is None or name.after_template or not is_identifier(name.text):
        return True
    hugs = name.end == opener.start
    if following.text in (">", ">=") and following.start == closer.end:  # `a < b >> 1`
        return is_nested and (hugs or not _is_variable(view, name))
    if _ONLY_STARTS_OPERAND.match(following.text):
        return False
    if not is_identifier(following.text) and following.text not in (*_MAY_START_OPERAND, "::"):
        return True
    inside = items[first + 1 :]
    has_logic = _has_logic(inside)
    if not has_logic and all(item.text != "," for item in inside):
        return hugs or not _is_variable(view, name)  # hardly anyone compares `a < b > c`
    if following.text == "::" and following.start == closer.end:
        return True
    if _is_variable(view, name):
        return False
    if name.text in templates or name.is_capture:
        return True
    if has_logic:
        return hugs and (following.text == "(" or bool(_TRAIT.search(view.code, opener.end, closer.start)))
    is_member = first > 1 and items[first - 2].text in (".", "->")
    return hugs or (following.text == "(" and not is_member)


def _has_logic(items: list[Item]) -> bool:
    """The `&&` of `T&&` is none."""
    return any(
        item.text in _BETWEEN_COMPARISONS or (item.text in ("&", "&&") and following.text not in (",", "..."))
        for item, following in pairwise(items)
    )


def _is_variable(view: View, name: Item) -> bool:
    declared = declarations_of(view, name.text)
    nearest = next(declared.around(name.start), None)
    return nearest is not None and nearest.kind in (Kind.VARIABLE, Kind.FIELD, Kind.CONSTANT)
