"""`kpsmigrate apply`."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cli.advice import Compiled
from kpsmigrate.cli.options import (
    Format,
    Interactive,
    Jobs,
    NoFormat,
    NoVerify,
    OutputFormat,
    Partial,
    Paths,
    Root,
    Rules,
    Select,
    Since,
)
from kpsmigrate.cli.verify import (
    Architectures,
    BaseCompileCommands,
    CompileCommands,
    Gpu,
    Proving,
    Strict,
    Suites,
    verify_before_writing,
)
from kpsmigrate.verify.options import GpuUse, read_options

if TYPE_CHECKING:
    from kpsmigrate.core.plan import Plan
    from kpsmigrate.migration import Migration
    from kpsmigrate.workspace.tree import SourceTree


def apply(
    paths: Paths = None,
    rules: Rules = None,
    select: Select = None,
    since: Since = None,
    root: Root = None,
    partial: Partial = False,
    interactive: Interactive = False,
    no_format: NoFormat = False,
    no_verify: NoVerify = False,
    suites: Suites = None,
    compile_commands: CompileCommands = None,
    base_compile_commands: BaseCompileCommands = None,
    gpu: Gpu = GpuUse.AUTO,
    architectures: Architectures = None,
    strict: Strict = False,
    output: OutputFormat = Format.TEXT,
    jobs: Jobs = 0,
) -> None:
    """Verify the migration, then rewrite the files: all of them or none."""
    from kpsmigrate.cli.opening import open_for_command
    from kpsmigrate.workspace.config import locate_root

    verification = read_options(architectures or (), gpu, strict, jobs)
    root = locate_root(root, paths or ())
    proving = (
        None if no_verify else Proving(suites or [], compile_commands, verification, base_compile_commands)
    )
    opening = functools.partial(open_for_command, rules, paths, root, select, since, jobs)
    apply_migration(root, opening, proving, Planning(not no_format, jobs, partial, interactive), output)


class Planning(NamedTuple):
    reflow: bool
    jobs: int
    partial: bool
    interactive: bool


def apply_migration(
    root: Path,
    opening: Callable[[], "Migration"],
    proving: Proving | None,
    planning: Planning,
    output: Format,
) -> None:
    """The files are read under the root's lock."""
    from kpsmigrate.cli.advice import last_word
    from kpsmigrate.cli.running import make_plan, summarise
    from kpsmigrate.cli.terminal import say
    from kpsmigrate.cli.undo import undo_command
    from kpsmigrate.writing.applying import require_at_rest, write_plan
    from kpsmigrate.writing.state import locked

    with locked(root):
        require_at_rest(root)
        migration = opening()
        plan = make_plan(migration, *planning)
        compiled = (
            verify_before_writing(migration, plan, proving) if proving and plan.files else Compiled.NOTHING
        )
        write_plan(root, plan, planning.jobs)
    _show_findings(plan, migration.tree, output)
    summarise(plan, written=True)
    if plan.files:
        say(f"`{undo_command(root)}` takes it back.")
        say(last_word(compiled, migration.project))


def _show_findings(plan: "Plan", tree: "SourceTree", output: Format) -> None:
    from kpsmigrate.cli.running import show_for_programs
    from kpsmigrate.cli.terminal import painter, show

    if output is not Format.TEXT:
        show_for_programs(plan, tree, output, written=True)
    elif plan.findings:
        from kpsmigrate.reports.findings import finding_lines, findings_after

        written = tree.with_contents(plan.contents())
        show(finding_lines(findings_after(plan), written.read, painter(sys.stdout)))
