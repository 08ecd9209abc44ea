"""The text of a source that is no code: its comments, and the insides of its string literals."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import tokens
from kpsmigrate.cpp.preprocess.source_file import SourceFile


class Prose(NamedTuple):
    start: int
    end: int
    place: str  # as a `word` rule's `in` names it
    has_escapes: bool


def prose_of(source: SourceFile) -> Iterator[Prose]:
    """In order. A header's name and a linkage are code, though they stand in quotes."""
    text, previous = source.text, ["", ""]
    headers = {include.directive.operand for include in source.includes}
    for start, token in tokens(text):
        end = start + len(token)
        if token.startswith(("//", "/*")):
            yield Prose(start + 2, end, "comments", has_escapes=False)
            continue
        is_code = start in headers or previous[-1] == "extern" or previous[0].startswith("__has_include")
        if token[0] == '"' and not is_code:
            is_raw = previous[-1] in ("R", "LR", "uR", "UR", "u8R") and text[start - 1] == "R"
            mark = token.find("(") if is_raw else 0
            yield Prose(start + mark + 1, end - mark - 1, "strings", has_escapes=not is_raw)
        previous = [previous[-1], token]
