"""Finding the line numbers and stringified names that a change alters, and putting the old ones back.

If the object is then the old one, these are the only differences. A literal that someone wrote is never
put back: a line number is told by preprocessing again with another `__LINE__`.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from kpsmigrate.core.edits import Replacement, splice
from kpsmigrate.verify.verdicts import Respelling

OTHER_LINE = "-D__LINE__=987654321"

_QUOTED = rb""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)++' """
_TOKEN = re.compile(rb"%s | [\w$](?:'?[\w$])*+" % _QUOTED, re.X)
# Newer C libraries write `assert` with the built-in. After `=` it is a default argument: the caller's line.
_BUILTIN_LINE = rb"(?<![\w$=])(?<!=\ )(?P<builtin>__builtin_LINE)\ ?\(\)"
_MARKER_OR_LITERAL = re.compile(
    rb'^\#\ (?P<line>\d+)\ "(?P<file>.*)".* | %s | (?<![\w$])\d(?:\'?\w)*+ | %s' % (_QUOTED, _BUILTIN_LINE),
    re.X | re.M,
)
_WORD = re.compile(rb"(?<![\w$\\])[A-Za-z_$][\w$]*")
_ASSEMBLY = re.compile(rb"\b(?:__)?asm(?:__)?\b")
# An address that the optimiser knows nothing of, so that no code which depends on the name folds away.
_FUNCTION_NAMES = {
    name: b"(*(const char(*)[64])%d)" % (4096 * number)
    for number, name in enumerate((b"__func__", b"__FUNCTION__", b"__PRETTY_FUNCTION__"), 1)
}


class Literal(NamedTuple):
    start: int
    end: int
    text: bytes
    masked: bytes  # as it is with the other `__LINE__`
    file: bytes
    line: int


class Preprocessed:
    def __init__(self, text: bytes, with_other_line: bytes) -> None:
        self.text = text
        self.literals = list(_literals(text, with_other_line))

    @cached_property
    def words(self) -> Counter[bytes]:
        return Counter(_TOKEN.findall(self.text))

    def is_assembly(self, literal: Literal) -> bool:
        statement = self.text.rfind(b";\n", 0, literal.start) + 1
        return bool(_ASSEMBLY.search(self.text, statement, literal.start))


def restore(
    before: Preprocessed, after: Preprocessed, is_written: Callable[[bytes, bytes], bool]
) -> tuple[bytes, list[Respelling]]:
    """`is_written` tells whether two strings may be literals of the sources."""
    replacements, listed = [], []
    for old, new in _aligned(before.literals, after.literals):
        if old.text == new.text:
            continue
        if old.masked == new.masked:
            kind = "line number"
        elif (old.text[1:-1], new.text[1:-1]) == (old.file, new.file):
            kind = "file name"
        elif _follows_code(old, new, before, after) and not is_written(old.masked, new.masked):
            kind = "stringified name"
        else:
            continue
        replacements.append(Replacement(new.start, new.end, old.text))
        texts = (text.decode(errors="replace") for text in (old.text, new.text))
        listed.append(Respelling(kind, f"{os.fsdecode(new.file)}:{new.line}", *texts))
    return splice(after.text, sorted(replacements)), listed


def without_function_names(text: bytes) -> bytes:
    """The compiler proper fills in `__func__` and its kin, so they cannot be put back."""
    lines = text.split(b"\n")
    for index, line in enumerate(lines):
        if b"__func__" in line or b"FUNCTION__" in line:
            lines[index] = _TOKEN.sub(lambda token: _FUNCTION_NAMES.get(token[0], token[0]), line)
    return b"\n".join(lines)


def _literals(text: bytes, with_other_line: bytes) -> Iterator[Literal]:
    """Strings, and the numbers that come from `__LINE__`."""
    matches = list(_MARKER_OR_LITERAL.finditer(text))
    masks = [match[0] for match in _MARKER_OR_LITERAL.finditer(with_other_line) if not match["line"]]
    if len(masks) != sum(not match["line"] for match in matches):
        return  # an `#if` looks at the line
    remaining = iter(masks)
    file, line, position = b"", 1, 0
    for match in matches:
        if match["line"]:
            file, line, position = match["file"], int(match["line"]) - 1, match.end()
        elif (masked := next(remaining)) != match[0] or masked.startswith(b'"') or match["builtin"]:
            line += text.count(b"\n", position, match.start())
            position = match.start()
            value = b"%d" % line if match["builtin"] else match[0]
            yield Literal(position, match.end(), value, masked, file, line)


def _aligned(before: list[Literal], after: list[Literal]) -> Iterator[tuple[Literal, Literal]]:
    """File by file, since includes may have changed places."""
    old_names = _old_names(_by_file(before), _by_file(after))
    groups: dict[bytes, tuple[list[Literal], list[Literal]]] = defaultdict(lambda: ([], []))
    for literal in before:
        groups[literal.file][0].append(literal)
    for literal in after:
        groups[old_names.get(literal.file, literal.file)][1].append(literal)
    for old, new in groups.values():
        if len(old) == len(new):
            yield from zip(old, new, strict=True)
            continue
        matcher = SequenceMatcher(None, [entry.masked for entry in old], [entry.masked for entry in new])
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if old_end - old_start == new_end - new_start:
                yield from zip(old[old_start:old_end], new[new_start:new_end], strict=True)


def _by_file(literals: list[Literal]) -> dict[bytes, list[bytes]]:
    """Without the file's own name."""
    texts = defaultdict(list)
    for literal in literals:
        texts[literal.file].append(literal.masked.replace(literal.file, b""))
    return texts


def _old_names(before: dict[bytes, list[bytes]], after: dict[bytes, list[bytes]]) -> dict[bytes, bytes]:
    """A file that moved goes by its base name, and one that was renamed by its literals, or else its turn."""
    gone = [file for file in before if file not in after]
    names: dict[bytes, bytes] = {}
    tests: tuple[Callable[[bytes, bytes], bool], ...] = (
        lambda old, new: os.path.basename(old) == os.path.basename(new),
        lambda old, new: before[old] == after[new],
        lambda old, new: True,
    )
    for is_same in tests:
        for new in [file for file in after if file not in before and file not in names]:
            if old := next((old for old in gone if is_same(old, new)), None):
                names[new] = old
                gone.remove(old)
    return names


def _follows_code(old: Literal, new: Literal, before: Preprocessed, after: Preprocessed) -> bool:
    """Whether two strings differ only in layout and in names that were renamed outside of strings too."""
    old_rest, new_rest = (re.sub(rb"::|\s", b"", _WORD.sub(b"", entry.masked)) for entry in (old, new))
    old_words, new_words = Counter(_WORD.findall(old.masked)), Counter(_WORD.findall(new.masked))
    is_reordered = old_words == new_words and _WORD.findall(old.masked) != _WORD.findall(new.masked)
    return (
        old_rest == new_rest
        and old_rest.startswith(b'"')
        and not is_reordered
        and not after.is_assembly(new)
        and all(after.words[word] < before.words[word] for word in old_words - new_words)
        and all(after.words[word] > before.words[word] for word in new_words - old_words)
    )
