"""A report as the files that CI systems show: a Markdown summary and JUnit XML."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kpsmigrate.reports.text import printable
from kpsmigrate.verify.reporting import details, gap_lines, remark, summary
from kpsmigrate.verify.verdicts import Report

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$@!]")
_NOT_XML = re.compile("[\ufffe\uffff]")
_MOST_ROWS = 200  # GitHub refuses a job summary of more than 1 MiB
_JUNIT_TAGS = {1: "failure", 3: "error"}  # by exit status


def as_markdown(report: Report) -> str:
    results = sorted(report.results, key=lambda result: not result.verdict.exit_status)[:_MOST_ROWS]
    lines = [f"## kpsmigrate verify: {report.verdict}", "", _plain(summary(report)), ""]
    if results:
        lines += ("| Verdict | Kernel or unit | Remark |", "| --- | --- | --- |")
        lines += (f"| {r.verdict} | {_plain(r.name)} | {_plain(remark(r))} |" for r in results)
    if len(results) < len(report.results):
        lines.append(f"| | and {len(report.results) - len(results):,} more | |")
    for result in results:
        lines += _section(result.name, details(result))
    lines += _section("Changed, but covered by no compile", gap_lines(report.gaps))
    return "\n".join((*lines, "", *(f"- {_plain(note)}" for note in report.notes), ""))


def _section(title: str, body: list[str]) -> list[str]:
    """Indented code has no fence that users' text could close."""
    return ["", f"### {_plain(title)}", "", *(f"    {printable(line)}" for line in body)] if body else []


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def as_junit(report: Report) -> str:
    """An unproven kernel is an error, so that CI does not show it as passed or skipped."""
    statuses = [result.verdict.exit_status for result in report.results]
    totals = {
        "tests": str(len(statuses)),
        "failures": str(statuses.count(1)),
        "errors": str(statuses.count(3)),
    }
    document = Element("testsuites", totals)
    suite = SubElement(document, "testsuite", {"name": "kpsmigrate verify", **totals})
    for result in report.results:
        case = SubElement(
            suite, "testcase", classname=_xml([result.path or "verify"]), name=_xml([result.name])
        )
        if tag := _JUNIT_TAGS.get(result.verdict.exit_status):
            message = _xml(result.reason.splitlines()[:1])
            SubElement(case, tag, type=result.verdict, message=message).text = _xml(details(result))
        else:
            SubElement(case, "system-out").text = _xml(
                [f"{result.verdict} {remark(result)}", *details(result)]
            )
    uncovered = (f"Not covered: {line}" for line in gap_lines(report.gaps))
    SubElement(suite, "system-out").text = _xml([*report.notes, *uncovered])
    indent(document)
    return tostring(document, "unicode", xml_declaration=True) + "\n"


def _xml(lines: Iterable[str]) -> str:
    return _NOT_XML.sub("?", "\n".join(map(printable, lines)))
