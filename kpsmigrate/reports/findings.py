"""Findings for people: where they stand once the edits are written, and with their source line."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from unicodedata import east_asian_width

from kpsmigrate.core.outcomes import Finding
from kpsmigrate.core.plan import Plan
from kpsmigrate.reports.hunks import Block, Comparison, follow_index
from kpsmigrate.reports.text import Painter, Style, decode, printable
from kpsmigrate.reports.words import WordComparison

_EXCERPT_WIDTH = 160
_CITATION = re.compile(r"(?<![^\s(])([^\s(:]+):([1-9][0-9]{0,8})\b")


def findings_after(plan: Plan) -> list[Finding]:
    """The plan's findings, placed in the migrated files, as is each `path:line` that they cite."""

    @cache
    def lines(path: str) -> Comparison:
        return Comparison(plan.files[path].before, plan.files[path].after)

    @cache
    def words(path: str, block: Block) -> WordComparison:
        return WordComparison(lines(path).old[slice(*block[:2])], lines(path).new[slice(*block[2:])])

    def follow(path: str, line: int, column: int) -> tuple[int, int]:
        if path not in plan.files:
            return line, column
        index, block = follow_index(lines(path).blocks, line - 1)
        if block is None:
            return index + 1, column
        down, across = words(path, block).follow(line - 1 - block.old_start, column - 1)
        return index + down + 1, across + 1

    def cite(match: re.Match[str]) -> str:
        if match[1] not in plan.files:
            return match[0]
        return f"{plan.destination(match[1])}:{follow(match[1], int(match[2]), 1)[0]}"

    return [
        Finding(plan.destination(path), *follow(path, line, column), rule, code, _CITATION.sub(cite, message))
        for path, line, column, rule, code, message in plan.findings
    ]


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
