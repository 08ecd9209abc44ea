"""Matching `include` rules: `#include` lines, `__has_include` tests and macros that name a header."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from kpsmigrate.changes import Change, Doubt, Outcome, replace
from kpsmigrate.cpp.directives import operand_of
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.kinds.base import CppMatcher, Deletion
from kpsmigrate.kinds.include.blocks import Line, blocks_of
from kpsmigrate.kinds.include.mentions import header_macros, header_tests
from kpsmigrate.kinds.include.moves import Move, Moves, Problem, as_spelled, on_disk
from kpsmigrate.kinds.include.rewriting import Rewriter
from kpsmigrate.kinds.include.rule import IncludeRule
from kpsmigrate.planning.context import Context
from kpsmigrate.searches import Search

_DELIMITERS = '"<'
_DOTS = ("./", "../")
_DOTTED = frozenset(delimiter + dots for delimiter in _DELIMITERS for dots in _DOTS)


class IncludeMatcher(CppMatcher):
    def __init__(self, rules: Sequence[IncludeRule], context: Context) -> None:
        self._rules = rules
        self._context = context
        self._moves = Moves(rules, context.code)
        self.words = {
            rule.old.rstrip("/").rpartition("/")[2] + separator * rule.is_folder
            for rule in rules
            for separator in "/\\"
        }
        self._inner_folders: set[str] = set()
        if folders := [rule for rule in rules if rule.is_folder]:
            self._inner_folders, starts = _relative_starts(folders, context.tree.paths)
            self.words |= starts

    def foresee(self) -> Iterable[Search]:
        if not any(rule.retire for rule in self._rules):
            return ()
        from kpsmigrate.kinds.include.retiring import OldHeaders

        old = OldHeaders(self._rules, self._context.code)
        return [old.search] if old.aliases else []

    def scan(self, source: Outline, words: Collection[str]) -> Iterator[Outcome]:
        if _DOTTED.issuperset(words) and not self._may_start_inside(source):
            return
        blocks = blocks_of(source)
        moves: dict[Line, Move] = {}
        for line in (line for block in blocks for line in block):
            move = self._moves.of(source.path, line.header)
            if move and line.include.directive.keyword == "include_next":
                problem = "#include_next depends on the order of the include folders. Edit this line by hand."
                yield Doubt(move.rule.id, source.path, line.offset, "include-next", problem)
            elif move and move.problem:
                yield Doubt(move.rule.id, source.path, line.offset, *move.problem)
            elif move:
                moves[line] = move
        if moves:
            yield from Rewriter(source, moves).changes(blocks)
        yield from self._follow_tests(source)
        yield from self._report_macros(source)

    def retire(self, migrated: Context) -> Iterable[Deletion]:
        from kpsmigrate.kinds.include.retiring import retired_headers

        return retired_headers(self._rules, migrated)

    def _may_start_inside(self, source: Outline) -> bool:
        """Whether a file's includes may be looked for inside a rule's folder. Else they must name it."""
        has_include_folders = len(self._context.code.includes.search_path) > 1
        return has_include_folders or source.path.rpartition("/")[0] in self._inner_folders

    def _follow_tests(self, source: Outline) -> Iterator[Outcome]:
        for test, header in header_tests(source):
            move = self._moves.of(source.path, header)
            if move is None:
                continue
            if move.problem or not move.headers:
                dropped = Problem(
                    "include-tested",
                    f"No header takes the place of {header}. Remove this test by hand.",
                )
                yield Doubt(move.rule.id, source.path, test.start(), *(move.problem or dropped))
                continue
            opening, closing = (
                source.text[test.start() : test.start(1)],
                source.text[test.end(1) : test.end()],
            )
            tests = " && ".join(f"{opening}{new}{closing}" for new in move.headers)
            edit = replace(*test.span(), tests if len(move.headers) == 1 else f"({tests})")
            yield Change(move.rule.id, source.path, test.start(), (edit,))

    def _report_macros(self, source: Outline) -> Iterator[Doubt]:
        for macro, header in header_macros(source):
            if (move := self._moves.of(source.path, header)) and self._is_included(macro.name):
                message = f"An #include names {header} through {macro.name}. Edit this definition by hand."
                yield Doubt(move.rule.id, source.path, macro.directive.start, "include-computed", message)

    def _is_included(self, macro: str) -> bool:
        code = self._context.code
        return any(
            directive.keyword == "include" and operand_of(source.text, directive) == macro
            for source in map(code.outline, code.files_holding(macro))
            for directive in source.directives
        )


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
