"""Matching `file` rules: the moves themselves, and all that must change with them."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain

from kpsmigrate.core.outcomes import Change, Ending, Outcome
from kpsmigrate.editing.header_mentions import build_files
from kpsmigrate.kinds.base import TreeMatcher, outside_paths
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.file.build.build import Build
from kpsmigrate.kinds.file.build.listing import BuildSites
from kpsmigrate.kinds.file.following import Follower
from kpsmigrate.kinds.file.guards import guard_changes
from kpsmigrate.kinds.file.includes import IncludeSites
from kpsmigrate.kinds.file.moves import Moves
from kpsmigrate.kinds.file.paths import folder_of, name_of
from kpsmigrate.kinds.file.rule import FileRule
from kpsmigrate.kinds.file.unseen import unseen_needs
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.words import WordFinder

_FEW_FILES = 100  # for which each worker would read the same headers to no gain


class FileMatcher(TreeMatcher):
    def __init__(self, rules: Sequence[FileRule], context: Context) -> None:
        self._rules = {rule.id: rule for rule in rules}
        self._context = context
        self._notes: list[str] = []
        self.words = {as_spelled(name_of(rule.old.rstrip("/"))) for rule in rules}

    def scan(self) -> Iterator[Outcome]:
        context = self._context
        moves = Moves(list(self._rules.values()), context.tree)
        yield from moves.refusals
        yield from () if context.partial else unseen_needs(moves, context.code)
        moving = {rule.id for rule in moves.rules.values()}
        for outcome in self._sites(moves):
            if context.may_change(outcome.path, self._rules[outcome.rule]):
                yield outcome
            elif outcome.rule in moving and not os.path.islink(context.tree.location(outcome.path)):
                yield outside_paths(*outcome[:3])._replace(ends=outcome.ends)
        self._notes += _misspellings(moves)

    def notes(self) -> list[str]:
        return self._notes

    def _sites(self, moves: Moves) -> Iterator[Outcome]:
        code, tree = self._context.code, self._context.tree
        for old, new in moves.targets.items():
            yield Change(moves.rules[old].id, old, 0, (), ends=Ending.IN_ROOT, moves_to=new)
        build = Build(moves)
        includes = IncludeSites(moves, code, Follower(moves, code, build))
        readers = [*tree.sources, *build_files(tree), *tree.ending_in((".mm",))]
        mentioning = tree.gather(WordFinder(includes.words | includes.macros.words).query, readers)
        paths = [path for path in dict.fromkeys(readers) if path in mentioning or path in moves.targets]
        tree.hold(paths)  # edits are offsets, which hold only for the bytes that were scanned
        jobs = self._context.jobs if len(paths) > _FEW_FILES else 1
        yield from chain.from_iterable(parallel_map(lambda path: list(includes.in_file(path)), paths, jobs))
        yield from guard_changes(moves, self._context)
        entries = BuildSites(build, code)
        yield from (each for each in entries.outcomes() if not includes.macros.is_header_at(*each[1:3]))
        self._notes += entries.notes


def _misspellings(moves: Moves) -> Iterator[str]:
    """A rule whose paths lie in no folder of the root is a library's."""
    files, folders = moves.before.files, moves.before.folders
    for rule in moves.idle_rules:
        old, new = rule.old.rstrip("/"), rule.new.rstrip("/")
        if rule.old in folders:
            yield f"{old} is a folder. To move it, end `from` and `to` in a slash."
        elif "/" in old and folder_of(old) in folders and new not in files and new not in folders:
            yield f"neither {rule.old} nor {rule.new} is in the root. Check the spelling of `from`."
