"""Which headers an `#include` that macros put together may name."""

import posixpath
import re

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.directives import Directive
from kpsmigrate.cpp.preprocess.raw_patterns import holding
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.kinds.include.moves import as_spelled

MAY_COMPUTE_INCLUDE = holding("include", r"(?:_next)?\b [A-Za-z_]\w*+[\x20\t]*+(?:[(\r\n/\\]|\Z)")
_PIECE = re.compile(r"\w+")


class ComputedIncludes:
    def __init__(self, code: Codebase, paths: list[str] | None = None) -> None:
        self._code = code
        holders = code.tree.gather(MAY_COMPUTE_INCLUDE, code.files if paths is None else paths)
        self._pieces = [
            (source.path, self._pieces_of(source, directive))
            for source in map(code.source_file, holders)
            for directive in source.directives
            if directive.keyword in ("include", "include_next")
            and not source.text.startswith(('"', "<"), directive.operand)
        ]

    @property
    def macros(self) -> set[str]:
        """The words that the lines are made from."""
        return {word for _, pieces in self._pieces for word in pieces}

    def through(self, macro: str) -> list[str]:
        """The files with a line that expands a macro, also by way of others."""
        return list(dict.fromkeys(path for path, pieces in self._pieces if macro in pieces))

    def users(self, header: str) -> set[str]:
        """The files with a line whose words, pasted together in any way, spell the header's name."""
        stem = _PIECE.findall(as_spelled(posixpath.splitext(posixpath.basename(header))[0]))
        return {path for path, pieces in self._pieces if all(_is_made_of(word, pieces) for word in stem)}

    def _pieces_of(self, source: SourceFile, directive: Directive) -> set[str]:
        """A macro that is just a header's name is left out, since that can be resolved."""
        words = _PIECE.findall(source.text, directive.operand, directive.end)
        for word in words:
            for macro in self._code.macros.definitions(word):
                body = macro.source.text[macro.body_start : macro.directive.end]
                if macro.body.next_token(0)[0] not in ('"', "<") or macro.parameters is not None:
                    new = set(_PIECE.findall(body)).difference(words, macro.parameters or ())
                    words += new
        return set(words)


def _is_made_of(word: str, pieces: set[str]) -> bool:
    ends = {0}
    for start in range(len(word)):
        if start in ends:
            ends.update(start + len(piece) for piece in pieces if word.startswith(piece, start))
    return len(word) in ends
