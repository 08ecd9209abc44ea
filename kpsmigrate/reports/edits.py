"""Planned edits with their lines and columns."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from kpsmigrate.core.plan import Plan, PlannedEdit
from kpsmigrate.core.text import Locator
from kpsmigrate.reports.text import Painter, Style, decode

_LONGEST_QUOTE = 70


class PlacedEdit(NamedTuple):
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    before: str
    after: str | None  # None deletes the file
    waits: bool = False  # for a finding that holds its change back
    moves_to: str | None = None  # for a file's move, which replaces no text

    @property
    def message(self) -> str:
        if self.moves_to:
            return f"Move this file to {self.moves_to}."
        if self.after is None:
            return "Delete this file."
        before, after = _quote(self.before), _quote(self.after)
        if before and after:
            return f"Replace `{before}` with `{after}`."
        return f"Insert `{after}`." if after else f"Remove `{before}`." if before else "Adjust the spacing."


def placed_edits(plan: Plan) -> Iterator[PlacedEdit]:
    return _placed(plan.edits, lambda path: plan.files[path].before)


def waiting_edits(plan: Plan, read: Callable[[str], bytes]) -> Iterator[PlacedEdit]:
    waiting = sorted(edit for held in plan.held for edit in held.edits)
    return (edit._replace(waits=True) for edit in _placed(waiting, read))


def _placed(planned: Iterable[PlannedEdit], read: Callable[[str], bytes]) -> Iterator[PlacedEdit]:
    for path, edits in groupby(planned, lambda edit: edit.path):
        data = read(path)
        starts, ends = Locator(data), Locator(data)
        for _, start, end, rule, text, moves_to in edits:
            after = None if text is None else decode(text)
            before = decode(data[start:end])
            yield PlacedEdit(path, *starts(start), *ends(end), rule, before, after, moves_to=moves_to or None)


def edit_lines(edits: Iterable[PlacedEdit], paint: Painter) -> Iterator[str]:
    for edit in edits:
        place = paint(f"{edit.path}:{edit.line}:{edit.column}:", Style.BOLD)
        rule = paint(f"[{edit.rule}]", Style.DIM)
        yield f"{place} {paint('edit:', Style.NEW)} {paint(edit.message)} {rule}"


def _quote(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _LONGEST_QUOTE else f"{words[: _LONGEST_QUOTE - 3]}..."
