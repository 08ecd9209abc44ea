"""Deciding which changes land: tied ones together, and none that collide or break the syntax."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from kpsmigrate.changes import Change, Doubt, Locator, Outcome
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.grouping import connected
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.planning.composing import Composition, Placed, compose
from kpsmigrate.planning.ids import shown_id, with_shown_ids
from kpsmigrate.planning.soundness import breaking_changes
from kpsmigrate.tree import Tree

# Accepts or skips changes that land together, or files that are deleted together.
Reviewer = Callable[[Sequence[Change] | Sequence[Deletion], Tree], bool]


class Settlement(NamedTuple):
    changes: list[Change]
    replacements: dict[str, list[Placed]]
    doubts: list[Doubt]


def settle(
    tree: Tree, outcomes: Sequence[Outcome], review: Reviewer | None = None, exempt: Collection[Outcome] = ()
) -> Settlement:
    """What is `exempt` is dropped without a finding, along with the changes that are tied to it."""
    code = Codebase(tree)
    groups, doubts = _landing_groups(tree, outcomes, exempt)
    while True:
        changes = [change for group in groups for change in group]
        compositions = {path: compose(tree.read(path), held) for path, held in _by_path(changes).items()}
        if faults := dict(fault for item in compositions.items() for fault in _faults(code, *item)):
            groups, more = _landing_groups(tree, [faults.get(change, change) for change in changes], ())
            doubts += more
        elif review:
            groups = [group for group in groups if review(with_shown_ids(group), tree)]
            review = None
        else:
            replacements = {path: composition.replacements for path, composition in compositions.items()}
            return Settlement(changes, replacements, [doubt for doubt in doubts if not doubt.quiet])


def doubt_about(change: Change, code: str, message: str, quiet: bool = False) -> Doubt:
    """What a change becomes when it cannot land. It holds back the changes that are tied to it."""
    return Doubt(change.rule, change.path, change.offset, code, message, change.ties, quiet)


def _faults(code: Codebase, path: str, composition: Composition) -> Iterator[tuple[Change, Doubt]]:
    for pair in composition.conflicts:
        for change, other in (pair, pair[::-1]):
            cause = f"The rule {shown_id(other.rule)!r} edits this text too."
            advice = "Run the rules one after another, or edit it by hand."
            yield change, doubt_about(change, "overlap", f"{cause} {advice}")
    for change in () if composition.conflicts else breaking_changes(code, path, composition.replacements):
        message = "The edit would add a syntax error here. Correct the rule's `to`, or edit this by hand."
        yield change, doubt_about(change, "syntax-error", message)


def _by_path(changes: Iterable[Change]) -> dict[str, list[Change]]:
    grouped = defaultdict(list)
    for change in changes:
        grouped[change.path].append(change)
    return grouped


def _landing_groups(
    tree: Tree, outcomes: Sequence[Outcome], exempt: Collection[Outcome]
) -> tuple[list[list[Change]], list[Doubt]]:
    groups = []
    doubts: list[Doubt] = []
    for group in connected(outcomes, attrgetter("ties")):
        wanted = [outcome for outcome in group if outcome not in exempt] if exempt else group
        changes = [outcome for outcome in wanted if isinstance(outcome, Change)]
        if len(changes) == len(group):
            groups.append(changes)
            continue
        blockers = [outcome for outcome in wanted if isinstance(outcome, Doubt)]
        doubts += blockers
        if changes and len(wanted) == len(group):
            blocker = blockers[0]
            line, _ = Locator(tree.read(blocker.path))(blocker.offset)
            message = f"This must change together with {blocker.path}:{line}, which stays: {blocker.message}"
            doubts += (doubt_about(change, "held-back", message) for change in changes)
    return groups, doubts
