"""What `diff`, `apply` and `check` share: making the plan, and telling about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kpsmigrate.changes import Finding
from kpsmigrate.cli.options import Format
from kpsmigrate.cli.progress import progress_bar
from kpsmigrate.cli.terminal import say, show
from kpsmigrate.git import path_from_top
from kpsmigrate.reports.edits import placed_edits
from kpsmigrate.reports.text import count

if TYPE_CHECKING:
    from kpsmigrate.migration import Migration
    from kpsmigrate.planning import Plan


def make_plan(migration: Migration, reflow: bool, jobs: int, interactive: bool = False) -> Plan:
    review = None
    if interactive:
        from kpsmigrate.cli.review import Questioner

        review = Questioner()
    with progress_bar() as progress:
        plan = migration.plan(reflow=reflow, jobs=jobs, progress=progress, review=review)
    for note in plan.notes:
        say(note, "note")
    return plan


def show_for_programs(plan: Plan, root: Path, output: Format, written: bool = False) -> None:
    """Edits that are `written` are nothing to annotate, so only JSON lists them."""
    from kpsmigrate.reports import machine
    from kpsmigrate.reports.findings import findings_after

    findings = findings_after(plan) if written else plan.findings
    if output is Format.JSON:
        show([machine.as_json(list(placed_edits(plan)), findings)])
        return
    sites: list[machine.Site] = [*(() if written else placed_edits(plan)), *findings]
    prefix = path_from_top(root)
    show([machine.as_sarif(sites, prefix)] if output is Format.SARIF else machine.as_github(sites, prefix))
    if output is Format.SARIF and (note := machine.sarif_note(sites)):
        say(note, "note")


def summarise(plan: Plan, written: bool = False) -> None:
    deleted = sum(result.after is None for result in plan.files.values())
    edited = len(plan.files) - deleted
    parts = []
    if edited:
        edits = count(len(plan.edits) - deleted, "edit")
        parts.append(f"{'made' if written else 'would make'} {edits} in {count(edited, 'file')}")
    if deleted:
        parts.append(f"{'deleted' if written else 'would delete'} {count(deleted, 'file')}")
    changes = (" and ".join(parts) or "nothing to change").capitalize()
    say(f"{changes}.{_tally(plan.findings)}")


def _tally(findings: Sequence[Finding]) -> str:
    codes = Counter(finding.code for finding in findings).most_common()
    reasons = ", ".join(f"{number:,} {code}" for code, number in codes)
    return f" {count(len(findings), 'finding')} left for you: {reasons}." if findings else ""
