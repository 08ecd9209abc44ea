"""What may need an old name in files that a pass does not change: outside PATH, unread or out of sight."""

import os
from collections.abc import Iterator, Sequence

from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Outcome, Remark
from kpsmigrate.editing.input_checks import objective_cpp, opaque_files
from kpsmigrate.engine.scanning import Scanner
from kpsmigrate.kinds.base import Rule, outside_paths
from kpsmigrate.kinds.context import Context
from kpsmigrate.workspace.project import PYTHON_SUFFIXES
from kpsmigrate.workspace.tree import SourceTree


def unchanged_sites(
    context: Context, rules: Sequence[Rule], found: Sequence[Outcome]
) -> Iterator[Diagnostic]:
    """Blockers for `rules`, which end their old names. `found` holds the outcomes of the pass."""
    tree = context.tree
    refusals = {o.path: o for o in found if isinstance(o, Diagnostic) and not o.rule}
    for rule in rules:
        fixed = {p for p in tree.paths if not context.may_change(p, rule)}
        probe = Scanner(context.probing([rule], fixed))
        yield from _outside_paths(tree, rule, probe.scan_files(None) if fixed else [], fixed)
        readable = (
            [*tree.sources, *objective_cpp(tree)] if rule.reads_cpp else tree.ending_in(PYTHON_SUFFIXES)
        )
        unread = [
            file.diagnostic for file in opaque_files(tree, readable) if file.may_hold(tree, probe.find_words)
        ]
        unread += (diagnostic for path, diagnostic in refusals.items() if probe.find_words(tree.read(path)))
        yield from (diagnostic._replace(rule=rule.id, quiet=True) for diagnostic in unread)


def left_behind(context: Context, rules: Sequence[Rule]) -> Iterator[Diagnostic]:
    """The sites outside PATH of rules whose definitions have the new name already."""
    message = "The definition has its new name, and this site outside PATH has not. Run the rules here too."
    for diagnostic in unchanged_sites(context, rules, ()):
        if diagnostic.code == "outside-paths":
            yield diagnostic._replace(message=message, quiet=False, cause=diagnostic.code)


def _outside_paths(
    tree: SourceTree, rule: Rule, outcomes: list[Outcome], fixed: set[str]
) -> Iterator[Diagnostic]:
    for outcome in outcomes:
        path, offset = outcome[1:3]
        if isinstance(outcome, Remark) or path not in fixed or _is_second_name(tree, path):
            continue
        if not outcome.rule and not isinstance(outcome, Change):
            yield outcome._replace(rule=rule.id, quiet=True)
        else:
            private = Ending.IN_FILE if outcome.ends is Ending.IN_FILE else Ending.NOWHERE
            yield outside_paths(rule.id, path, offset)._replace(ends=private)


def _is_second_name(tree: SourceTree, path: str) -> bool:
    """A link to a file of the root is migrated under that file's own name."""
    location = tree.location(path)
    return os.path.islink(location) and os.path.realpath(location).startswith(tree.disk.root)
