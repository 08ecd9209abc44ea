"""Giving each comment in a match to the capture that it is about."""

from collections import defaultdict
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Span, tokens
from kpsmigrate.cpp.preprocess.variant import Variant


class Comments(NamedTuple):
    """Spans in the file, by the number of the capture."""

    before: dict[int, list[Span]]
    after: dict[int, list[Span]]
    after_comma: dict[int, list[Span]]  # as in `a,  // about a`
    loose: list[Span]


def comments_in(variant: Variant, match: Span, captures: list[Span]) -> Comments:
    comments = Comments(defaultdict(list), defaultdict(list), defaultdict(list), [])
    text = variant.source.text
    ordered = sorted(range(len(captures)), key=captures.__getitem__)
    for left, right in zip([None, *ordered], [*ordered, None], strict=True):
        start = match[0] if left is None else captures[left][1]
        end = match[1] if right is None else captures[right][0]
        for token in tokens(text, start, end) if text.find("/", start, end) >= 0 else ():
            if not token.text.startswith(("//", "/*")):
                continue
            span = token.start, token.start + len(token.text.rstrip("\r"))
            code_before = variant.code[start - variant.base : token.start - variant.base].strip()
            code_after = variant.code[token.end - variant.base : end - variant.base].strip()
            ends_line = token.text.startswith("//") and "\n" not in text[start : token.start]
            if left is not None and code_before in ("", ",") and ends_line:
                comments.after_comma[left].append(span)
            elif left is not None and not code_before:
                comments.after[left].append(span)
            elif right is not None and not code_after:
                comments.before[right].append(span)
            else:
                comments.loose.append(span)
    return comments
