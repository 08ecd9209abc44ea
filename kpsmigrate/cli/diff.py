"""`kpsmigrate diff`."""

import os
import stat
import sys
from enum import StrEnum
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kpsmigrate.cli.options import (
    Format,
    IgnoredNoVerify,
    Jobs,
    NoFormat,
    OutputFormat,
    Paths,
    Root,
    Rules,
    Select,
    Since,
)

if TYPE_CHECKING:
    from kpsmigrate.planning import Plan
    from kpsmigrate.tree import Tree


class Colour(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


def diff(
    paths: Paths = None,
    rules: Rules = None,
    select: Select = None,
    since: Since = None,
    root: Root = None,
    no_format: NoFormat = False,
    no_verify: IgnoredNoVerify = False,
    stat: Annotated[bool, Option("--stat", help="Count the changed lines of each file instead.")] = False,
    colour: Annotated[
        Colour, Option("--color", help="`always` keeps the terminal's view in a pipe.")
    ] = Colour.AUTO,
    no_pager: Annotated[bool, Option("--no-pager", help="Do not page on a terminal.")] = False,
    output: OutputFormat = Format.TEXT,
    jobs: Jobs = 0,
) -> None:
    """Preview the migration. Piped, this is a patch for `git apply`."""
    from kpsmigrate.cli.running import make_plan, show_for_programs, summarise
    from kpsmigrate.migration import open_migration

    migration = open_migration(rules or (), paths or (), root=root, select=select or (), since=since)
    plan = make_plan(migration, not no_format and output is Format.TEXT, jobs)
    if output is not Format.TEXT:
        show_for_programs(plan, migration.project.root, output)
    elif stat or colour is Colour.ALWAYS or sys.stdout.isatty():
        _show_for_people(plan, migration.tree, stat, colour, not no_pager)
    else:
        _show_patch(plan, migration.tree)
    summarise(plan)


def _show_for_people(plan: "Plan", tree: "Tree", as_counts: bool, colour: Colour, may_page: bool) -> None:
    from kpsmigrate.cli.terminal import is_terminal, page, painter, show
    from kpsmigrate.reports.findings import finding_lines
    from kpsmigrate.reports.preview import file_preview, statistics
    from kpsmigrate.reports.text import Painter

    paint = painter(sys.stdout) if colour is Colour.AUTO else Painter(colour is Colour.ALWAYS)
    previews = (file_preview(path, result, paint) for path, result in plan.files.items())
    whole = chain(chain.from_iterable(previews), finding_lines(plan.findings, tree.read, paint))
    lines = statistics(plan.files, paint) if as_counts else whole
    (page if may_page and is_terminal(sys.stdout) else show)(lines)


def _show_patch(plan: "Plan", tree: "Tree") -> None:
    from kpsmigrate.cli.terminal import painter, show, show_bytes
    from kpsmigrate.git import path_from_top
    from kpsmigrate.reports.findings import finding_lines
    from kpsmigrate.reports.patch import file_patch

    prefix = path_from_top(tree.project.root)
    for path, result in plan.files.items():
        executable = result.after is None and bool(os.stat(tree.location(path)).st_mode & stat.S_IXUSR)
        show_bytes(file_patch(prefix + path, result, executable))
    show(finding_lines(plan.findings, tree.read, painter(sys.stderr)), sys.stderr)
