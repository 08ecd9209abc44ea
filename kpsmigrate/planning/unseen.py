"""What may need an old name in files that a pass does not change: outside PATH, unread or out of sight."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from kpsmigrate.changes import Change, Doubt, Ending, Outcome, Remark
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.pasted import ignored_includes, pasted_through_macros
from kpsmigrate.kinds.base import Rule, outside_paths
from kpsmigrate.listing import nested_files, sparse_files
from kpsmigrate.planning.admission import objective_cpp, opaque_files
from kpsmigrate.planning.context import Context
from kpsmigrate.planning.scanning import Scanner
from kpsmigrate.python.modules import PYTHON_SUFFIXES
from kpsmigrate.tree import Tree
from kpsmigrate.words import WordFinder


def unchanged_sites(context: Context, rules: Sequence[Rule], found: Sequence[Outcome]) -> Iterator[Doubt]:
    """Blockers for `rules`, which end their old names. `found` holds the outcomes of the pass."""
    tree = context.tree
    refusals = {o.path: o for o in found if isinstance(o, Doubt) and not o.rule}
    for rule in rules:
        fixed = {p for p in tree.paths if not context.may_change(p, rule)}
        probe = Scanner(context.probing([rule], fixed))
        yield from _outside_paths(tree, rule, probe.scan_files(None) if fixed else [], fixed)
        readable = (
            [*tree.sources, *objective_cpp(tree)] if rule.reads_cpp else tree.ending_in(PYTHON_SUFFIXES)
        )
        unread = [
            file.doubt for file in opaque_files(tree, readable) if file.may_hold(tree, probe.find_words)
        ]
        unread += (doubt for path, doubt in refusals.items() if probe.find_words(tree.read(path)))
        yield from (doubt._replace(rule=rule.id, quiet=True) for doubt in unread)


def left_behind(context: Context, rules: Sequence[Rule]) -> Iterator[Doubt]:
    """The sites outside PATH of rules whose definitions have the new name already."""
    message = "The definition has its new name, and this site outside PATH has not. Run the rules here too."
    for doubt in unchanged_sites(context, rules, ()):
        if doubt.code == "outside-paths":
            yield doubt._replace(message=message, quiet=False, cause=doubt.code)


def _outside_paths(tree: Tree, rule: Rule, outcomes: list[Outcome], fixed: set[str]) -> Iterator[Doubt]:
    for outcome in outcomes:
        path, offset = outcome[1:3]
        if isinstance(outcome, Remark) or path not in fixed or _is_second_name(tree, path):
            continue
        if not outcome.rule and not isinstance(outcome, Change):
            yield outcome._replace(rule=rule.id, quiet=True)
        else:
            private = Ending.IN_FILE if outcome.ends is Ending.IN_FILE else Ending.NOWHERE
            yield outside_paths(rule.id, path, offset)._replace(ends=private)


def _is_second_name(tree: Tree, path: str) -> bool:
    """A link to a file of the root is migrated under that file's own name."""
    location = tree.location(path)
    return os.path.islink(location) and os.path.realpath(location).startswith(tree.disk.root)


class OutOfSight:
    """Files under the root that its listing does not hold."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def needing(self, words: Sequence[str], is_code: Callable[[str], bool]) -> tuple[str, str] | None:
        """A file that may need something with these words, and what to do about it."""
        tree = self._tree
        if absent := next(filter(is_code, self._sparse), None):
            return absent, "That file is outside the sparse checkout. Run `git sparse-checkout disable`."
        if tree.closed_folders:
            return tree.closed_folders[0], "That folder cannot be read. Make it readable."
        question = WordFinder(words).naming
        for advice, paths in self._unlisted(is_code):
            found = tree.gather(question, paths)
            users = [path for path, held in found.items() if held.issuperset(words[-1:])]
            if users and set(words) <= set().union(*found.values()):
                return users[0], advice
        return None

    def _unlisted(self, is_code: Callable[[str], bool]) -> Iterator[tuple[str, list[str]]]:
        for folder, paths in self._nested.items():
            advice = f"That file is in the repository {folder}. Migrate it there, with --partial."
            yield advice, list(filter(is_code, paths))
        yield from self._included if is_code("main.cc") else ()

    @cached_property
    def _included(self) -> list[tuple[str, list[str]]]:
        tree = self._tree
        ignored = "It is included, and git ignores it. Track it, or delete it if the build makes it anew."
        computed = "An #include reaches it through a macro. Add its suffix to `suffixes`."
        return [
            (ignored, sorted(set(ignored_includes(tree)))),
            (computed, sorted(set(pasted_through_macros(Codebase(tree))))),
        ]

    @cached_property
    def _sparse(self) -> list[str]:
        return sparse_files(self._tree.project.root)

    @cached_property
    def _nested(self) -> dict[str, list[str]]:
        return nested_files(self._tree.project.root)
