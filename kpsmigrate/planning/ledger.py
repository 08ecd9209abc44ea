"""Adding up the steps of a migration, each of which edits the previous one's result."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from operator import itemgetter

from kpsmigrate.changes import Doubt, Finding, Locator, Replacement, splice
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.planning.ids import shown_id
from kpsmigrate.planning.plan import FileResult, Plan, PlannedEdit
from kpsmigrate.planning.settling import Settlement
from kpsmigrate.tree import Tree

Span = tuple[int, int]


class _Step:
    """Where one step's replacements stood in a file, and where they stand after it."""

    def __init__(self, replacements: Sequence[Replacement]) -> None:
        self.old = [(start, end) for start, end, _ in replacements]
        self.new = []
        shift = 0
        for start, end, text in replacements:
            self.new.append((start + shift, start + shift + len(text)))
            shift += len(text) - (end - start)


def _translate(offset: int, source: list[Span], target: list[Span]) -> int:
    index = bisect_right(source, offset, key=itemgetter(0)) - 1
    if index < 0:
        return offset
    return target[index][0] if offset < source[index][1] else offset - source[index][1] + target[index][1]


class Ledger:
    def __init__(self, tree: Tree) -> None:
        self.original = self.tree = tree
        self._steps: dict[str, list[_Step]] = defaultdict(list)
        self._deleted: set[str] = set()
        self._edits: list[PlannedEdit] = []
        self._doubts: set[Doubt] = set()

    def record(self, settlement: Settlement, deletions: Iterable[Deletion] = ()) -> None:
        self._doubts.update(
            doubt._replace(rule=shown_id(doubt.rule), offset=self.origin(doubt.path, doubt.offset), ties=())
            for doubt in settlement.doubts
        )
        contents: dict[str, bytes | None] = {}
        for path, placed in settlement.replacements.items():
            origin = partial(self.origin, path)
            self._edits += [
                PlannedEdit(path, origin(start), origin(end), shown_id(change.rule), text)
                for (start, end, text), change in placed
            ]
            replacements = [replacement for replacement, _ in placed]
            contents[path] = splice(self.tree.read(path), replacements)
            self._steps[path].append(_Step(replacements))
        for rule, path in deletions:
            contents[path] = None
            self._deleted.add(path)
            self._edits.append(PlannedEdit(path, 0, len(self.original.read(path)), shown_id(rule), None))
        if contents:
            self.tree = self.tree.with_contents(contents)

    def plan(self, more: Iterable[Doubt]) -> Plan:
        """`more` are placed in the original files."""
        self._doubts.update(more)
        files = {}
        for path in sorted(self._steps.keys() | self._deleted):
            before, after = self.original.read(path), self.tree.read(path)
            if path in self._deleted:
                files[path] = FileResult(before, None)
            elif after != before:
                files[path] = FileResult(before, after, self._changed(path))
        edits = [
            e for e in self._edits if e.path in files and (e.text is None or e.path not in self._deleted)
        ]
        edits.sort(key=itemgetter(0, 1, 2))
        return Plan(files, edits, self._findings())

    def origin(self, path: str, offset: int) -> int:
        """Where a place in the current tree was before the first step."""
        for step in reversed(self._steps.get(path, ())):
            offset = _translate(offset, step.new, step.old)
        return offset

    def _changed(self, path: str) -> tuple[Span, ...]:
        spans: list[Span] = []
        for step in self._steps[path]:
            spans = [(_translate(a, step.old, step.new), _translate(b, step.old, step.new)) for a, b in spans]
            spans += step.new
        return tuple(sorted(spans))

    def _findings(self) -> list[Finding]:
        doubts = sorted(
            (d for d in self._doubts if d.path not in self._deleted), key=lambda d: (d.path, d.offset, d)
        )
        locators = {path: Locator(self.original.read(path)) for path in {doubt.path for doubt in doubts}}
        return [Finding(d.path, *locators[d.path](d.offset), d.rule, d.code, d.message) for d in doubts]
