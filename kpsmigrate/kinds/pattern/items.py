"""Cutting code into items: tokens, and groups whose insides are read when they are needed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD, Span, tokens
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.statements import body_after, is_lambda_introducer
from kpsmigrate.kinds.pattern.precedence import OPERAND, Role

LAMBDA_HEAD = "lambda head"  # the text of the group between a lambda's `]` and its `{`
LAUNCH = "<<<"
CLOSERS = {"(": ")", "[": "]", "{": "}"}
ACCESSORS = (".", "->", "::")

BUILT_IN = frozenset(
    word
    for word in KEYWORDS
    if re.fullmatch(r"auto|bool|w?char.*|double|float|int|long|short|(un)?signed|void", word)
)

_WORD = re.compile(WORD)
_OPERATOR_NAME = re.compile(r"operator\s*(?:\(\s*\)|\[\s*\]|[^\w\s(:]+)?")
_LAUNCH_END = re.compile(r"(>\s*>\s*>)\s*\(|;|\Z")


@dataclass(slots=True, eq=False)
class Item:
    text: str  # a token, or what opens a group: a bracket, `<`, `<<<`, or the `?` of `? a :`
    start: int
    end: int
    inner: Span | None = None
    role: Role = OPERAND
    apart: bool = False  # an operand straight after another, as the `x` of `int x`
    after_template: bool = False  # the `f` of `a.template f`; that keyword is no item

    @property
    def is_word(self) -> bool:
        return self.inner is None and _WORD.match(self.text) is not None

    @property
    def is_string(self) -> bool:
        return self.text[0] in "\"'"

    @property
    def is_capture(self) -> bool:
        return self.text[0] == "$"

    @property
    def is_list_capture(self) -> bool:
        return self.text.startswith("$$$")


def bracketed_items(variant: Variant, start: int, end: int) -> list[Item]:
    """Tokens, with the groups that need no guessing."""
    items: list[Item] = []
    marked = False
    while start < end:
        for item in _up_to_group(variant, start, end):
            if item.text == "template" and items and items[-1].text in ACCESSORS:
                marked = True
                continue
            item.after_template, marked = marked, False
            items.append(item)
        if not items or items[-1].end <= start:
            break
        start = items[-1].end
    return items


def _up_to_group(variant: Variant, start: int, end: int) -> Iterator[Item]:
    """Stops after an item that reaches past its first token."""
    code = variant.code
    for at, text in tokens(code, start, end):
        if text in CLOSERS:
            close = min(variant.closing(at), end)
            yield Item(text, at, min(close + 1, end), (at + 1, close))
            if text == "[" and is_lambda_introducer(variant, at):
                body = min(body_after(variant, close + 1)[0], end)
                yield Item(LAMBDA_HEAD, close + 1, body, (close + 1, body))
            return
        if text == "operator" and (name := _OPERATOR_NAME.match(code, at, end)):
            yield Item("".join(name[0].split()), at, at + len(name[0].rstrip()))
            return
        if text == "<" and code.startswith("<<", at, end):
            yield _shift_or_launch(code, at, end)
            return
        literal = (
            variant.source.text[variant.base + at : variant.base + at + len(text)] if text[0] == '"' else text
        )
        yield Item(literal, at, at + len(text))


def _shift_or_launch(code: str, at: int, end: int) -> Item:
    if code.startswith(LAUNCH, at) and (close := _LAUNCH_END.search(code, at, end)) and close[1]:
        return Item(LAUNCH, at, close.end(1), (at + len(LAUNCH), close.start()))
    text = "<<=" if code.startswith("<<=", at) else "<<"
    return Item(text, at, at + len(text))


def with_conditionals(items: list[Item]) -> list[Item]:
    """`? a :` becomes one item, which then is a binary operator like any other."""
    grouped: list[Item] = []
    queries: list[int] = []
    for item in items:
        if item.text == ":" and queries:
            collapse(grouped, queries.pop(), item)
            continue
        if item.text == "?":
            queries.append(len(grouped))
        elif item.text == ";":
            queries.clear()
        grouped.append(item)
    return grouped


def collapse(items: list[Item], first: int, closer: Item) -> None:
    """Make one group of the items from `first` on."""
    opener = items[first]
    items[first:] = [Item(opener.text, opener.start, closer.end, (opener.end, closer.start))]
