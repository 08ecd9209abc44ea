"""Deciding which changes land: tied ones together, and none that collide."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kpsmigrate.changes import Change, Doubt, Locator, Outcome, Replacement
from kpsmigrate.grouping import connected
from kpsmigrate.planning.composing import compose
from kpsmigrate.tree import Tree

Reviewer = Callable[[Sequence[Change], Tree], bool]


class Settlement(NamedTuple):
    changes: list[Change]
    replacements: dict[str, list[tuple[Replacement, str]]]
    doubts: list[Doubt]


def settle(tree: Tree, outcomes: Sequence[Outcome], review: Reviewer | None = None) -> Settlement:
    """`review` accepts or skips each group of changes that could land."""
    while True:
        groups, doubts = _landing_groups(tree, outcomes)
        changes = [change for group in groups for change in group]
        compositions = {path: compose(tree.read(path), held) for path, held in _by_path(changes).items()}
        rivals = {
            change: other
            for composition in compositions.values()
            for pair in composition.conflicts
            for change, other in (pair, pair[::-1])
        }
        if rivals:
            outcomes = [*doubts, *(_overlap(c, rivals[c]) if c in rivals else c for c in changes)]
        elif review:
            outcomes = [*doubts, *(change for group in groups if review(group, tree) for change in group)]
            review = None
        else:
            replacements = {path: composition.replacements for path, composition in compositions.items()}
            return Settlement(changes, replacements, [doubt for doubt in doubts if not doubt.quiet])


def doubt_about(change: Change, code: str, message: str, quiet: bool = False) -> Doubt:
    """What a change becomes when it cannot land. It holds back the changes that are tied to it."""
    return Doubt(change.rule, change.path, change.offset, code, message, change.ties, quiet)


def _overlap(change: Change, other: Change) -> Doubt:
    message = (
        f"The rule {other.rule!r} edits this text too. Run the rules one after another, or edit it by hand."
    )
    return doubt_about(change, "overlap", message)


def _by_path(changes: Iterable[Change]) -> dict[str, list[Change]]:
    grouped = defaultdict(list)
    for change in changes:
        grouped[change.path].append(change)
    return grouped


def _landing_groups(tree: Tree, outcomes: Sequence[Outcome]) -> tuple[list[list[Change]], list[Doubt]]:
    groups = []
    doubts: list[Doubt] = []
    for group in connected(outcomes, lambda outcome: outcome.ties):
        changes = [outcome for outcome in group if isinstance(outcome, Change)]
        if len(changes) == len(group):
            groups.append(changes)
            continue
        blockers = [outcome for outcome in group if isinstance(outcome, Doubt)]
        blocker = blockers[0]
        doubts += blockers
        if changes:
            line, _ = Locator(tree.read(blocker.path))(blocker.offset)
            message = f"This must change together with {blocker.path}:{line}, which stays: {blocker.message}"
            doubts += (doubt_about(change, "held-back", message) for change in changes)
    return groups, doubts
