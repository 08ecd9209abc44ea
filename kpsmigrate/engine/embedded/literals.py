"""Reading one Python string literal as runs of C++, and spelling new text in it."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import libcst as cst

from kpsmigrate.core.text import as_source_text
from kpsmigrate.engine.embedded.text import Layer, Run, UnmappableError
from kpsmigrate.python.source import Source
from kpsmigrate.python.syntax import string_span

StringNode = cst.SimpleString | cst.FormattedString

_NOT_VERBATIM = r"\r\n?|[^\0-\x7f]"
_ESCAPE = r"""\\(?:\r\n?|[\n\\'"abfnrtv]|[0-7]{1,3}|x[0-9A-Fa-f]{2})"""
_WIDE_ESCAPE = r"\\(?:u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|N\{[-\w ]+\})"
_IN_RAW = re.compile(_NOT_VERBATIM)
_IN_BYTES = re.compile(f"{_ESCAPE}|{_NOT_VERBATIM}")
_IN_TEXT = re.compile(f"{_ESCAPE}|{_WIDE_ESCAPE}|{_NOT_VERBATIM}")


@dataclass(eq=False)
class Literal:
    source: Source
    node: StringNode
    layers: Sequence[Layer]  # all that its value goes through, first to last

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def expression(self) -> cst.CSTNode:
        return outermost(self.source, self.node)

    @cached_property
    def group(self) -> object:
        """Literals that stand side by side and are quoted alike, with no comment between them."""
        first: cst.CSTNode = self.node
        joint = self.source.parent(first)
        if isinstance(joint, cst.ConcatenatedString) and joint.left is first:
            first, joint = joint, self.source.parent(joint)
        while isinstance(joint, cst.ConcatenatedString) and self._continues(joint):
            first, joint = joint, self.source.parent(joint)
        return id(first)

    def _continues(self, joint: cst.ConcatenatedString) -> bool:
        alike = (joint.left.prefix, joint.left.quote) == (self.node.prefix, self.node.quote)
        return (
            alike
            and "#" not in self.source.text[self.source.span(joint.left)[1] : self.source.start(joint.right)]
        )

    def runs(self, start: int, end: int) -> Iterator[Run]:
        """The value of the text between two positions."""
        source, prefix = self.source, self.node.prefix
        special = _IN_RAW if "r" in prefix else _IN_BYTES if "b" in prefix else _IN_TEXT
        offset = source.offset(start)
        for match in (*special.finditer(source.text, start, end), None):
            plain = source.text[start : match.start() if match else end]
            yield Run(plain, offset, offset + len(plain), self)
            if match:
                offset += len(plain)
                size = len(match[0].encode(source.encoding))
                yield Run(_value_of(match[0]), offset, offset + size, self)
                start, offset = match.end(), offset + size

    def write(self, text: bytes, start: int, end: int) -> bytes:
        value = text.decode(errors="replace")
        for layer in reversed(self.layers):
            value = layer.write(value)
        value = self._escaped(value, start, end)
        try:
            return value.encode("ascii" if "b" in self.node.prefix else self.source.encoding)
        except UnicodeEncodeError as error:
            raise UnmappableError("the string's encoding lacks one of its characters") from error

    def _escaped(self, value: str, start: int, end: int) -> str:
        quote, data = self.node.quote, self.source.data
        around = data[start - 2 : start].decode("latin-1") + value + data[end : end + 2].decode("latin-1")
        at_end = value.endswith(quote[0]) and end == self.source.offset(
            string_span(self.source, self.node)[1]
        )
        closes = quote[0] in value and (len(quote) == 1 or quote in around or at_end)
        if "r" in self.node.prefix:
            if closes or value.endswith("\\") or (len(quote) == 1 and "\n" in value):
                raise UnmappableError("this raw string cannot hold its quote, a line end or a last backslash")
            return value.replace("\n", self.source.newline)
        value = value.replace("\\", "\\\\").replace("\r", "\\r")
        value = value.replace(quote[0], "\\" + quote[0]) if closes else value
        return value.replace("\n", "\\n" if len(quote) == 1 else self.source.newline)


def outermost(source: Source, node: cst.CSTNode) -> cst.CSTNode:
    """The whole of the `"a" "b" + c` that a literal is part of."""
    while True:
        parent = source.parent(node)
        added = isinstance(parent, cst.BinaryOperation) and isinstance(parent.operator, cst.Add)
        if not (added or isinstance(parent, cst.ConcatenatedString)):
            return node
        node = parent


def _value_of(spelled: str) -> str:
    if spelled[0] != "\\":
        return "\n" if spelled[0] == "\r" else as_source_text(spelled)
    try:
        value = codecs.decode(spelled.replace("\r\n", "\n").replace("\r", "\n"), "unicode_escape")
        return as_source_text(value)
    except UnicodeError:
        return "?"
