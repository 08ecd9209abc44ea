"""Matching `word` rules in comments, string literals, text files and the arguments of macros."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.prose import Prose, prose_of
from kpsmigrate.kinds.base import TreeMatcher
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.word.arguments import in_arguments
from kpsmigrate.kinds.word.rule import WordRule
from kpsmigrate.workspace.words import WordFinder

_NEIGHBOUR = 4  # bytes, which hold any character
# In "\nword" the letter before the word belongs to the escape.
_ESCAPE = re.compile(r"\\(?:x[0-9A-Fa-f]+|[0-7]{1,3}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)", re.DOTALL)
_MACRO_FLAG = re.compile(r"(?<![\w/.-])[-/][DU]")
_SKIP_MARK = re.compile(r"kpsmigrate:[ \t]*skip(?:[ \t]*\[[^]\n]*)?")


class WordMatcher(TreeMatcher):
    def __init__(self, rules: Sequence[WordRule], context: Context) -> None:
        self._rules = sorted(rules, key=lambda rule: -len(rule.old))  # the longer match decides
        self._context = context
        self.words = {rule.old for rule in rules}

    def scan(self) -> Iterator[Outcome]:
        context, tree = self._context, self._context.tree
        in_text = [rule for rule in self._rules if "text" in rule.places]
        code = {*tree.sources, *tree.templates}
        paths = [
            path
            for path in filter(context.scanned.__contains__, tree.paths)
            if path in code or any(rule.applies_to(path) for rule in in_text)
        ]
        for path, words in tree.gather(WordFinder(self.words).query, paths).items():
            rules = [rule for rule in self._rules if rule.old in words and rule.applies_to(path)]
            if rules and 0 not in tree.read(path):
                yield from _in_file(context.code.source_file(path), rules, path in code)
        for rule in (rule for rule in self._rules if "arguments" in rule.places):
            yield from in_arguments(context, rule)


def _in_file(source: SourceFile, rules: list[WordRule], is_code: bool) -> Iterator[Outcome]:
    text = source.text
    pieces = list(prose_of(source)) if is_code else [Prose(0, len(text), "text", has_escapes=False)]
    escapes = cache(lambda piece: _escapes(text, piece))
    taken = {offset for mark in _SKIP_MARK.finditer(text) for offset in range(*mark.span())}
    for rule in rules:
        for match in re.finditer(f"(?={re.escape(rule.old)})", text):
            start, end = match.start(), match.start() + len(rule.old)
            index = bisect_right(pieces, start, key=lambda piece: piece.start) - 1
            if index < 0 or end > pieces[index].end or pieces[index].place not in rule.places:
                continue
            if taken.isdisjoint(range(start, end)) and _is_whole(text, start, end, pieces[index], escapes):
                taken.update(range(start, end))
                if rule.message:
                    yield Diagnostic(rule.id, source.path, start, "word-reported", rule.message)
                elif not _is_inside_new(text, start, rule):
                    yield Change(rule.id, source.path, start, (replace(start, end, rule.new),))


def _escapes(text: str, piece: Prose) -> set[int]:
    """The offsets that escape sequences take."""
    found = _ESCAPE.finditer(text, piece.start, piece.end) if piece.has_escapes else ()
    return {offset for escape in found for offset in range(*escape.span())}


def _is_whole(text: str, start: int, end: int, piece: Prose, escapes: Callable[[Prose], set[int]]) -> bool:
    if start in escapes(piece):
        return False
    is_apart = start - 1 in escapes(piece) or follows_flag(text, start)
    before = "" if is_apart else text[max(piece.start, start - _NEIGHBOUR) : start]
    word, after = text[start:end], text[end : end + _NEIGHBOUR]
    joins_before = _is_letter(_character(before, -1)) and _is_letter(_character(word, 0))
    joins_after = _is_letter(_character(word, -1)) and _is_letter(_character(after, 0))
    return not joins_before and not joins_after


def follows_flag(text: str, start: int) -> bool:
    """In `-DWORD`, the letter belongs to the flag."""
    return bool(_MACRO_FLAG.match(text, max(start - len("-D"), 0), start))


def _character(text: str, index: int) -> str:
    """The first or the last, as UTF-8 where it is that and else as Latin-1."""
    if not text:
        return ""
    decoded = text.encode("latin-1").decode(errors="replace")
    return text[index] if decoded[index] == "\ufffd" else decoded[index]


def _is_letter(character: str) -> bool:
    """Chinese and Japanese put no space around a Latin word, so their letters do not lengthen it."""
    return character == "_" or (character.isalnum() and character < "\u2e80")


def _is_inside_new(text: str, start: int, rule: WordRule) -> bool:
    """With `Tensor` to `phi::Tensor`, the new words hold the old one."""
    offsets = (match.start() for match in re.finditer(f"(?={re.escape(rule.old)})", rule.new))
    return any(offset <= start and text.startswith(rule.new, start - offset) for offset in offsets)
