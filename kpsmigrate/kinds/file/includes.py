"""The places that name a header: `#include` lines, tests, macros, and lines that are to be generated."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse

from kpsmigrate.core.edits import Copy, Edit, Span, replace
from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.include_order import IncludeOrder
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.header_mentions import INCLUDE_IN_STRING, header_tests
from kpsmigrate.editing.headers import Header
from kpsmigrate.editing.include_blocks import Line, blocks_of, is_pasted_code, line_ending, order_of
from kpsmigrate.editing.prose import Prose, prose_of
from kpsmigrate.editing.skip_comments import read_skips
from kpsmigrate.kinds.file.following import Follower, Verdict
from kpsmigrate.kinds.file.macros import MacroSites
from kpsmigrate.kinds.file.moves import Layout, Moves
from kpsmigrate.kinds.file.paths import folder_before, name_of
from kpsmigrate.kinds.include.moves import as_spelled, on_disk

_IMPORT = re.compile(r'#\s*import\s*["<]([^"<>\n]+)')  # Objective-C's
_PATH_IN_LITERAL = re.compile(r'"(?:\.{0,2}/)*+([^"\s/\\]++/[^"\s\\]++)\\?"')
_STRINGS: Memo[None, list[Prose]] = Memo()


class IncludeSites:
    def __init__(self, moves: Moves, code: Codebase, follower: Follower) -> None:
        self._moves, self._code, self._follower = moves, code, follower
        paths = (
            *moves.targets,
            *moves.targets.values(),
            *(rule.old.rstrip("/") for rule in moves.idle_rules),
        )
        folders = (rule.old.rstrip("/") for rule in moves.folder_rules)
        self.macros = MacroSites(moves, code, follower)
        self._data_files = Layout(filterfalse(code.tree.is_source, moves.targets))
        self.words = {as_spelled(name_of(path)) for path in (*paths, *folders)}
        if moves.folder_rules or moves.emptied:  # a path may lead out of a folder that moves or goes
            self.words.add("..")

    @cached_property
    def _order(self) -> IncludeOrder:
        return IncludeOrder(self._code)

    def in_file(self, path: str) -> Iterator[Outcome]:
        tree = self._code.tree
        if 0 in tree.read(path):
            return
        if not tree.is_source(path):
            yield from self._in_other(path)
            return
        source = self._code.source_file(path)
        yield from self._in_source(source)
        yield from self._in_literals(source) if self._data_files.files else ()

    def _in_literals(self, source: SourceFile) -> Iterator[Diagnostic]:
        """A program may open a file by its path. Where that path starts is only known when it runs."""
        for match in _PATH_IN_LITERAL.finditer(source.text):
            start, ending = match.start(1), on_disk(match[1])
            for old in self._data_files.ending_in(ending)[:1]:
                rule, new = self._moves.rules[old], self._moves.targets[old]
                if folder_before(new, ending) is None and _is_in_string(source, start):
                    message = f"This spells the path of {old}. Give it a `word` rule, or add a skip comment."
                    yield Diagnostic(rule.id, source.path, start, "spelled-elsewhere", message)

    def _in_source(self, source: SourceFile) -> Iterator[Outcome]:
        for block in blocks_of(source):
            yield from self._in_block(source, block)
        for test, header in header_tests(source):
            yield from _outcomes(source.path, test.span(1), self._follow(source.path, header))
        yield from self.macros.in_source(source, self.words)
        for match in INCLUDE_IN_STRING.finditer(source.text):
            if not _is_directive(source, match.start()) and _is_in_string(source, match.start()):
                yield from self._generated(source.path, match)

    def _in_other(self, path: str) -> Iterator[Outcome]:
        """A generator, a template, or code in a language that includes headers too."""
        text = self._code.tree.read(path).decode("latin-1")
        yield from self.macros.in_build_file(path, text, self.words)
        for match in (*INCLUDE_IN_STRING.finditer(text), *_IMPORT.finditer(text)):
            if text.startswith(('"', ">", '\\"'), match.end()):
                yield from self._generated(path, match)

    def _follow(self, includer: str, header: Header, is_generated: bool = False) -> Verdict | None:
        parts = header.with_slashes().name.split("/")
        if includer in self._moves.targets or self._moves.idle_rules or not self.words.isdisjoint(parts):
            return self._follower.follow(includer, header, is_generated)
        return None

    def _generated(self, path: str, match: re.Match[str]) -> Iterator[Outcome]:
        header = Header(match[1], match.string[match.start(1) - 1] == '"')
        verdict = self._follow(path, header, is_generated=True)
        if verdict and verdict.code != "include-hidden":
            edit = verdict.header and replace(*match.span(1), verdict.header.name)
            yield verdict.outcome(path, match.start(), edit)

    def _in_block(self, source: SourceFile, block: list[Line]) -> Iterator[Outcome]:
        verdicts = {line: verdict for line in block if (verdict := self._follow(source.path, line.header))}
        for line, verdict in verdicts.items():
            if line.include.directive.keyword == "include_next":
                message = "#include_next depends on the order of the include folders. Edit this line by hand."
                verdicts[line] = Verdict(verdict.rule, None, "include-next", message)
            yield from _outcomes(source.path, line.header_span, verdicts[line])
        headers = {line: verdict.header for line, verdict in verdicts.items() if verdict.header}
        is_sure = headers and not any(verdict.code for verdict in verdicts.values())
        if is_sure and (edit := self._sorting(source, block, headers)):
            yield Change(next(iter(verdicts.values())).rule.id, source.path, edit.start, (edit,))

    def _sorting(self, source: SourceFile, block: list[Line], headers: dict[Line, Header]) -> Edit | None:
        """A sorted block stays sorted, unless the order of its headers matters."""
        text, order = source.text, order_of(source, block)
        skips = (skip.lines for skip in read_skips(self._code.tree, source.path))
        if order is None or any(start < block[-1].end and block[0].start < end for start, end in skips):
            return None
        key, first = order
        arranged = [
            *block[:first],
            *sorted(block[first:], key=lambda line: key(headers.get(line, line.header))),
        ]
        places = [place for place, line in enumerate(arranged) if line != block[place]]
        if not places or any(is_pasted_code(source, line.header) for line in headers):
            return None
        before, after = ([line.include for line in lines] for lines in (block, arranged))
        if self._order.matters(source, block[0].start, before, after):
            return None
        run = slice(places[0], places[-1] + 1)
        parts: list[bytes | Copy] = []
        for line, slot in zip(arranged[run], block[run], strict=True):
            parts.append(Copy(line.start, line.start + len(text[line.start : line.end].rstrip("\r\n"))))
            if text[slot.end - 1] == "\n":
                parts.append(line_ending(text, slot.end - 1).encode())
        return Edit(block[run][0].start, block[run][-1].end, tuple(parts))


def _is_directive(source: SourceFile, offset: int) -> bool:
    directive = source.directive_at(offset)
    return directive is not None and directive.start == offset


def _is_in_string(source: SourceFile, offset: int) -> bool:
    known = source.memos[_STRINGS]
    if None not in known:
        known[None] = [piece for piece in prose_of(source) if piece.place == "strings"]
    return any(piece.start <= offset < piece.end for piece in known[None])


def _outcomes(path: str, span: Span, verdict: Verdict | None) -> Iterator[Outcome]:
    if verdict:
        yield verdict.outcome(path, span[0], verdict.header and replace(*span, str(verdict.header)))
