"""Sources that are refused before a scan: with conflict markers or digraphs, or nested too deeply."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING

from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.directives import depth_change
from kpsmigrate.workspace.words import AnchoredPattern, WordFinder

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context

MAX_NESTING = 256  # clang's own limit for brackets
_CONFLICT_START = AnchoredPattern(b"<<<<<<<", rb"(?<![^\n\xbf]<{7})[ \r\n]")  # a BOM may stand before it
_CONFLICT_END = re.compile(rb"\n>>>>>>>(?!\S)")
_MAY_HAVE_DIGRAPH = WordFinder(["<%", "%:", ":>"]).any
_DIGRAPH = re.compile(r"^[ \t]*%:|<%[^%]*+%>|<:(?!:)[^;:]*+:>", re.MULTILINE)
_STEPS = bytes.maketrans(b"([{)]}#", b"\1\1\1\xff\xff\xff\0")
_NO_STEP = bytes(sorted(set(range(256)) - set(b"([{)]}#")))
_TOO_DEEP = "This file nests too deeply (the limit is {} levels), so it is left alone. Migrate it by hand."


def admitted(context: Context, path: str, scan: Callable[[], list[Outcome]]) -> list[Outcome]:
    """The outcomes of scanning a file, or else the one that says why it is refused."""
    data = context.tree.read(path)
    start = next(_CONFLICT_START.matches(data), None)
    if start and _CONFLICT_END.search(data, start.end()):
        message = "This file holds merge conflict markers, so it is left alone. Resolve them and run again."
        refusal = Diagnostic("", path, start.start(), "merge-conflict", message)
    elif digraph := _first_digraph(context, path):
        message = "This file spells brackets or `#` as digraphs, so it is left alone. Write them plainly."
        refusal = Diagnostic("", path, digraph.start(), "unparsed", message)
    else:
        try:
            if not (context.tree.is_source(path) and _nests_too_deeply(context, path)):
                return scan()
        except RecursionError:  # through templates, aliases or macros, which no bracket shows
            pass
        refusal = Diagnostic("", path, 0, "too-deep", _TOO_DEEP.format(MAX_NESTING))
    return [refusal] if any(rule.applies_to(path) for rule in context.rules) else []


def _first_digraph(context: Context, path: str) -> re.Match[str] | None:
    if not (context.tree.is_source(path) and _MAY_HAVE_DIGRAPH(context.tree.read(path))):
        return None
    return _DIGRAPH.search(context.code.source_file(path).code)


def _nests_too_deeply(context: Context, path: str) -> bool:
    """The raw bytes clear nearly every file, so that few are lexed for this."""
    steps = context.tree.read(path).translate(_STEPS, _NO_STEP)
    if len(steps) <= MAX_NESTING or (steps.count(0) <= MAX_NESTING and _depth(steps) <= MAX_NESTING):
        return False
    source = context.code.source_file(path)
    codes = (source.code, *(macro.body.code for macro in source.macros))
    arms = accumulate(map(depth_change, source.directives))
    depths = (_depth(code.encode("latin-1").translate(_STEPS, _NO_STEP)) for code in codes)
    return max(*depths, *arms, 0) > MAX_NESTING


def _depth(steps: bytes) -> int:
    # Taking the innermost pairs out first leaves a third of the work.
    return 1 + max(accumulate(array("b", steps.replace(b"\1\xff", b""))), default=0)
