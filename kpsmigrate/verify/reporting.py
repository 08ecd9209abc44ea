"""A report for the terminal, and for programs."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from kpsmigrate.core.outcomes import Finding
from kpsmigrate.reports.machine import Failure
from kpsmigrate.reports.text import Painter, Style, count
from kpsmigrate.verify.verdicts import Difference, Gap, Report, Respelling, Result, Verdict

_MOST_LINES = 12  # of one kind under one result; JSON has them all
_MOST_GAPS = 40
_STYLES = {0: Style.NEW, 1: Style.ERROR, 3: Style.WARNING}  # by exit status


def result_lines(results: Sequence[Result], paint: Painter) -> Iterator[str]:
    for result in results:
        verdict = paint(result.verdict.ljust(10), _STYLES[result.verdict.exit_status])
        yield f"{verdict} {paint(result.name, Style.BOLD)}  {paint(remark(result), Style.DIM)}".rstrip()
        yield from (paint(f"    {line}") for line in details(result))


def gap_lines(gaps: Sequence[Gap]) -> list[str]:
    places = [f"{gap.path}:{gap.line}: {gap.condition}" if gap.line else gap.path for gap in gaps]
    return _at_most(places, _MOST_GAPS)


def remark(result: Result) -> str:
    if result.unchecked:
        return "memory safety checked in part"
    if result.verdict is not Verdict.IDENTICAL:
        return ""
    parts = []
    if result.respellings:
        kinds = dict.fromkeys(f"{entry.kind}s" for entry in result.respellings)
        parts.append(f"except in {' and '.join(kinds)}")
    if result.renamings:
        parts.append(f"{count(len(result.renamings), 'symbol')} renamed")
    if result.ran:
        parts.append("passed on the GPU")
    return ", ".join(parts)


def details(result: Result) -> list[str]:
    return [
        *_at_most(result.reason.splitlines(), 2 * _MOST_LINES),
        *_at_most(list(map(_difference_line, result.differences)), _MOST_LINES),
        *_at_most(list(map(_respelling_line, result.respellings)), _MOST_LINES),
    ]


def summary(report: Report) -> str:
    tally = Counter(result.verdict for result in report.results)
    verdicts = ", ".join(f"{tally[verdict]:,} {verdict}" for verdict in Verdict if tally[verdict])
    uncovered = f" No compile covered {count(len(report.gaps), 'changed place')}." if report.gaps else ""
    return f"{verdicts or 'Nothing to compare'}.{uncovered}"


def _difference_line(entry: Difference) -> str:
    resources = "".join(f"; {name} {old:,} -> {new:,}" for name, (old, new) in entry.resources.items())
    return (
        f"{entry.target}: {entry.symbol}{': ' if entry.symbol else ''}{entry.part} {entry.detail}{resources}"
    )


def _respelling_line(entry: Respelling) -> str:
    return f"{entry.place}{': ' if entry.place else ''}{entry.kind} {entry.before} -> {entry.after}"


def _at_most(lines: list[str], limit: int) -> list[str]:
    more = f"... and {len(lines) - limit:,} more, which --format json lists"
    return lines if len(lines) <= limit + 1 else [*lines[:limit], more]


def as_json(report: Report) -> str:
    document = {
        "verdict": report.verdict,
        "kernels": list(map(_fields, report.results)),
        "uncovered": [gap._asdict() for gap in report.gaps],
        "notes": report.notes,
    }
    return json.dumps(document)


def _fields(result: Result) -> dict[str, Any]:
    return {
        "name": result.name,
        "verdict": result.verdict,
        "path": result.path,
        "reason": result.reason,
        "differences": [entry._asdict() for entry in result.differences],
        "except": [entry._asdict() for entry in result.respellings],
        "renamed": [{"before": entry.before, "after": entry.after} for entry in result.renamings],
        "ran": result.ran,
        "timing": result.timing and result.timing._asdict(),
        "unchecked": result.unchecked,
    }


def as_findings(report: Report) -> list[Finding]:
    """For annotations: what failed, and what was not covered."""
    failed = [result for result in report.results if result.verdict.exit_status]
    return [
        *(
            Failure(r.path or ".", 1, 1, "verify", r.verdict, "\n".join((r.name, *details(r))))
            for r in failed
        ),
        *(
            Finding(gap.path, gap.line or 1, 1, "verify", "uncovered", "No compile covered this change.")
            for gap in report.gaps
        ),
    ]
