"""The guard against applying rules to their own output, as `F($A, $B)` to `F($B, $A)` would be.

After such a run the edited files are scanned again. What matches then is an echo of the run: it is
recorded by its text, and later runs leave it alone. Code that arrives afterwards is still migrated.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.engine.applied_record import STATE_FILE, Echoes, digest
from kpsmigrate.engine.conflicts import diagnostic_about
from kpsmigrate.kinds.base import Rule
from kpsmigrate.workspace.tree import SourceTree

_MOST_PAIRS = 40_000  # of rules; scanning the edited files again is quicker than comparing more
_LEFT = (
    "{} were migrated by an earlier run, and stay: these rules match their own output, so a repeat "
    f"would change them again. `kpsmigrate undo` takes that run back; {STATE_FILE} is its record."
)
_ONCE = (
    "these rules match their own output, so they must be applied once only. "
    f"{STATE_FILE} guards against a repeat in this checkout, but not in another."
)
_UNSURE = (
    "An earlier run migrated this file, and what it wrote was edited since, so this may be migrated already. "
    "Check it, then edit it by hand or add a skip comment."
)


class _Pass(NamedTuple):
    rules: Sequence[Rule]
    edited: set[tuple[str, str]]  # each rule with each file
    unmigrated: dict[tuple[str, str], Counter[str]]  # skipped or declined: these match again, but are no echo


class RepeatGuard:
    def __init__(self, tree: SourceTree) -> None:
        self._echoes = Echoes(tree)
        self._passes: list[_Pass] = []
        self._left: Counter[str] = Counter()
        self.state: dict[str, bytes] = {}

    def screen(
        self, tree: SourceTree, rules: Sequence[Rule], outcomes: Sequence[Outcome]
    ) -> tuple[set[Change], dict[Outcome, Diagnostic]]:
        """The changes that would repeat an earlier run, and doubts in place of those that might."""
        repeats: set[Change] = set()
        unsure: dict[Outcome, Diagnostic] = {}
        for (rule, path), changes in _grouped(outcomes).items() if self._echoes else ():
            if known := self._echoes.of(_with_id(rules, rule), path):
                sites = {change: _site(tree, change) for change in changes}
                repeats.update(change for change, site in sites.items() if site in known)
                if not known.issubset(sites.values()):
                    unsure |= {
                        c: diagnostic_about(c, "maybe-migrated", _UNSURE)._replace(ends=c.ends, fix=c.edits)
                        for c in changes
                        if c not in repeats
                    }
        self._left.update(change.path for change in repeats)
        return repeats, unsure

    def observe(
        self, tree: SourceTree, rules: Sequence[Rule], found: Sequence[Outcome], landed: list[Change]
    ) -> None:
        matched = [outcome for outcome in found if isinstance(outcome, Change)]
        left = _grouped(set(matched).difference(landed)) if len(matched) > len(landed) else {}
        unmigrated = {
            key: Counter(_site(tree, change) for change in changes) for key, changes in left.items()
        }
        self._passes.append(_Pass(rules, {change[:2] for change in landed}, unmigrated))

    def record(self, final: SourceTree, scan: Callable[[Sequence[Rule], set[str]], list[Outcome]]) -> None:
        """`scan` runs some rules over some files of the `final` tree."""
        for index, (rules, _, unmigrated) in enumerate(self._passes):
            if paths := {path for path in self._fed_files(index) if path in final}:
                for (rule, path), changes in _grouped(scan(rules, paths)).items():
                    sites = Counter(_site(final, change) for change in changes)
                    sites -= unmigrated.get((rule, path), Counter())
                    if sites:
                        self._echoes.add(_with_id(rules, rule), path, sites.keys())
                        self.state = {STATE_FILE: b""}
        self.state = {STATE_FILE: self._echoes.encode()} if self.state else {}

    def _fed_files(self, index: int) -> Iterable[str]:
        """The files where this pass or a later one wrote what this pass may match."""
        readers = self._passes[index].rules
        for rules, edited, _ in self._passes[index:]:
            used = {rule for rule, _ in edited}
            feeders = used
            if len(used) * len(readers) <= _MOST_PAIRS:
                feeders = {rule.id for rule in rules if rule.id in used and any(map(rule.feeds, readers))}
            yield from (path for rule, path in edited if rule in feeders)

    @property
    def notes(self) -> list[str]:
        sites = f"matches in {min(self._left, default='')}" + (
            " and elsewhere" if len(self._left) > 1 else ""
        )
        notes = [_LEFT.format(sites)] if self._left else []
        return [*notes, _ONCE] if self.state else notes


def _with_id(rules: Sequence[Rule], name: str) -> Rule:
    return next(rule for rule in rules if rule.id == name)


def _grouped(outcomes: Iterable[Outcome]) -> dict[tuple[str, str], list[Change]]:
    grouped = defaultdict(list)
    for outcome in outcomes:
        if isinstance(outcome, Change):
            grouped[outcome.rule, outcome.path].append(outcome)
    return grouped


def _site(tree: SourceTree, change: Change) -> str:
    """What a change matched, whatever its place and layout."""
    offsets = [change.offset, *(offset for edit in change.edits for offset in edit[:2])]
    return digest(tree.read(change.path)[min(offsets) : max(offsets)].translate(None, b' \t\r\n\\"'))
