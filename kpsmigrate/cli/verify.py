"""`kpsmigrate verify`, and the verification that `apply` runs before it writes."""

import functools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TextIO

from typer import Exit, Option

from kpsmigrate.cli.advice import Compiled
from kpsmigrate.cli.options import (
    Format,
    Jobs,
    NoFormat,
    OutputFormat,
    Partial,
    Paths,
    Root,
    Rules,
    Select,
    Since,
)
from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.options import GpuUse, Options, read_options

if TYPE_CHECKING:
    from kpsmigrate.core.plan import Plan
    from kpsmigrate.migration import Migration
    from kpsmigrate.verify.verdicts import Report

Suites = Annotated[
    list[Path] | None,
    Option("--suite", metavar="FILE", help="Compare the kernels of this manifest, whose Python may run."),
]
CompileCommands = Annotated[
    Path | None,
    Option("--compile-commands", metavar="FILE", help="Compare the units of this compile_commands.json."),
]
BaseCompileCommands = Annotated[
    Path | None,
    Option("--base-compile-commands", metavar="FILE", help="Compile the old side by this database."),
]
Gpu = Annotated[GpuUse, Option("--gpu", help="Whether to run a suite's kernels on a GPU.")]
Architectures = Annotated[
    list[str] | None,
    Option("--arch", metavar="sm_NN", help="Compile suites for this. Repeatable. Default: 80, 90 and 120."),
]
Strict = Annotated[
    bool, Option("--strict", help="Count other line numbers and names, and repairs, as unproven.")
]
Base = Annotated[
    str | None, Option("--base", metavar="REF", help="Compare this revision with the work tree.")
]
Share = Annotated[str, Option("--shard", metavar="I/N", help="Take only the I-th of N shares.")]
Markdown = Annotated[Path | None, Option("--markdown", metavar="FILE", help="Write a summary here.")]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Write JUnit XML here.")]

_HOW_TO_CHOOSE = "Pass --suite or --compile-commands, or set one of them in kpsmigrate.toml."


def verify(
    paths: Paths = None,
    rules: Rules = None,
    base: Base = None,
    suites: Suites = None,
    compile_commands: CompileCommands = None,
    base_compile_commands: BaseCompileCommands = None,
    gpu: Gpu = GpuUse.AUTO,
    architectures: Architectures = None,
    strict: Strict = False,
    shard: Share = "1/1",
    markdown: Markdown = None,
    junit: Junit = None,
    select: Select = None,
    since: Since = None,
    root: Root = None,
    partial: Partial = False,
    no_format: NoFormat = False,
    output: OutputFormat = Format.TEXT,
    jobs: Jobs = 0,
) -> None:
    """Compare the machine code before and after the rules, or after a git revision. No source is written."""
    from kpsmigrate.cli.progress import progress_bar
    from kpsmigrate.cli.running import make_plan
    from kpsmigrate.core.plan import Plan
    from kpsmigrate.kinds.loading import select_rules
    from kpsmigrate.migration import choose_rules, open_migration
    from kpsmigrate.verify.subjects import choose_subjects
    from kpsmigrate.verify.verifying import verify_migration, verify_revision
    from kpsmigrate.workspace.config import locate_root, open_project
    from kpsmigrate.workspace.tree import SourceTree

    options = read_options(architectures or (), gpu, strict, jobs, shard)
    if base is not None and (paths or select or since):
        raise UserError("--base compares the whole work tree, so it takes no PATH, --select or --since.")
    project = open_project(locate_root(root, paths or ()))
    rule_files = select_rules(choose_rules(project, rules or ()), select or ())
    subjects = choose_subjects(project, rule_files, suites or (), compile_commands)
    subjects = subjects.with_base(base_compile_commands)
    if base is None and not rule_files:
        raise UserError("there is no change to verify. Pass --rules with a pack or a file, or --base REF.")
    if subjects.is_empty or (base is not None and subjects.is_only_bundled):
        raise UserError(f"there is no code of yours to compare. {_HOW_TO_CHOOSE}")
    tree, plan = SourceTree(project, []), Plan()
    opening = functools.partial(open_migration, rules or (), paths or (), root=project.root, since=since)
    if base is None and not subjects.is_only_bundled:
        migration = opening(select=select or ())
        tree, plan = migration.tree, make_plan(migration, not no_format, jobs, partial)
    elif paths or since:
        opening()  # they play no part, but a misspelled one is still an error
    with progress_bar() as progress:
        options = options._replace(progress=progress)
        if base is None:
            report = verify_migration(tree, rule_files, plan, subjects, options)
        else:
            report = verify_revision(project, base, subjects, options)
    _show(report, project.root, output)
    _write_documents(report, markdown, junit)
    raise Exit(report.verdict.exit_status)


class Proving(NamedTuple):
    suites: list[Path]
    compile_commands: Path | None
    options: Options
    base_compile_commands: Path | None = None


def verify_before_writing(migration: "Migration", plan: "Plan", proving: Proving) -> Compiled:
    """Ends the command unless the plan is proved, or there is nothing to prove it on.

    Tells how much of the project's own changed code was compiled.
    """
    from kpsmigrate.cli.terminal import say
    from kpsmigrate.verify.subjects import choose_subjects

    suites, compile_commands, options, base_compile_commands = proving
    subjects = choose_subjects(migration.project, migration.rule_files, suites, compile_commands)
    subjects = subjects.with_base(base_compile_commands)
    if subjects.is_empty:
        say(f"nothing is verified, since there is no suite or compile database. {_HOW_TO_CHOOSE}", "note")
        return Compiled.NOTHING
    from kpsmigrate.cli.progress import progress_bar
    from kpsmigrate.verify.suites.nvrtc import MissingCompilerError
    from kpsmigrate.verify.verifying import verify_migration

    try:
        with progress_bar() as progress:
            options = options._replace(progress=progress)
            report = verify_migration(migration.tree, migration.rule_files, plan, subjects, options)
    except MissingCompilerError as error:
        if not subjects.is_only_bundled or options.gpu is GpuUse.REQUIRE:
            raise
        say(f"the bundled suite is not verified: {error}", "note")
        return Compiled.NOTHING
    _show_text(report, sys.stderr, is_brief=True)
    if status := report.verdict.exit_status:
        say("Nothing was written. To write without this proof, pass --no-verify.")
        raise Exit(status)
    root = migration.project.root
    paths = ((root / result.path).resolve() for result in report.results)
    if subjects.is_only_bundled or not any(path.is_relative_to(root) for path in paths):
        return Compiled.NOTHING
    return Compiled.SOME if report.gaps else Compiled.ALL


def _show(report: "Report", root: Path, output: Format) -> None:
    from kpsmigrate.cli.terminal import show
    from kpsmigrate.verify.reporting import as_findings, as_json
    from kpsmigrate.workspace.git import path_from_top

    if output is Format.TEXT:
        _show_text(report, sys.stdout)
        return
    from kpsmigrate.reports.machine import as_github, as_sarif

    if output is Format.JSON:
        show([as_json(report)])
    else:
        sites = as_findings(report), path_from_top(root)
        show([as_sarif(*sites)] if output is Format.SARIF else as_github(*sites))
    _summarise(report)


def _show_text(report: "Report", stream: TextIO, is_brief: bool = False) -> None:
    from kpsmigrate.cli.terminal import painter, show
    from kpsmigrate.verify.reporting import details, gap_lines, result_lines

    paint = painter(stream)
    show(
        result_lines([result for result in report.results if not is_brief or details(result)], paint), stream
    )
    if report.gaps:
        show(
            ["Changed, but covered by no compile:", *(paint(f"    {x}") for x in gap_lines(report.gaps))],
            stream,
        )
    _summarise(report)


def _summarise(report: "Report") -> None:
    from kpsmigrate.cli.terminal import say
    from kpsmigrate.verify.reporting import summary

    say("\n".join((*report.notes, f"Verification: {summary(report)}")))


def _write_documents(report: "Report", markdown: Path | None, junit: Path | None) -> None:
    if markdown or junit:
        from kpsmigrate.verify.documents import as_junit, as_markdown

        for path, write in (markdown, as_markdown), (junit, as_junit):
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(write(report), encoding="utf-8")
