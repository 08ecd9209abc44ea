"""Changed `#include` lines, which clang-format sorts by the name of their file, so no excerpt can hold them.

The include kind keeps blocks sorted, so there is seldom anything to do. That is shown for many files in one
process: `--lines` moves nothing in a preamble that clang-format leaves as it is when given all of it.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from kpsmigrate.core.errors import UserError
from kpsmigrate.cpp.preprocess.lexer import Span, lex
from kpsmigrate.formatting.program import run
from kpsmigrate.formatting.spans import skip_space

_INCLUDE_OR_BLANK = re.compile(rb"(?:#[ \t]*include\b.*)?\n")
_FIRST_STATEMENT = b"kpsmigrate_code;\n"


def preamble_of(data: bytes, lines: list[Span]) -> bytes:
    """The comments and directives before the first code, if some includes among them are all that changed."""
    if not _INCLUDE_OR_BLANK.match(data, lines[0][0]) or b"\r" in data:
        return b""
    end = skip_space(lex(data.decode("latin-1")).code, 0)
    inside = [start for start, _ in lines if start < end]
    only_includes = inside and all(_INCLUDE_OR_BLANK.match(data, start) for start in inside)
    return data[:end] if only_includes and end < len(data) else b""


def are_formatted(program: str, peer: str, preambles: Sequence[tuple[str, bytes]]) -> list[bool]:
    """Each preamble comes with the location of its file. All have the style that governs `peer`."""
    with suppress(UserError, OSError), TemporaryDirectory(prefix="kpsmigrate-") as folder:
        Path(folder, ".clang-format").write_bytes(run(program, peer, ["--style=file", "--dump-config"]))
        copies: list[str] = []
        namesakes: Counter[str] = Counter()
        for location, preamble in preambles:
            name = os.path.basename(location)
            copy = Path(folder, str(namesakes[name.lower()]), name)
            namesakes[name.lower()] += 1
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(preamble + _FIRST_STATEMENT)
            copies.append(str(copy))
        outputs = run(program, peer, ["--style=file", *copies]).split(_FIRST_STATEMENT)[:-1]
        if len(outputs) == len(preambles):
            return [output == preamble for output, (_, preamble) in zip(outputs, preambles, strict=True)]
    return [False] * len(preambles)  # each file is then formatted alone, which reports a real fault
