"""Rewriting the `#include` lines of one file: new names, no new duplicates, sorted blocks still sorted."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kpsmigrate.core.edits import Copy, Edit
from kpsmigrate.core.outcomes import AtomicGroup, Change
from kpsmigrate.cpp.headers.include_order import IncludeOrder
from kpsmigrate.cpp.preprocess.directives import Include
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.headers import Header
from kpsmigrate.editing.include_blocks import Line, is_guarded, is_pasted_code, line_ending, order_of
from kpsmigrate.editing.skip_comments import Skip, read_skips
from kpsmigrate.kinds.include.moves import Move

_TOOL_COMMENT = re.compile(r"NOLINT|IWYU")


class _Entry(NamedTuple):
    """A line as it will be."""

    line: Line  # the one that it comes from
    header: Header
    move: Move | None
    keeps_comment: bool = True


def _as_includes(entries: list[_Entry]) -> list[Include]:
    return [Include(entry.line.include.directive, *entry.header) for entry in entries]


class Rewriter:
    def __init__(self, source: SourceFile, moves: Mapping[Line, Move], order: IncludeOrder) -> None:
        self._source = source
        self._order = order
        tree = source.codebase.tree
        self._skips = read_skips(tree, source.path) if tree.is_source(source.path) else []
        self._skipped = {
            line: move
            for line, move in moves.items()
            if any(skip.exempts(move.rule.id) for skip in self._skips_on(line))
        }
        self._moves = {line: move for line, move in moves.items() if line not in self._skipped}
        self._earlier: dict[str, list[_Entry]] = defaultdict(list)  # by the file that they include
        self._has_dropped_copy = False

    def changes(self, blocks: list[list[Line]]) -> Iterator[Change]:
        changes: list[Change] = []
        for block in blocks:
            entries = [entry for line in block for entry in self._entries(line)]
            if any(line in self._moves for line in block):
                changes += self._block_changes(block, self._arranged(block, entries))
            else:
                for entry in entries:
                    self._earlier[self._identity(entry)].append(entry)
        # A copy may go only if the line that makes it needless is written.
        atomic_groups = (
            (AtomicGroup("include lines", path=self._source.path),) if self._has_dropped_copy else ()
        )
        yield from (change._replace(atomic_groups=atomic_groups) for change in changes)
        for line, move in self._skipped.items():  # these never land, but show that their comments are in use
            edit = self._edit([line], [_Entry(line, header, move) for header in move.headers])
            yield Change(move.rule.id, self._source.path, line.offset, (edit,))

    def _skips_on(self, line: Line) -> list[Skip]:
        return [skip for skip in self._skips if skip.lines[0] <= line.offset < skip.lines[1]]

    def _entries(self, line: Line) -> list[_Entry]:
        move = self._moves.get(line)
        if move is None:
            return [_Entry(line, line.header, None)]
        for_tools = bool(_TOOL_COMMENT.search(self._comment(line)))
        return [_Entry(line, header, move, for_tools or not n) for n, header in enumerate(move.headers)]

    def _arranged(self, block: list[Line], entries: list[_Entry]) -> list[_Entry]:
        order = order_of(self._source, block)
        is_pinned = any(map(self._skips_on, block)) or any(
            e.move and is_pasted_code(self._source, e.header) for e in entries
        )
        if order is None or is_pinned:
            return self._without_duplicates(entries)
        key, first = order
        leading = [entry for entry in entries if entry.line in block[:first]]
        # Of two copies the first stays, so that should be one with a comment, or else the untouched one.
        rest = sorted(
            entries[len(leading) :],
            key=lambda entry: (key(entry.header), not self._comment(entry.line), bool(entry.move)),
        )
        arranged = leading + rest
        must_stay = self._order.matters(
            self._source, block[0].start, _as_includes(entries), _as_includes(arranged)
        )
        return self._without_duplicates(entries if must_stay else arranged)

    def _without_duplicates(self, entries: list[_Entry]) -> list[_Entry]:
        kept = []
        conditionals = self._source.conditionals
        lines = {entry.line for entry in entries}
        for entry in entries:
            copies = self._earlier[self._identity(entry)]
            rivals = [copy for copy in copies if entry.move or (copy.move and copy.line in lines)]
            arms = [conditionals.at(copy.line.offset) for copy in rivals]
            is_covered = arms and conditionals.cover(arms, conditionals.at(entry.line.offset))
            if not (is_covered and is_guarded(self._source, entry.header)):
                kept.append(entry)
                copies.append(entry)
        self._has_dropped_copy |= len(kept) < len(entries)
        return kept

    def _identity(self, entry: _Entry) -> str:
        return self._source.codebase.includes.resolve(self._source.path, *entry.header) or entry.header.name

    def _comment(self, line: Line) -> str:
        return self._source.text[line.header_span[1] : line.end].strip()

    def _block_changes(self, block: list[Line], entries: list[_Entry]) -> Iterator[Change]:
        """One change for each of the shortest runs of lines that no line enters or leaves."""
        places = defaultdict(list)
        for place, entry in enumerate(entries):
            places[entry.line].append(place)
        runs = []
        first = done = placed = reach = 0
        for number, line in enumerate(block):
            placed += len(places[line])
            reach = max(reach, *(place + 1 for place in places[line]), 0)
            if reach == placed:
                runs.append((block[first : number + 1], entries[done:placed]))
                first, done = number + 1, placed
        for lines, becomes in runs:
            moved = [line for line in lines if line in self._moves]
            if not moved and becomes:
                continue
            cause = (moved or [line for line in block if line in self._moves])[0]
            edit = self._edit(lines, becomes)
            yield Change(self._moves[cause].rule.id, self._source.path, cause.offset, (edit,))

    def _edit(self, lines: list[Line], entries: list[_Entry]) -> Edit:
        if len(lines) == len(entries) == 1 and entries[0].keeps_comment:
            return Edit(*lines[0].header_span, (str(entries[0].header).encode("latin-1"),))
        text = self._source.text
        parts: list[bytes | Copy] = []
        for entry in entries:
            start, end = entry.line.header_span
            ending = line_ending(text, entry.line.end - 1)
            parts += (Copy(entry.line.start, start), str(entry.header).encode("latin-1"))
            if entry.keeps_comment:
                parts.append(Copy(end, end + len(text[end : entry.line.end].removesuffix(ending))))
            parts.append(ending.encode())
        if text[lines[-1].end - 1] != "\n":
            parts = parts[:-1]
        return Edit(lines[0].start, lines[-1].end, tuple(parts))
