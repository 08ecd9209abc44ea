"""Matching `include` rules: `#include` lines, `__has_include` tests and macros that name a header."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Outcome
from kpsmigrate.cpp.headers.include_order import IncludeOrder
from kpsmigrate.cpp.headers.reliance import redefines
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.header_mentions import build_files, header_macros, header_tests, includers_of
from kpsmigrate.editing.headers import Header
from kpsmigrate.editing.include_blocks import Line, blocks_of
from kpsmigrate.kinds.base import CppMatcher, Deletion, Revisions
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.include.computed import MAY_COMPUTE_INCLUDE
from kpsmigrate.kinds.include.generators import GENERATED_INCLUDES
from kpsmigrate.kinds.include.moves import Move, Moves, Problem, as_spelled, on_disk
from kpsmigrate.kinds.include.rewriting import Rewriter
from kpsmigrate.kinds.include.rule import IncludeRule
from kpsmigrate.kinds.include.unseen_readers import UnseenReaders
from kpsmigrate.kinds.preview import Preview
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.prefetching import Prefetch

if TYPE_CHECKING:
    from kpsmigrate.kinds.include.losses import Losses

_Repairs = dict[int, tuple[list[Header], Problem | None]]  # by the offset of a line

_DELIMITERS = '"<'
_DOTS = ("./", "../")
_DOTTED = frozenset(delimiter + dots for delimiter in _DELIMITERS for dots in _DOTS)


class IncludeMatcher(CppMatcher):
    def __init__(self, rules: Sequence[IncludeRule], context: Context) -> None:
        self._rules = rules
        self._context = context
        self._moves = Moves(rules, context.code)
        self._order = IncludeOrder(context.code)
        self._unseen = UnseenReaders(context.tree)
        self._mended: dict[tuple[str, int], Move] = {}  # by the place of a line
        self._is_superseded = cache(self._find_superseded)
        self.words = {
            rule.old.rstrip("/").rpartition("/")[2] + (separator if rule.is_folder else "")
            for rule in rules
            for separator in "/\\"
        }
        self._inner_folders: set[str] = set()
        if folders := [rule for rule in rules if rule.is_folder]:
            self._inner_folders, starts = _relative_starts(folders, context.tree.paths)
            self.words |= starts

    def foresee(self) -> Iterable[Prefetch]:
        searches = [Prefetch(GENERATED_INCLUDES, build_files(self._context.tree))]
        if not any(rule.retire for rule in self._rules):
            return searches
        from kpsmigrate.kinds.include.retiring import OldHeaders

        old = OldHeaders(self._rules, self._context.code)
        computed = Prefetch(MAY_COMPUTE_INCLUDE, self._context.code.files)
        return [*searches, old.search, computed] if old.aliases else searches

    def scan(self, source: SourceFile, words: Collection[str]) -> Iterator[Outcome]:
        if _DOTTED.issuperset(words) and not self._may_start_inside(source):
            return
        blocks = blocks_of(source)
        moves: dict[Line, Move] = {}
        for line in (line for block in blocks for line in block):
            move = self._move_of(source.path, line)
            if move and line.include.directive.keyword == "include_next":
                problem = "#include_next depends on the order of the include folders. Edit this line by hand."
                yield Diagnostic(move.rule.id, source.path, line.offset, "include-next", problem)
            elif move and move.problem:
                yield _diagnostic(move.rule, source, line.offset, move.problem)
            elif move:
                moves[line] = move
        if moves:
            ending = {move.rule.id for line, move in moves.items() if self._ends(source, line, move)}
            for change in Rewriter(source, moves, self._order).changes(blocks):
                yield change._replace(ends=Ending.IN_ROOT) if change.rule in ending else change
        yield from self._follow_tests(source)
        yield from self._report_macros(source)

    def audit(self, preview: Preview) -> Revisions:
        own = {rule.id for rule in self._rules}
        by_path = defaultdict(list)
        for change in () if self._context.partial else preview.changes:
            if change.rule in own and self._context.tree.is_source(change.path):
                by_path[change.path].append(change)
        if not by_path:
            return {}
        from kpsmigrate.kinds.include.losses import Losses

        losses, source_file = Losses(preview, self._moves, self._unseen), self._context.code.source_file
        repairs = parallel_map(
            lambda path: self._repairs(source_file(path), by_path[path], losses),
            list(by_path),
            self._context.jobs,
        )
        revised = (
            self._revised(source_file(path), each)
            for path, each in zip(by_path, repairs, strict=True)
            if each
        )
        return {outcome: replacing for revisions in revised for outcome, replacing in revisions.items()}

    def retire(self, migrated: Context) -> Iterable[Deletion]:
        from kpsmigrate.kinds.include.retiring import retired_headers

        return retired_headers(self._rules, migrated)

    def _move_of(self, path: str, line: Line) -> Move | None:
        return self._mended.get((path, line.offset)) or self._moves.of(path, line.header)

    def _repairs(self, source: SourceFile, changes: list[Change], losses: "Losses") -> _Repairs:
        edits = [edit for change in changes for edit in change.edits]
        repairs = {}
        for line in (line for block in blocks_of(source) for line in block):
            is_edited = any(edit.start < line.end and line.start < edit.end for edit in edits)
            if is_edited and (move := self._move_of(source.path, line)) and not move.problem:
                new = losses.mended(source.path, line, move)
                if new.problem or len(new.headers) > len(move.headers):
                    repairs[line.offset] = new.headers, new.problem
        return repairs

    def _revised(self, source: SourceFile, repairs: _Repairs) -> Revisions:
        before = list(self.scan(source, self.words))
        for line in (line for block in blocks_of(source) for line in block if line.offset in repairs):
            if move := self._move_of(source.path, line):
                self._mended[source.path, line.offset] = Move(move.rule, *repairs[line.offset])
        after = list(self.scan(source, self.words))
        gone = [outcome for outcome in before if outcome not in after]
        return dict.fromkeys(gone, ()) | {
            old: [new for new in after if new not in before] for old in gone[:1]
        }

    def _ends(self, source: SourceFile, line: Line, move: Move) -> bool:
        resolve = self._context.code.includes.resolve
        old, new = resolve(source.path, *line.header), (resolve(source.path, *each) for each in move.headers)
        return bool(old) and any(self._is_superseded(old, file) for file in new if file)

    def _find_superseded(self, old: str, new: str) -> bool:
        """Whether the new header is a second definition of the old one's contents, as a copy is."""
        code = self._context.code
        if any(file == new for _, file in code.includes.included_by(old)):
            return False
        closure = code.visibility.closure
        return not closure(new) & code.visibility.bit(old) and redefines(
            code, closure(new) & ~closure(old), old
        )

    def _may_start_inside(self, source: SourceFile) -> bool:
        """Whether a file's includes may be looked for inside a rule's folder. Else they must name it."""
        has_include_folders = len(self._context.code.includes.search_path) > 1
        return has_include_folders or source.path.rpartition("/")[0] in self._inner_folders

    def _follow_tests(self, source: SourceFile) -> Iterator[Outcome]:
        for test, header in header_tests(source):
            move = self._moves.of(source.path, header)
            if move is None:
                continue
            if move.problem or not move.headers:
                dropped = Problem(
                    "include-tested",
                    f"No header takes the place of {header}. Remove this test by hand.",
                )
                yield _diagnostic(move.rule, source, test.start(), move.problem or dropped)
                continue
            opening, closing = (
                source.text[test.start() : test.start(1)],
                source.text[test.end(1) : test.end()],
            )
            tests = " && ".join(f"{opening}{new}{closing}" for new in move.headers)
            edit = replace(*test.span(), tests if len(move.headers) == 1 else f"({tests})")
            yield Change(move.rule.id, source.path, test.start(), (edit,))

    def _report_macros(self, source: SourceFile) -> Iterator[Diagnostic]:
        for macro, header in header_macros(source):
            if (move := self._moves.of(source.path, header)) and includers_of(self._context.code, macro.name):
                message = f"An #include names {header} through {macro.name}. Edit this definition by hand."
                yield Diagnostic(
                    move.rule.id, source.path, macro.directive.start, "include-computed", message
                )


def _diagnostic(rule: IncludeRule, source: SourceFile, offset: int, problem: Problem) -> Diagnostic:
    return Diagnostic(rule.id, source.path, offset, problem.code, problem.message, cause=problem.cause)


def _relative_starts(rules: Sequence[IncludeRule], paths: Sequence[str]) -> tuple[set[str], set[str]]:
    """The folders inside the rules' folders, and how an include can start that reaches in from there."""
    names = [name for rule in rules for name in (rule.old, *(header.name for header in rule.new))]
    inside = re.compile("|".join(re.escape(f"/{name}") for name in names))
    folders: dict[str, set[str]] = {}
    for path in filter(re.compile("|".join(re.escape(on_disk(name)) for name in names)).search, paths):
        folder, _, name = path.rpartition("/")
        folders.setdefault(folder, set()).add(name)
    inner, starts = set(), set()
    for folder, files in folders.items():
        if found := inside.search(as_spelled(f"/{folder}/")):
            below = found.string[found.end() :].split("/")[:-1]
            inner.add(folder)
            starts |= {*_DOTS, *(f"{name}/" for name in below), *map(as_spelled, files)}
    return inner, {delimiter + start for start in starts for delimiter in _DELIMITERS}
