"""`kpsmigrate learn`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from kpsmigrate.cli.options import Jobs, Root
from kpsmigrate.core.errors import UserError

if TYPE_CHECKING:
    from kpsmigrate.learn.examples import Examples

_MOST_LISTED = 20

ExamplePaths = Annotated[
    list[str] | None,
    Argument(metavar="[PATH]...", help="The files and folders to learn from. The rest is context."),
]
Commit = Annotated[
    str | None, Option("--commit", metavar="REV[..REV]", help="Learn from a commit, or from a range of them.")
]
Patch = Annotated[
    str | None, Option("--patch", metavar="FILE", help="Learn from a unified diff; - is standard input.")
]
Trees = Annotated[
    tuple[Path, Path] | None,
    Option("--trees", metavar="OLD NEW", help="Learn from two folders, such as two releases."),
]
Shims = Annotated[
    bool, Option("--shims", help="Propose the rules that retire forwarding headers and aliases.")
]
ListAll = Annotated[
    bool, Option("--list-all", help=f"List every unexplained change, not the first {_MOST_LISTED}.")
]


def learn(
    paths: ExamplePaths = None,
    commit: Commit = None,
    patch: Patch = None,
    trees: Trees = None,
    shims: Shims = False,
    list_all: ListAll = False,
    root: Root = None,
    jobs: Jobs = 0,
) -> None:
    """Infer rules from a commit, a patch, two trees or the shims, and exit 1 if there are none."""
    if sum((commit is not None, patch is not None, trees is not None, shims)) != 1:
        raise UserError(
            "say what to learn from: one of --commit REV, --patch FILE, --trees OLD NEW and --shims."
        )
    if shims:
        raise Exit(0 if _from_shims(paths or [], root, jobs) else 1)
    from kpsmigrate.learn.sources.opening import open_examples

    examples = open_examples(paths or [], root, commit=commit, patch=patch, trees=trees)
    raise Exit(0 if _from_examples(examples, jobs, None if list_all else _MOST_LISTED) else 1)


def _from_shims(paths: list[str], root: Path | None, jobs: int) -> bool:
    from kpsmigrate.cli.terminal import say, show_bytes
    from kpsmigrate.learn.printing import rule_file_text
    from kpsmigrate.learn.shims import shim_drafts
    from kpsmigrate.learn.summaries import shim_summary
    from kpsmigrate.workspace.config import locate_root, open_project
    from kpsmigrate.workspace.listing import list_root
    from kpsmigrate.workspace.selection import select_paths
    from kpsmigrate.workspace.tree import SourceTree

    project = open_project(locate_root(root, paths))
    listing = list_root(project.root)
    tree = SourceTree(project, listing.paths)
    selected, notes = select_paths(tree, listing, paths, None)
    for note in notes:
        say(note, "note")
    drafts = shim_drafts(tree, selected, jobs)
    if drafts:
        show_bytes(rule_file_text("Retire forwarding headers and aliases", drafts, jobs).encode())
    say(shim_summary(drafts))
    return bool(drafts)


def _from_examples(examples: Examples, jobs: int, most_listed: int | None) -> bool:
    from itertools import count

    from kpsmigrate.cli.progress import progress_bar
    from kpsmigrate.cli.terminal import say, show_bytes
    from kpsmigrate.kinds.loading import parse_rules
    from kpsmigrate.learn.learning import STEPS, learn_rules
    from kpsmigrate.learn.outcome import reproduction
    from kpsmigrate.learn.printing import rule_file_text
    from kpsmigrate.learn.summaries import summary

    for note in examples.notes:
        say(note, "note")
    steps = count(1)
    with progress_bar() as progress:
        learned = learn_rules(
            examples, jobs, lambda: progress("Learning", next(steps), STEPS + 1) if progress else None
        )
        text = rule_file_text(f"Learned from {examples.title}", learned.rules) if learned.rules else ""
        outcome = reproduction(examples, [parse_rules(text)] if text else [], jobs)
    show_bytes(text.encode())
    for line in summary(learned, outcome, most_listed):
        say(line)
    return bool(text)
