"""Where macros may be defined, found without lexing: some of these stand in comments or strings."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, chain

from kpsmigrate.core.edits import Replacement, splice
from kpsmigrate.cpp.preprocess.lexer import lex_directive
from kpsmigrate.cpp.preprocess.raw_patterns import anchored, directive_end, may_follow_hash
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.words import WordFinder

_DEFINE = anchored("define", r"(?=[\s\\/]) ([\w$\x80-\xff]+)")
_PASTE = re.compile(rb"\b(\w++)[\s\\]*+##[\s\\]*+(?=(\w*))")


def _definitions(data: bytes) -> list[tuple[str, bytes]]:
    matches = (match for match in _DEFINE.matches(data) if may_follow_hash(data, match.start()))
    return [(match[1].decode("latin-1"), _body(data, match.end())) for match in matches]


def _body(data: bytes, start: int) -> bytes:
    """With its parameters and literals, and without comments."""
    body = data[start : directive_end(data, start)]
    comments = lex_directive(body.decode("latin-1")).comments if b"/" in body else []
    return splice(body, [Replacement(*span, b" ") for span in comments]) if comments else body


DEFINITIONS = FileQuery(_definitions, "definitions")


class RawMacros:
    """From each file's answer to `DEFINITIONS`."""

    def __init__(self, definitions: dict[str, list[tuple[str, bytes]]]) -> None:
        self._bodies = [body for found in definitions.values() for _, body in found]
        self._places = [(name, path) for path, found in definitions.items() for name, _ in found]
        paths = defaultdict(list)
        for name, path in self._places:
            paths[name].append(path)
        self.paths: dict[str, list[str]] = dict(paths)  # one for each definition of a name

    def holders(self, words: Iterable[str]) -> list[tuple[str, str]]:
        """The name and path of each definition whose text holds one of the words."""
        return list(dict.fromkeys(self._places[number] for number in self._holding(words)))

    def bodies_holding(self, words: Iterable[str]) -> list[tuple[str, bytes]]:
        return [(self._places[number][0], self._bodies[number]) for number in self._holding(words)]

    def _holding(self, words: Iterable[str]) -> Iterable[int]:
        text, ends = self._joined
        return dict.fromkeys(bisect_right(ends, start) for start, _ in WordFinder(words).whole_words(text))

    def pasting(self, word: bytes) -> list[tuple[str, str]]:
        """The name and path of each definition that has a part of the word beside a `##`."""
        return list(dict.fromkeys(place for place, texts in self._pastes if any(t in word for t in texts)))

    @cached_property
    def joining(self) -> list[tuple[str, str]]:
        """Those that paste nothing but their parameters and underscores."""
        return list(dict.fromkeys(place for place, texts in self._pastes if not texts))

    @cached_property
    def _pastes(self) -> list[tuple[tuple[str, str], set[bytes]]]:
        """Each definition with a `##` between words, and the fixed text that it pastes."""
        found = []
        for place, body in zip(self._places, self._bodies, strict=True):
            pairs = [pair for pair in _PASTE.findall(body) if all(pair)] if b"##" in body else []
            if pairs:
                parameters = re.findall(rb"\w+", body.partition(b")")[0]) if body.startswith(b"(") else []
                found.append((place, set(chain.from_iterable(pairs)) - {*parameters, b"_", b"__VA_ARGS__"}))
        return found

    @cached_property
    def _joined(self) -> tuple[bytes, list[int]]:
        return b"\n".join(self._bodies), list(accumulate(len(body) + 1 for body in self._bodies))

    @cached_property
    def unbalanced(self) -> list[str]:
        """The names with a definition whose braces do not pair up."""
        bodies = zip(self._places, self._bodies, strict=True)
        return list(dict.fromkeys(name for (name, _), body in bodies if body.count(b"{") != body.count(b"}")))
