"""Joining one side of a file's hunks into code whose brackets pair up, so that the engine can read it.

Indentation tells which brace closes which, and a hunk's heading whether it goes on in the same function.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import lex, word_set
from kpsmigrate.cpp.syntax.heads import BlockKind
from kpsmigrate.cpp.syntax.terms import CLOSERS
from kpsmigrate.learn.examples import STAND_IN
from kpsmigrate.learn.sources.headings import function_start, goes_on_with_parameters, opened_by
from kpsmigrate.learn.sources.hunks import Side

_MOST_BLANK_LINES = 100_000  # between hunks; they keep the line numbers true
_OPENERS = {closer: opener for opener, closer in CLOSERS.items()}
_BRACKET = re.compile(r"[][(){}]")


class _Block(NamedTuple):
    indent: int
    is_namespace: bool = False


def stitch(hunks: Sequence[tuple[str, Side]]) -> str:
    """Each side comes with its hunk's heading."""
    stitcher = _Stitcher()
    for heading, side in hunks:
        stitcher.add(heading, side)
    return "\n".join((*stitcher.lines, stitcher.unclosed + "}" * len(stitcher.blocks) + STAND_IN, ""))


class _Stitcher:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.blocks: list[_Block] = []
        self.unclosed = ""  # what ends the statement that the last hunk broke off
        self._heading = ""

    def add(self, heading: str, side: Side) -> None:
        text = _with_whole_comments("\n".join(side.lines))
        code = lex(text).code
        unclosed, entry = self.unclosed, self._enter(heading, code)
        pieces, opened = self._balance(text, code, ["("] * (entry.count("(") - entry.count(")")))
        gap = unclosed + entry
        if self.lines or side.line > 1 or gap + opened:
            self.lines += [""] * min(side.line - len(self.lines) - 2, _MOST_BLANK_LINES)
            self.lines.append(gap + opened + STAND_IN)
        self.lines += pieces.split("\n")

    def _enter(self, heading: str, code: str) -> str:
        """Leaves the last hunk's function and opens this one's, unless they are one."""
        first = next((line for line in code.split("\n") if line.strip()), "")
        is_inside = first[:1].isspace() or first.startswith("}")
        is_known = heading == self._heading or any(line.startswith(heading) for line in self.lines)
        self._heading = heading
        is_open = any(not block.is_namespace for block in self.blocks)
        if is_inside and is_known and is_open:
            return ""
        left = ""
        while self.blocks and not self.blocks[-1].is_namespace:
            left += "}"
            self.blocks.pop()
        head = lex(heading).code
        kind = opened_by(head) if head.count("{") == 1 and "}" not in head else None
        if kind is BlockKind.NAMESPACE and not is_known:
            self.blocks.append(_Block(0, is_namespace=True))
            return left + head
        if not is_inside or kind is BlockKind.NAMESPACE or "namespace" in word_set(head):
            return left
        if goes_on_with_parameters(head, code):
            start = function_start(head)
            return left + start + ("" if start.endswith("(") else ",")
        self.blocks.append(_Block(0))
        return left + (head if kind is BlockKind.CLASS else function_start(head) + ") {")

    def _balance(self, text: str, code: str, parentheses: list[str]) -> tuple[str, str]:
        """The text with the braces that unseen code closed, and the brackets that unseen code opened."""
        pieces: list[str] = []
        opened, position, indent = "", 0, 0
        for bracket in _BRACKET.finditer(code):
            at, mark = bracket.start(), bracket[0]
            line = code[code.rfind("\n", 0, at) + 1 : at]
            is_wrapped = bool(parentheses) or line.count(")") > line.count("(")
            indent = indent if is_wrapped else len(line) - len(line.lstrip())
            if mark == "{" and not parentheses:
                self.blocks.append(_Block(indent, opened_by(line + "{") is BlockKind.NAMESPACE))
            elif mark in CLOSERS:
                parentheses.append(mark)
            elif parentheses:
                parentheses.pop()
            elif mark != "}":
                opened = f" unseen_{_OPENERS[mark]}" + opened
            else:
                deeper = self._close_deeper(indent) if not line.strip() else 0
                pieces += (text[position:at], "}" * deeper)
                position = at
                if self.blocks and (line.strip() or self.blocks[-1].indent == indent):
                    self.blocks.pop()
                else:
                    opened = " {" + opened
        self.unclosed = "".join(CLOSERS[mark] for mark in reversed(parentheses)) + ";"
        return "".join((*pieces, text[position:])), opened

    def _close_deeper(self, indent: int) -> int:
        before = len(self.blocks)
        while self.blocks and self.blocks[-1].indent > indent:
            self.blocks.pop()
        return before - len(self.blocks)


def _with_whole_comments(text: str) -> str:
    """A hunk may start or end inside a block comment."""
    opening, closing = text.find("/*"), text.find("*/")
    if closing >= 0 and not 0 <= opening < closing:
        text = "/*" + text
    comments = lex(text).comments
    last = text[slice(*comments[-1])] if comments else ""
    return f"{text}*/" if last.startswith("/*") and not last.endswith("*/") else text
