"""Whole or nothing: where a rule ends the old name, all of its outcomes are one change."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kpsmigrate.core.grouping import connected
from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Outcome, Remark
from kpsmigrate.core.text import cite
from kpsmigrate.workspace.tree import SourceTree

Key = tuple[str, str]  # a rule, and the file to which the old name is private, if it is


class Held(NamedTuple):
    rule: str
    changes: list[Change]  # those that wait
    blockers: list[Diagnostic]  # as they are reported
    sites: list[Diagnostic]  # as they were found


class Wholes:
    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        endings = sorted((o for o in outcomes if o.ends), key=lambda o: (isinstance(o, Change), o[1:3]))
        shared = {(o.rule, o.path) for o in endings if o.ends is Ending.IN_ROOT}
        spelled = {o.rule for o in endings if o.ends is Ending.IN_EVERY_FILE}
        self._declarations: dict[Key, Outcome] = {}
        for outcome in (o for o in endings if o.ends is not Ending.IN_EVERY_FILE):
            is_shared = outcome.rule in spelled or (outcome.rule, outcome.path) in shared
            self._declarations.setdefault((outcome.rule, "" if is_shared else outcome.path), outcome)

    def __bool__(self) -> bool:
        return bool(self._declarations)

    @property
    def rules(self) -> set[str]:
        return {rule for rule, _ in self._declarations}

    def key_of(self, outcome: Outcome) -> Key | None:
        """None for a site that stands alone."""
        keys = (outcome.rule, outcome.path), (outcome.rule, "")
        return next(filter(self._declarations.__contains__, keys), None)

    def join(self, groups: list[list[Change]]) -> list[list[Change]]:
        """Puts the groups of each whole together."""
        joined = connected(groups, lambda group: set(filter(None, map(self.key_of, group))))
        return [[change for group in linked for change in group] for linked in joined]

    def hold_back(
        self,
        tree: SourceTree,
        groups: list[list[Change]],
        diagnostics: Sequence[Diagnostic],
        skipped: Collection[Change],
    ) -> tuple[list[list[Change]], list[Held]]:
        """The joined groups that nothing blocks, and the others."""
        blocking = defaultdict(list)
        for diagnostic in (
            *diagnostics,
            *map(_as_blocker, (c for c in skipped if not isinstance(c, Remark))),
        ):
            blocking[self.key_of(diagnostic)].append(diagnostic)
        landing, held = [], []
        for group in groups:
            keys = sorted(set(filter(None, map(self.key_of, group))))
            if sites := [diagnostic for key in keys for diagnostic in blocking[key]]:
                held.append(Held(keys[0][0], group, list(self._reported(tree, sites)), sites))
            else:
                landing.append(group)
        return landing, held

    def _reported(self, tree: SourceTree, sites: list[Diagnostic]) -> Iterator[Diagnostic]:
        """A blocker that is no fault of its own site is reported at the declaration, which names the site."""
        awaited = defaultdict(list)
        for site in sorted(sites, key=lambda diagnostic: diagnostic[1:3]):
            key = self.key_of(site)
            assert key
            place = self._declarations[key][1:3]
            if not site.quiet or site[1:3] == place:
                yield site
            else:
                awaited[place, site.code, site.cause].append(site)
        for (place, code, cause), alike in awaited.items():
            first, others = alike[0], len({site[1:3] for site in alike}) - 1
            cited = cite(first.path, tree.read(first.path), first.offset)
            more = f" and {others:,} more" if others else ""
            message = f"It waits for {cited}{more}. {first.message}"
            yield Diagnostic(first.rule, *place, code, message, cause=cause or code)


def _as_blocker(change: Change) -> Diagnostic:
    message = (
        "A skip comment, or an earlier run, keeps the old name there. Edit that site, or pass --partial."
    )
    return Diagnostic(change.rule, change.path, change.offset, "held-back", message, quiet=True)
