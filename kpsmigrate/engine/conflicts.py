"""Deciding which changes land: tied ones together, whole ones only, and none that would break the code."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple, Protocol

from kpsmigrate.core.grouping import connected
from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.core.reasons import Reason
from kpsmigrate.core.rule_ids import shown_id
from kpsmigrate.core.text import cite
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.editing.composition import Composition, Placed, compose_files
from kpsmigrate.engine.redundancy import Rewritten
from kpsmigrate.engine.syntax_check import breaking_changes
from kpsmigrate.engine.wholes import Held, Wholes
from kpsmigrate.kinds.base import Deletion, Revisions
from kpsmigrate.kinds.rule_ids import with_shown_ids
from kpsmigrate.workspace.tree import SourceTree

# Accepts or skips changes that land together, or files that are deleted together.
Reviewer = Callable[[Sequence[Change] | Sequence[Deletion], SourceTree], bool]
# Answers for a doubtful site: with a change, with nothing if the rule does not mean it, or with the doubt.
Arbiter = Callable[[Diagnostic, SourceTree], Sequence[Outcome]]


class Auditor(Protocol):
    def __call__(self, changes: Sequence[Change], compositions: Mapping[str, Composition]) -> Revisions:
        """What must take the place of some changes, given the tree that they would all leave."""


class Judges(NamedTuple):
    exempt: Callable[[Sequence[Outcome]], set[Outcome]]  # these are dropped without a finding
    audit: Auditor | None = None
    review: Reviewer | None = None
    arbitrate: Arbiter | None = None
    partial: bool = False  # whether a change may land that is not whole


class Settlement(NamedTuple):
    changes: list[Change]
    replacements: dict[str, list[Placed]]
    diagnostics: list[Diagnostic]
    held: list[Held]
    dropped_rules: set[str]  # those that would end the old name, and of which nothing lands


def settle(tree: SourceTree, outcomes: Sequence[Outcome], judges: Judges) -> Settlement:
    """Each round replaces some outcomes, until no judge objects to the rest."""
    code, exempt = Codebase(tree), judges.exempt(outcomes)
    review, asked = judges.review, set[Diagnostic]()
    wholes = Wholes(() if judges.partial else outcomes)
    while True:
        groups, diagnostics, held = _sift(tree, outcomes, exempt, wholes)
        changes = [change for group in groups for change in group]
        compositions = compose_files(tree, changes)
        revisions: Revisions = (
            _answers(tree, held, judges.arbitrate, asked)
            or {c: [diagnostic] for item in compositions.items() for c, diagnostic in _faults(code, *item)}
            or (judges.audit(changes, compositions) if judges.audit else {})
        )
        if not revisions and review:
            refused = (group for group in groups if not review(with_shown_ids(group), tree))
            revisions, review = {change: () for group in refused for change in group}, None
        if not revisions:
            replacements = {path: composition.replacements for path, composition in compositions.items()}
            dropped = wholes.rules - {change.rule for change in changes}
            return Settlement(changes, replacements, diagnostics, held, dropped)
        outcomes = [new for outcome in outcomes for new in revisions.get(outcome, (outcome,))]
        exempt |= judges.exempt([new for replacing in revisions.values() for new in replacing])


def diagnostic_about(change: Change, code: Reason, message: str, cause: str = "") -> Diagnostic:
    """What a change becomes when it cannot land. It holds back the changes that are tied to it."""
    return Diagnostic(
        change.rule, change.path, change.offset, code, message, change.atomic_groups, cause=cause
    )


def _sift(
    tree: SourceTree, outcomes: Sequence[Outcome], exempt: Collection[Outcome], wholes: Wholes
) -> tuple[list[list[Change]], list[Diagnostic], list[Held]]:
    """The groups that may land, the doubts to report beside them, and the changes that are not whole."""
    groups, diagnostics, skipped = _tied_groups(tree, outcomes, exempt)
    rewritten = Rewritten((change for group in groups for change in group), diagnostics)
    diagnostics = [diagnostic for diagnostic in diagnostics if diagnostic not in rewritten]
    held: list[Held] = []
    if wholes:
        groups, held = wholes.hold_back(tree, wholes.join(groups), diagnostics, skipped)
    blocking = {site for each in held for site in each.sites}
    return (
        groups,
        [diagnostic for diagnostic in diagnostics if not diagnostic.quiet and diagnostic not in blocking],
        held,
    )


def _answers(
    tree: SourceTree, held: list[Held], arbitrate: Arbiter | None, asked: set[Diagnostic]
) -> Revisions:
    """Nobody is asked about a change that would wait whatever the answers."""
    if arbitrate is None:
        return {}
    open_cases = (each for each in held if all(map(_can_be_answered, each.sites)))
    sites = [site for each in open_cases for site in each.sites if site not in asked]
    asked.update(sites)
    return {site: arbitrate(site, tree) for site in sites}


def _can_be_answered(site: Diagnostic) -> bool:
    return bool(site.fix) or not site.quiet or site.code in ("implicit-use", "token-paste")


def _faults(code: Codebase, path: str, composition: Composition) -> Iterator[tuple[Change, Diagnostic]]:
    for pair in composition.conflicts:
        for change, other in (pair, pair[::-1]):
            cause = f"The rule {shown_id(other.rule)!r} edits this text too."
            advice = "Run the rules one after another, or edit it by hand."
            yield change, diagnostic_about(change, "overlap", f"{cause} {advice}")
    for change in () if composition.conflicts else breaking_changes(code, path, composition.replacements):
        message = "The edit would add a syntax error here. Correct the rule's `to`, or edit this by hand."
        yield change, diagnostic_about(change, "syntax-error", message)


def _tied_groups(
    tree: SourceTree, outcomes: Sequence[Outcome], exempt: Collection[Outcome]
) -> tuple[list[list[Change]], list[Diagnostic], list[Change]]:
    """The changes that land together, the doubts, and the changes that an exemption keeps from landing."""
    groups = []
    diagnostics: list[Diagnostic] = []
    skipped: list[Change] = []
    for group in connected(outcomes, attrgetter("atomic_groups")):
        wanted = [outcome for outcome in group if outcome not in exempt] if exempt else group
        changes = [outcome for outcome in wanted if isinstance(outcome, Change)]
        if len(changes) == len(group):
            groups.append(changes)
            continue
        blockers = [outcome for outcome in wanted if isinstance(outcome, Diagnostic)]
        diagnostics += blockers
        if len(wanted) < len(group):
            skipped += (outcome for outcome in group if isinstance(outcome, Change))
        elif changes:
            blocker = blockers[0]
            place = cite(blocker.path, tree.read(blocker.path), blocker.offset)
            message = f"This must change together with {place}, which stays: {blocker.message}"
            diagnostics += (diagnostic_about(change, "held-back", message) for change in changes)
    return groups, diagnostics, skipped
