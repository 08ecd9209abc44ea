"""From what a user asks for to a plan."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.plan import Plan
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import RuleFile, load_rules, pack_names, select_rules
from kpsmigrate.workspace.config import CONFIG_NAME, locate_root, open_project
from kpsmigrate.workspace.listing import Listing, list_root
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.selection import select_paths
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.writing.journal import is_interrupted

if TYPE_CHECKING:
    from kpsmigrate.engine.conflicts import Arbiter, Reviewer

_INTERRUPTED = (
    "a run was interrupted while it wrote (or is still writing), so the tree may be half migrated. "
    "`kpsmigrate undo` restores it."
)


class Migration(NamedTuple):
    project: Project
    tree: SourceTree
    rule_files: list[RuleFile]
    paths: list[str]  # the files that may change
    notes: list[str]  # on files that were left out
    has_other_rules: bool = False  # whether the project has rules besides these

    def plan(
        self,
        *,
        reflow: bool = True,
        jobs: int = 0,
        progress: Callable[[str, int, int], None] | None = None,
        partial: bool = False,
        review: Reviewer | None = None,
        arbitrate: Arbiter | None = None,
    ) -> Plan:
        """The files as they would be. Nothing is written, and only `reflow` runs clang-format.

        With `partial`, the plan holds the sure sites of a change that is not whole.
        """
        scanning, reflowing = (
            progress and functools.partial(progress, stage) for stage in ("Scanning", "Formatting")
        )
        plan = plan_migration(
            self.tree,
            self.rule_files,
            self.paths,
            jobs=jobs,
            progress=scanning,
            review=review,
            arbitrate=arbitrate,
            partial=partial,
            has_other_rules=self.has_other_rules,
        )
        plan.notes[:0] = self.notes
        if reflow and plan.files:
            from kpsmigrate import formatting

            plan = formatting.with_safe_includes(
                formatting.reflow(plan, self.project, jobs, reflowing), plan, self.tree
            )
        return plan

    def patch(self, plan: Plan) -> bytes:
        """The plan as a patch for `git apply`."""
        from kpsmigrate.reports.patch import plan_patch

        return plan_patch(plan, self.project.root)

    def write(self, plan: Plan) -> None:
        """Write every file of the plan or none, on record for `undo`. This does not verify."""
        from kpsmigrate.writing.applying import write_plan
        from kpsmigrate.writing.state import locked

        with locked(self.project.root):
            write_plan(self.project.root, plan)


def open_migration(
    rules: Sequence[str] = (),
    paths: Sequence[str | Path] = (),
    *,
    root: str | Path | None = None,
    select: Sequence[str] = (),
    since: str | None = None,
    need_rules: bool = True,
) -> Migration:
    """The arguments mean what the command line's options of the same names mean."""
    folder = locate_root(root, paths)
    return open_listed(folder, functools.partial(list_root, folder), rules, paths, select, since, need_rules)


def open_listed(
    root: Path,
    get_listing: Callable[[], Listing],
    rules: Sequence[str] | RuleFile,
    paths: Sequence[str | Path],
    select: Sequence[str],
    since: str | None,
    need_rules: bool = True,
) -> Migration:
    project = open_project(root)
    if isinstance(rules, RuleFile):
        rule_files, has_other_rules = [rules], True
    else:
        rule_files = select_rules(choose_rules(project, rules), select)
        has_other_rules = bool(select or (rules and set(project.rules).difference(rules)))
    if need_rules and not rule_files:
        raise UserError(
            f"no rules are given. Pass --rules with a rule file or a pack ({', '.join(pack_names())}), "
            f"or set `rules` in {CONFIG_NAME}."
        )
    listing = get_listing()
    tree = SourceTree(project, listing.paths, listing.closed)
    selected, notes = select_paths(tree, listing, paths, since)
    notes += (
        f"{CONFIG_NAME}: `include-dirs`: {folder} is not a folder, so its headers give no context."
        for folder in project.include_dirs
        if not (project.root / folder).is_dir()
    )
    if is_interrupted(project.root):
        notes.append(_INTERRUPTED)
    return Migration(project, tree, rule_files, selected, notes, has_other_rules)


def choose_rules(project: Project, names: Sequence[str]) -> list[RuleFile]:
    """The rule files that the command line names, else those of the configuration."""
    if names:
        return load_rules(names)
    try:
        return load_rules(project.rules, project.root)
    except UserError as error:
        raise UserError(
            str(error).replace("--rules:", f"{project.root / CONFIG_NAME}: `rules`:", 1)
        ) from error
