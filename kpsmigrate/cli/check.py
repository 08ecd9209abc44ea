"""`kpsmigrate check`."""

import sys

from typer import Exit

from kpsmigrate.cli.options import (
    Format,
    IgnoredNoFormat,
    IgnoredNoVerify,
    Jobs,
    OutputFormat,
    Partial,
    Paths,
    Root,
    Rules,
    Select,
    Since,
)


def check(
    paths: Paths = None,
    rules: Rules = None,
    select: Select = None,
    since: Since = None,
    root: Root = None,
    partial: Partial = False,
    no_format: IgnoredNoFormat = False,
    no_verify: IgnoredNoVerify = False,
    output: OutputFormat = Format.TEXT,
    jobs: Jobs = 0,
) -> None:
    """List the edits and findings that remain, and exit 1 if any do."""
    from kpsmigrate.cli.opening import open_for_command
    from kpsmigrate.cli.running import make_plan, show_for_programs, summarise
    from kpsmigrate.cli.terminal import painter, say, show
    from kpsmigrate.reports.edits import edit_lines, placed_edits
    from kpsmigrate.reports.findings import finding_lines
    from kpsmigrate.workspace.query_cache import kept_answers

    migration = open_for_command(rules, paths, root, select, since, jobs)
    with kept_answers(migration.tree, migration.paths, jobs):
        plan = make_plan(migration, False, jobs, partial)
    if output is Format.TEXT:
        blocking = len({finding for held in plan.held for finding in held.blockers})
        show(finding_lines(plan.findings[:blocking], migration.tree.read, painter(sys.stdout)))
        show(edit_lines(placed_edits(plan), painter(sys.stdout)))
        show(finding_lines(plan.findings[blocking:], migration.tree.read, painter(sys.stdout)))
    else:
        show_for_programs(plan, migration.tree, output, lists_waiting=True)
    summarise(plan)
    if plan.files:
        say("`kpsmigrate diff` shows the edits, and `kpsmigrate apply` makes them.")
    raise Exit(1 if plan.files or plan.findings else 0)
