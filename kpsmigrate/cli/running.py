"""What `diff`, `apply` and `check` share: making the plan, and telling about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kpsmigrate.cli.options import Format
from kpsmigrate.cli.progress import progress_bar
from kpsmigrate.cli.terminal import say, show
from kpsmigrate.core.outcomes import Finding
from kpsmigrate.reports.edits import placed_edits, waiting_edits
from kpsmigrate.reports.text import count
from kpsmigrate.workspace.git import path_from_top

if TYPE_CHECKING:
    from kpsmigrate.core.plan import HeldChange, Plan
    from kpsmigrate.migration import Migration
    from kpsmigrate.workspace.tree import SourceTree


def make_plan(
    migration: Migration, reflow: bool, jobs: int, partial: bool = False, interactive: bool = False
) -> Plan:
    review = arbitrate = None
    if interactive:
        from kpsmigrate.cli.review import Questioner

        review = questioner = Questioner()
        arbitrate = questioner.arbitrate
    with progress_bar() as progress:
        plan = migration.plan(
            reflow=reflow, jobs=jobs, progress=progress, partial=partial, review=review, arbitrate=arbitrate
        )
    for held in plan.held:
        say(_waiting(held), "held back")
    for note in plan.notes:
        say(note, "note")
    return plan


def show_for_programs(
    plan: Plan, tree: SourceTree, output: Format, written: bool = False, lists_waiting: bool = False
) -> None:
    """Edits that are `written` are nothing to annotate, so only JSON lists them."""
    from kpsmigrate.reports import machine
    from kpsmigrate.reports.findings import findings_after

    findings = findings_after(plan) if written else plan.findings
    edits = [*placed_edits(plan), *(waiting_edits(plan, tree.read) if lists_waiting else ())]
    if output is Format.JSON:
        show([machine.as_json(edits, findings, plan.held)])
        return
    sites: list[machine.Site] = [*(() if written else edits), *findings]
    prefix = path_from_top(tree.project.root)
    show([machine.as_sarif(sites, prefix)] if output is Format.SARIF else machine.as_github(sites, prefix))
    if output is Format.SARIF and (note := machine.sarif_note(sites)):
        say(note, "note")


def summarise(plan: Plan, written: bool = False) -> None:
    deleted = sum(result.after is None for result in plan.files.values())
    in_text = [edit.path for edit in plan.edits if edit.text is not None and not edit.moves_to]
    parts = []
    if plan.moves:
        parts.append(f"{'moved' if written else 'would move'} {count(len(plan.moves), 'file')}")
    if in_text:
        edits, files = count(len(in_text), "edit"), count(len(set(in_text)), "file")
        parts.append(f"{'made' if written else 'would make'} {edits} in {files}")
    if deleted:
        parts.append(f"{'deleted' if written else 'would delete'} {count(deleted, 'file')}")
    waiting = sum(len(held.edits) for held in plan.held)
    idle = ("changed nothing" if written else "would change nothing") if waiting else "nothing to change"
    held_back = f" Held {count(waiting, 'edit')} back." if waiting else ""
    say(f"{(' and '.join(parts) or idle).capitalize()}.{held_back}{_tally(plan.findings)}")


def _waiting(held: HeldChange) -> str:
    first, files = held.blockers[0], len({edit.path for edit in held.edits})
    more = f" and {count(len(held.blockers) - 1, 'more finding')}" if len(held.blockers) > 1 else ""
    return (
        f"{held.rule} is not whole until {first.path}:{first.line} ({first.code}){more} "
        f"{'are' if more else 'is'} settled. Waiting: {count(len(held.edits), 'edit')} in "
        f"{count(files, 'file')}, which --partial would write."
    )


def _tally(findings: Sequence[Finding]) -> str:
    codes = Counter(finding.code for finding in findings).most_common()
    reasons = ", ".join(f"{number:,} {code}" for code, number in codes)
    return f" {count(len(findings), 'finding')} left for you: {reasons}." if findings else ""
