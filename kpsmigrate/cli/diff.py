"""`kpsmigrate diff`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kpsmigrate.cli.options import (
    Format,
    IgnoredNoVerify,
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

if TYPE_CHECKING:
    from kpsmigrate.core.plan import Plan
    from kpsmigrate.migration import Migration
    from kpsmigrate.workspace.tree import SourceTree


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
    partial: Partial = False,
    no_format: NoFormat = False,
    no_verify: IgnoredNoVerify = False,
    stat: Annotated[bool, Option("--stat", help="Count the changed lines of each file instead.")] = False,
    colour: Annotated[
        Colour, Option("--color", help="`always` keeps the terminal's view in a pipe.")
    ] = Colour.AUTO,
    no_pager: Annotated[bool, Option("--no-pager", help="Do not page on a terminal.")] = False,
    output: OutputFormat = Format.TEXT,
    file: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write to this file what a pipe would get."),
    ] = None,
    jobs: Jobs = 0,
) -> None:
    """Preview the migration. Piped, this is a patch for `git apply`."""
    from kpsmigrate.cli.opening import open_for_command
    from kpsmigrate.cli.running import make_plan, summarise

    migration = open_for_command(rules, paths, root, select, since, jobs)
    if file:
        _refuse_to_replace_input(file, migration.tree)
    plan = make_plan(migration, not no_format and output is Format.TEXT, jobs, partial)
    with _printing_to(file) if file else nullcontext():
        show_plan(plan, migration, output, stat, colour, no_pager)
    summarise(plan)


def show_plan(
    plan: "Plan",
    migration: "Migration",
    output: Format,
    stat: bool = False,
    colour: Colour = Colour.AUTO,
    no_pager: bool = False,
) -> None:
    from kpsmigrate.cli.running import show_for_programs

    if output is not Format.TEXT:
        show_for_programs(plan, migration.tree, output)
    elif stat or colour is Colour.ALWAYS or sys.stdout.isatty():
        may_page = not no_pager and bool(plan.files or plan.findings)
        _show_for_people(plan, migration.tree, stat, colour, may_page)
    else:
        _show_patch(plan, migration)


def _refuse_to_replace_input(file: Path, tree: "SourceTree") -> None:
    """In `diff --output src/a.cc` the file's name was forgotten, and a PATH took its place."""
    from kpsmigrate.workspace.project import PYTHON_SUFFIXES

    path = file.resolve().as_posix() if file.is_file() else ""
    if path and (tree.is_source(path) or path.endswith((*PYTHON_SUFFIXES, ".toml"))):
        raise UserError(f"--output: {file} holds code or settings. Name another file, such as changes.patch.")


@contextmanager
def _printing_to(file: Path) -> Iterator[None]:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8", errors="backslashreplace") as stream, redirect_stdout(stream):
        yield


def _show_for_people(
    plan: "Plan", tree: "SourceTree", as_counts: bool, colour: Colour, may_page: bool
) -> None:
    from kpsmigrate.cli.terminal import is_terminal, page, painter, show
    from kpsmigrate.reports.findings import finding_lines
    from kpsmigrate.reports.preview import file_preview, statistics
    from kpsmigrate.reports.text import Painter

    paint = painter(sys.stdout) if colour is Colour.AUTO else Painter(colour is Colour.ALWAYS)
    previews = (
        file_preview(path, result, paint, plan.moves.get(path)) for path, result in plan.files.items()
    )
    whole = chain(chain.from_iterable(previews), finding_lines(plan.findings, tree.read, paint))
    lines = statistics(plan, paint) if as_counts else whole
    (page if may_page and is_terminal(sys.stdout) else show)(lines)


def _show_patch(plan: "Plan", migration: "Migration") -> None:
    from kpsmigrate.cli.terminal import painter, show, show_bytes
    from kpsmigrate.reports.findings import finding_lines

    show_bytes(migration.patch(plan))
    show(finding_lines(plan.findings, migration.tree.read, painter(sys.stderr)), sys.stderr)
