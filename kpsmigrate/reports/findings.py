"""Findings for people: where they stand once the edits are written, and with their source line."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from unicodedata import east_asian_width

from kpsmigrate.changes import Finding
from kpsmigrate.planning import FileResult, Plan
from kpsmigrate.reports.hunks import Block, Comparison, follow_index
from kpsmigrate.reports.text import Painter, Style, decode, printable
from kpsmigrate.reports.words import WordComparison

_EXCERPT_WIDTH = 160


def findings_after(plan: Plan) -> list[Finding]:
    """The plan's findings, placed in the migrated files."""
    placed: list[Finding] = []
    for path, findings in groupby(plan.findings, lambda finding: finding.path):
        placed += _followed(findings, plan.files.get(path))
    return placed


def _followed(findings: Iterable[Finding], result: FileResult | None) -> Iterator[Finding]:
    if result is None:
        yield from findings
        return
    lines = Comparison(result.before, result.after)

    @cache
    def words(block: Block) -> WordComparison:
        return WordComparison(lines.old[slice(*block[:2])], lines.new[slice(*block[2:])])

    for finding in findings:
        line, block = follow_index(lines.blocks, finding.line - 1)
        down, column = 0, finding.column - 1
        if block:
            down, column = words(block).follow(finding.line - 1 - block.old_start, column)
        yield finding._replace(line=line + down + 1, column=column + 1)


def finding_lines(findings: Iterable[Finding], read: Callable[[str], bytes], paint: Painter) -> Iterator[str]:
    for path, held in groupby(findings, lambda finding: finding.path):
        lines = decode(read(path)).split("\n")
        for finding in held:
            place = paint(f"{path}:{finding.line}:{finding.column}:", Style.BOLD)
            rule = paint(f" [{finding.rule}]", Style.DIM) if finding.rule else ""
            yield f"{place} {paint(finding.code + ':', Style.WARNING)} {paint(finding.message)}{rule}"
            if finding.line <= len(lines):
                yield from _excerpt(lines[finding.line - 1], finding, paint)


def _excerpt(line: str, finding: Finding, paint: Painter) -> Iterator[str]:
    column = finding.column - 1
    start = max(0, column - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
    shown = line[start : start + _EXCERPT_WIDTH].rstrip()
    if not shown or "\0" in shown:
        return
    lead = printable(shown[: column - start]).expandtabs(4)
    indent = sum(2 if east_asian_width(character) in "WF" else 1 for character in lead)
    gutter = f"{finding.line:>5} | "
    yield paint(gutter, Style.DIM) + printable(shown).expandtabs(4)
    yield paint("| ".rjust(len(gutter)), Style.DIM) + " " * indent + paint("^", Style.WARNING)
