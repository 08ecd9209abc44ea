"""Text for people: users' bytes made harmless, colour, and counts."""

import re
from enum import StrEnum

# Controls, marks that turn the direction of writing, and the stand-ins for bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Style(StrEnum):
    """ANSI codes, written directly: rich would take seconds to lay out a diff of thousands of files."""

    BOLD = "1"
    DIM = "2"
    OLD = "31"
    NEW = "32"
    OLD_WORD = "1;7;31"
    NEW_WORD = "1;7;32"
    WARNING = "1;33"
    ERROR = "1;31"


class Painter:
    def __init__(self, colour: bool) -> None:
        self.colour = colour

    def __call__(self, text: str, style: Style | None = None) -> str:
        text = printable(text)
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text


def printable(text: str) -> str:
    """One line that a terminal shows rather than obeys."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1].replace("\\udc", "\\x"), text)


def decode(data: bytes) -> str:
    """With the columns that findings have."""
    return data.decode("utf-8-sig", "replace")


def line_text(line: bytes) -> str:
    return decode(line).removesuffix("\n").removesuffix("\r")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
