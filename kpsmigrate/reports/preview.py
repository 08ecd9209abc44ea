"""A plan as people review it: numbered lines with the changed words marked, or a count for each file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kpsmigrate.core.plan import FileResult, Plan
from kpsmigrate.reports.hunks import Block, Comparison
from kpsmigrate.reports.text import Painter, Style, line_text, printable
from kpsmigrate.reports.words import Word, WordComparison

_BAR_WIDTH = 30
_WIDEST_ALIGNED_PATH = 80


def file_preview(path: str, result: FileResult, paint: Painter, moves_to: str | None = None) -> Iterator[str]:
    yield paint(_title(path, moves_to), Style.BOLD) + (
        paint(" (deleted)", Style.OLD) if result.after is None else ""
    )
    comparison = Comparison(result.before, result.after)
    rows = _Rows(comparison, paint)
    for number, hunk in enumerate(comparison.hunks()):
        if number:
            yield paint("...".rjust(rows.width), Style.DIM)
        extent = comparison.extent(hunk)
        position = extent.new_start
        for block in hunk:
            yield from rows.context(position, block.new_start)
            yield from rows.change(block)
            position = block.new_end
        yield from rows.context(position, extent.new_end)
    yield ""


def _title(path: str, moves_to: str | None) -> str:
    return f"{path} => {moves_to}" if moves_to else path


class _Rows:
    def __init__(self, comparison: Comparison, paint: Painter) -> None:
        self.old, self.new, self.paint = comparison.old, comparison.new, paint
        self.width = max(4, len(str(max(len(self.old), len(self.new)))))

    def context(self, start: int, end: int) -> Iterator[str]:
        for index in range(start, end):
            yield f"{self._number(index)}   {self.paint(line_text(self.new[index]))}"

    def change(self, block: Block) -> Iterator[str]:
        old, new = self.old[block.old_start : block.old_end], self.new[block.new_start : block.new_end]
        words = WordComparison(old, new) if old and new else WordComparison([], [])
        yield from self._side("-", old, block.old_start, words.removed(), Style.OLD, Style.OLD_WORD)
        yield from self._side("+", new, block.new_start, words.added(), Style.NEW, Style.NEW_WORD)

    def _side(
        self, mark: str, lines: Sequence[bytes], first: int, words: list[Word], style: Style, marked: Style
    ) -> Iterator[str]:
        by_line = defaultdict(list)
        for word in words:
            by_line[word.line].append(word)
        for index, line in enumerate(lines):
            text, position = line_text(line), 0
            pieces = [self._number(first + index), self.paint(f" {mark} ", style)]
            for word in by_line[index]:
                pieces += (self.paint(text[position : word.start], style), self.paint(word.text, marked))
                position = word.end
            yield "".join(pieces) + self.paint(text[position:], style)

    def _number(self, index: int) -> str:
        return self.paint(str(index + 1).rjust(self.width), Style.DIM)


def statistics(plan: Plan, paint: Painter) -> Iterator[str]:
    counts = {
        printable(_title(path, plan.moves.get(path))): _line_counts(result)
        for path, result in plan.files.items()
    }
    most = max(map(sum, counts.values()), default=0)
    width = min(_WIDEST_ALIGNED_PATH, max(map(len, counts), default=0))
    for path, (added, removed) in counts.items():
        plus, minus = (-(-lines * _BAR_WIDTH // max(most, _BAR_WIDTH)) for lines in (added, removed))
        bar = paint("+" * plus, Style.NEW) + paint("-" * minus, Style.OLD)
        yield f"{path:{width}} | {added + removed:{len(str(most))}} {bar}"


def _line_counts(result: FileResult) -> tuple[int, int]:
    blocks = Comparison(result.before, result.after).blocks
    return sum(b.new_end - b.new_start for b in blocks), sum(b.old_end - b.old_start for b in blocks)
