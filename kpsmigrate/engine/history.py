"""Adding up the steps of a migration, each of which edits the previous one's result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from operator import itemgetter

from kpsmigrate.core.edits import Edit, OffsetMap, Span, splice
from kpsmigrate.core.outcomes import Change, Diagnostic, Finding
from kpsmigrate.core.plan import FileResult, HeldChange, Plan, PlannedEdit
from kpsmigrate.core.rule_ids import shown_id
from kpsmigrate.core.text import Locator
from kpsmigrate.editing.composition import Placed, compose_files
from kpsmigrate.engine.conflicts import Settlement
from kpsmigrate.engine.redundancy import Rewritten, folded
from kpsmigrate.engine.wholes import Held
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.workspace.tree import SourceTree


class EditHistory:
    def __init__(self, tree: SourceTree) -> None:
        self.original = self.tree = tree
        self.first_paths: dict[str, str] = {}  # of the files that have moved, by their current path
        # All the rest knows a file by its first path.
        self._steps: dict[str, list[OffsetMap]] = defaultdict(list)
        self._deleted: set[str] = set()
        self._edits: list[PlannedEdit] = []
        self._diagnostics: set[Diagnostic] = set()
        self._held: list[tuple[str, list[PlannedEdit], list[Diagnostic]]] = []

    def record(self, settlement: Settlement, deletions: Iterable[Deletion] = ()) -> None:
        for held in settlement.held:
            self.record_held(held)
        self._forget_rewritten(settlement)
        self._diagnostics.update(map(self._as_first_seen, settlement.diagnostics))
        contents: dict[str, bytes | None] = {}
        for path, placed in settlement.replacements.items():
            self._edits += self._planned(path, placed)
            replacements = [replacement for replacement, _ in placed]
            contents[path] = splice(self.tree.read(path), replacements)
            self._steps[self.first_path(path)].append(OffsetMap(replacements))
        for rule, path in deletions:
            contents[path] = None
            self._deleted.add(first := self.first_path(path))
            self._edits.append(PlannedEdit(first, 0, len(self.original.read(first)), shown_id(rule), None))
        self._edits += self._planned_moves(settlement.changes)
        for change in (change for change in settlement.changes if change.moves_to):
            contents[change.moves_to], contents[change.path] = contents[change.path], None
            self.first_paths[change.moves_to] = self.first_paths.pop(change.path, change.path)
        if contents:
            self.tree = self.tree.with_contents(contents)

    def record_held(self, held: Held) -> None:
        compositions = sorted(compose_files(self.tree, held.changes).items())
        edits = [edit for path, each in compositions for edit in self._planned(path, each.replacements)]
        edits += self._planned_moves(held.changes)
        self._held.append((shown_id(held.rule), edits, list(map(self._as_first_seen, held.blockers))))

    def plan(self, more: Iterable[Diagnostic]) -> Plan:
        """`more` are placed in the original files."""
        self._diagnostics.update(more)
        files = {}
        moves = {old: new for new, old in self.first_paths.items() if old != new and old not in self._deleted}
        for path in sorted(self._steps.keys() | self._deleted):
            before, after = self.original.read(path), self.tree.read(moves.get(path, path))
            if path in self._deleted:
                files[path] = FileResult(before, None)
            elif after != before or path in moves:
                files[path] = FileResult(before, after, self._changed(path))
        edits = [
            e for e in self._edits if e.path in files and (e.text is None or e.path not in self._deleted)
        ]
        edits.sort(key=itemgetter(0, 1, 2))
        held = [HeldChange(rule, waiting, self._findings(blockers)) for rule, waiting, blockers in self._held]
        blocking = (finding for change in held for finding in change.blockers)
        findings = list(dict.fromkeys((*blocking, *self._findings(self._diagnostics))))
        return Plan(files, edits, findings, held, moves=dict(sorted(moves.items())))

    def first_path(self, path: str) -> str:
        return self.first_paths.get(path, path)

    def origin(self, path: str, offset: int) -> int:
        """Where a place in the current tree was before the first step."""
        for step in reversed(self._steps.get(self.first_path(path), ())):
            offset = step.backward(offset)
        return offset

    def _planned(self, path: str, placed: list[Placed]) -> list[PlannedEdit]:
        origin = partial(self.origin, path)
        return [
            PlannedEdit(self.first_path(path), origin(start), origin(end), shown_id(change.rule), text)
            for (start, end, text), change in placed
        ]

    def _planned_moves(self, changes: Iterable[Change]) -> list[PlannedEdit]:
        return [
            PlannedEdit(self.first_path(change.path), 0, 0, shown_id(change.rule), b"", change.moves_to)
            for change in changes
            if change.moves_to
        ]

    def _as_first_seen(self, diagnostic: Diagnostic) -> Diagnostic:
        origin = partial(self.origin, diagnostic.path)
        fix = tuple(Edit(origin(start), origin(end), ()) for start, end, _ in diagnostic.fix)
        return diagnostic._replace(
            rule=shown_id(diagnostic.rule),
            path=self.first_path(diagnostic.path),
            offset=origin(diagnostic.offset),
            atomic_groups=(),
            fix=fix,
        )

    def _forget_rewritten(self, settlement: Settlement) -> None:
        """This step may rewrite what an earlier one was in doubt about."""
        current = {old: new for new, old in self.first_paths.items()}
        rewritten = Rewritten(
            (change._replace(path=self.first_path(change.path)) for change in settlement.changes),
            self._diagnostics,
            lambda path, offset: self.origin(current.get(path, path), offset),
        )
        self._diagnostics = {diagnostic for diagnostic in self._diagnostics if diagnostic not in rewritten}

    def _changed(self, path: str) -> tuple[Span, ...]:
        spans: list[Span] = []
        for step in self._steps[path]:
            spans = [(step.forward(start), step.forward(end)) for start, end in spans]
            spans += step.new
        return tuple(sorted(spans))

    def _findings(self, diagnostics: Iterable[Diagnostic]) -> list[Finding]:
        kept = (diagnostic for diagnostic in diagnostics if diagnostic.path not in self._deleted)
        return list(self._located(folded(sorted(kept, key=lambda d: (d.path, d.offset, d[:5])))))

    def _located(self, diagnostics: list[Diagnostic]) -> Iterator[Finding]:
        locators = {
            path: Locator(self.original.read(path))
            for path in {diagnostic.path for diagnostic in diagnostics}
        }
        return (Finding(d.path, *locators[d.path](d.offset), d.rule, d.code, d.message) for d in diagnostics)
