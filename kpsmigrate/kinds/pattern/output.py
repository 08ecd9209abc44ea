"""Putting the text of a replacement together."""

import re

from kpsmigrate.core.edits import Copy
from kpsmigrate.cpp.preprocess.lexer import Span, tokens
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.editing.include_blocks import line_ending

_LONGEST_NUMBER = 80
_INDENT = re.compile(r"[ \t]*")
_LAST_WORD = re.compile(r"\b(?:\d[\w.']*+|\w++)\Z", re.ASCII)


def would_join(left: str, right: str) -> bool:
    """Whether two characters would become one token, as those of `- -x` would."""
    pair = left + right
    if len(pair) < 2 or left.isspace():
        return False
    return right.isidentifier() if left in "\"'" else pair == "<<" or next(tokens(pair)).text == pair


def _ending(text: str) -> str:
    """A character that joins as its last token does. `1u` would take a `.` along, and `x1` would not."""
    word = _LAST_WORD.search(text, max(len(text) - _LONGEST_NUMBER, 0))
    return word[0][0] if word else text[-1]


class Output:
    def __init__(self, variant: Variant, offset: int) -> None:
        self._variant = variant
        self._offset = offset
        self._text = variant.source.text
        self._after_comma: list[Span] = []
        self._at_line_start = False
        self.parts: list[bytes | Copy] = []
        self.first = self.last = ""  # characters

    def write(self, literal: str) -> None:
        if literal and self._after_comma:
            comma = "," if literal.startswith(",") else ""
            waiting, self._after_comma = self._after_comma, []
            self.write(comma)
            self.comments(waiting, "  ")
            literal = literal.removeprefix(comma)
        literal = literal.lstrip() if self._at_line_start else literal
        if literal:
            lines = literal.replace("\n", self._line_break()) if "\n" in literal else literal
            self._add(lines.encode("latin-1"), literal[0], _ending(literal))

    def copy(self, span: Span, first: str = "", last: str = "") -> None:
        """Give `first` and `last` where other edits change the ends of the span."""
        self._add(Copy(*span), first or self._text[span[0]], last or _ending(self._text[slice(*span)]))

    def keep_line_break(self, line_break: str) -> None:
        """One of the match's, with the indentation after it. A comment may have ended the line already."""
        if not self._at_line_start and not self._after_comma:
            self._add(line_break.encode(), "\n", " ")

    def comments(self, spans: list[Span], space: str) -> None:
        for span in spans:
            self.write("" if self.last.isspace() else space)
            self.copy(span)
            if self._text.startswith("//", span[0]):
                self._add(self._line_break(span[1]).encode(), "\n", " ")
                self._at_line_start = True

    def comments_after_comma(self, spans: list[Span]) -> None:
        self._after_comma += spans

    def finish(self) -> None:
        waiting, self._after_comma = self._after_comma, []
        self.comments(waiting, "  ")

    def _add(self, part: bytes | Copy, first: str, last: str) -> None:
        if would_join(self.last, first):
            self.parts.append(b" ")
        self.parts.append(part)
        self.first, self.last = self.first or first, last
        self._at_line_start = False

    def _line_break(self, above: int | None = None) -> str:
        """With the indentation of the match's line, or of the line after the one that ends at `above`."""
        text = self._text
        start = text.rfind("\n", 0, self._offset) if above is None else text.find("\n", above)
        indent = _INDENT.match(text, start + 1)
        assert indent
        return (" \\" if self._variant.macro else "") + line_ending(text, self._offset) + indent[0]
