"""The `from` or `to` of a pattern rule."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, NoReturn

from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, is_identifier, tokens, whole_word_pattern
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.kinds.pattern.items import CLOSERS, LAMBDA_HEAD, LAUNCH, Item
from kpsmigrate.kinds.pattern.levels import Level, Reader
from kpsmigrate.kinds.pattern.precedence import BREAK, COMMA, ROOT, SCOPE, TAIL
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

ANONYMOUS = ("$_", "$$$", "$$$_")
MAX_TOKENS = 250

_CAPTURE = re.compile(r"\$[A-Za-z_]\w*|\$\$\$(?:[A-Za-z_]\w*)?", re.ASCII)
_LITERAL = re.compile(r"""(?s)"[^\s(]*\(.*\)[^\s)]*"|"(?:\\.|[^"\\])*"|'.+'""")


class WrittenName(NamedTuple):
    """A name that starts an operand, with its qualifiers."""

    level: Level
    first: int
    end: int
    spelling: Spelling

    @property
    def position(self) -> int:
        return self.level.items[self.first].start

    @property
    def after(self) -> int:
        """The index of the item after it and its template arguments."""
        return self.end + (self.level.text_at(self.end) == "<" and bool(self.level.items[self.end].inner))

    @property
    def is_called(self) -> bool:
        return self.level.text_at(self.after) in ("(", LAUNCH)

    @property
    def is_macro(self) -> bool:
        return is_macro(self.level.variant, self.spelling.words[-1])


def is_macro(variant: Variant, word: str) -> bool:
    """Going by its spelling where the root does not define it."""
    return word in variant.source.codebase.macros or word == "assert" or (len(word) > 2 and word.isupper())


def names_at(level: Level, first: int) -> list[WrittenName]:
    """For `a::b`: `a` and `a::b`."""
    items = level.items
    if first >= len(items) or not items[first].role.starts:
        return []
    rooted = items[first].role is ROOT
    names: list[WrittenName] = []
    words: tuple[str, ...] = ()
    for index in range(first + rooted, len(items), 2):
        item = items[index]
        if (words and items[index - 1].role is not SCOPE) or item.is_capture or not is_identifier(item.text):
            break
        words += (item.text,)
        names.append(WrittenName(level, first, index + 1, Spelling(words, rooted)))
    return names


def name_start(level: Level, index: int) -> int:
    """From the last word of a name to its first item."""
    items = level.items
    start = index
    while start and items[start].role is TAIL and items[start - 1].text == "::":
        start -= 1 if items[start - 1].role is ROOT else 2
    return start if any(name.end == index + 1 for name in names_at(level, start)) else index


@cache
def _no_code() -> Codebase:
    return Codebase(SourceTree(Project(Path()), []))


class Pattern:
    def __init__(self, table: Table, key: str) -> None:
        self._table, self._key = table, key
        self.text = as_source_text(table.text(key).replace("\r\n", "\n").strip())
        source = SourceFile(_no_code(), "", self.text)
        self.tokens = [token.text for token in tokens(source.code)]
        self._check_tokens(source)
        words = [token for token in self.tokens if is_identifier(token)]
        self.templates = {word for word in words if f"{word}<" in source.code}
        self.level = Reader(Variant(source, source.code), self.templates).top
        self.items = self.level.items
        self.precedence = self.level.precedence(0, len(self.items))
        self.uses = Counter(token for token in self.tokens if token[0] == "$")
        self._check_lists()

    @cached_property
    def is_statement(self) -> bool:
        return not self.items or (self.items[-1].text in (";", "{") and self.items[-1].role is BREAK)

    @cached_property
    def places(self) -> list[tuple[Level, int]]:
        """Every item at every depth, in the order of the text."""
        found = [(level, index) for level in self.level.descendants() for index in range(len(level.items))]
        return sorted(found, key=lambda place: place[0].items[place[1]].start)

    @cached_property
    def names(self) -> list[WrittenName]:
        return [names[-1] for level, index in self.places if (names := names_at(level, index))]

    @cached_property
    def words(self) -> list[str]:
        """What every match spells out, the most telling first. Qualifiers may be spelled otherwise."""
        return [
            item.text for item in _by_rarity(self.places) if is_identifier(item.text) or item.text in KEYWORDS
        ]

    @property
    def has_anchor(self) -> bool:
        return any(not item.is_capture and item.text != "::" for item in self.items)

    @cached_property
    def anchor(self) -> int:
        """The index of the top-level item that the search for a match starts from."""
        top = [(self.level, index) for index in range(len(self.items))]
        return self.items.index(_by_rarity(top)[0])

    @cached_property
    def needle(self) -> re.Pattern[str]:
        """Matches at the anchor of every match, and at few other places."""
        anchor = self.items[self.anchor]
        if anchor.is_string:
            return re.compile('"')
        first, *rest = (token.text for token in tokens(self.level.variant.code, anchor.start))
        head = whole_word_pattern(first) if anchor.is_word else re.escape(first)
        return re.compile(r"\s*".join((head, *map(re.escape, _fixed_tokens(rest)))))

    def fail(self, problem: str) -> NoReturn:
        self._table.fail(f"`{self._key}` {problem}")

    def _check_tokens(self, source: SourceFile) -> None:
        if len(self.tokens) > MAX_TOKENS:
            self.fail(f"has more than {MAX_TOKENS} tokens. Put a capture in the place of its long parts.")
        if source.directives:
            self.fail("holds a `#`. Patterns are for code, and the include kind for #include lines.")
        for _, text in tokens(self.text):
            if text.startswith("//") or (text.startswith("/*") and not text[2:].endswith("*/")):
                self.fail("holds a comment that would take the code after it along. Write /* ... */.")
            if text[0] in "\"'" and not _LITERAL.fullmatch(text):
                self.fail("has a literal that does not end. Add its closing quote.")
        opened: list[str] = []
        for token in self.tokens:
            if "$" in token and not _CAPTURE.fullmatch(token):
                self.fail(f"holds {token}, which is no capture. Write $NAME, or $$$NAME for a list.")
            if token in CLOSERS:
                opened.append(token)
            elif token in CLOSERS.values() and (not opened or CLOSERS[opened.pop()] != token):
                self.fail(f"has a `{token}` that closes nothing. Balance its brackets.")
        if opened:
            self.fail(f"has a `{opened[-1]}` that is never closed. Balance its brackets.")

    def _check_lists(self) -> None:
        for level, index in self.places:
            item = level.items[index]
            if item.is_list_capture and (level is self.level or (index, index + 1) not in level.arguments):
                self.fail(
                    f"has {item.text} outside a list. It stands for whole arguments, as in F({item.text})."
                )
        if self._key == "from" and self.precedence == COMMA:
            self.fail("is a list. Write one expression, type or statement, such as the call around it.")


def _by_rarity(places: list[tuple[Level, int]]) -> list[Item]:
    fixed = [
        item
        for level, index in places
        if not (item := level.items[index]).is_capture
        and item.text not in ("::", LAMBDA_HEAD)
        and not (item.is_word and level.text_at(index + 1) == "::" and _is_fixed_word(level, index + 2))
    ]
    return sorted(fixed, key=lambda item: (not item.is_word, item.text in KEYWORDS, -len(item.text)))


def _is_fixed_word(level: Level, index: int) -> bool:
    return is_identifier(level.text_at(index)) and not level.items[index].is_capture


def _fixed_tokens(following: list[str]) -> Iterator[str]:
    """Up to the first that a match could spell otherwise or leave out."""
    for token in following:
        if is_identifier(token) or token in ("::", "template", ",") or token[0] == '"':
            return
        yield token
