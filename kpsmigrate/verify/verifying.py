"""Verifying a migration, or the work tree against a git revision."""

import ctypes
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.globs import path_filter
from kpsmigrate.core.plan import Plan
from kpsmigrate.kinds.file.build.languages import list_reader
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.verify.closure import Sources
from kpsmigrate.verify.coverage import gaps, touches
from kpsmigrate.verify.moves import Moves
from kpsmigrate.verify.naming import readable
from kpsmigrate.verify.options import GpuUse, Options
from kpsmigrate.verify.sides import planned_changes, shown_path
from kpsmigrate.verify.subjects import Subjects
from kpsmigrate.verify.suites.checking import check_suite
from kpsmigrate.verify.suites.manifest import Suite, load_suite
from kpsmigrate.verify.suites.pairing import (
    PairedSuite,
    paired_by_itself,
    paired_in_project,
    paired_with_revision,
)
from kpsmigrate.verify.verdicts import Evidence, Mark, Report, Result, Verdict
from kpsmigrate.workspace.project import PYTHON_SUFFIXES, Project
from kpsmigrate.workspace.tree import SourceTree

if TYPE_CHECKING:
    from kpsmigrate.verify.units.database import Database

_MOST_RULES_NAMED = 5
_SAME_COMMANDS = "Both sides were compiled by today's commands: changes to the build are not compared."


def verify_migration(
    tree: SourceTree, rule_files: Sequence[RuleFile], plan: Plan, subjects: Subjects, options: Options
) -> Report:
    """Where only the bundled suite is compared, the tree and the plan play no part and may be empty."""
    project = tree.project
    _give_back_memory()
    suites, databases = _read(subjects, project)
    changes = {} if subjects.is_only_bundled else planned_changes(project.root, plan)
    moves = Moves.planned(changes, project.root, plan.moves if changes else {})
    paired = [
        paired_in_project(suite, tree, rule_files, plan, moves)
        if _is_part_of(suite, tree)
        else paired_by_itself(suite, project, rule_files)
        for suite in suites
    ]
    own_paths = moves.as_edits(changes).keys()
    for suite in paired:
        changes = suite.changes | changes
    sources = Sources(changes, [str(project.root), *(str(suite.path.parent) for suite in suites)], moves)
    report, marks = _gather(project, paired, databases, sources, subjects, options)
    edits, marked = moves.as_edits(changes), {mark.path for mark in marks}
    code = {path: each for path, each in edits.items() if path in marked or _may_hold_code(tree, path)}
    report.gaps += gaps({path: code[path] for path in own_paths if path in code}, marks)
    report.notes += (note for suite in paired for note in _scope(suite))
    if len(databases) == 1 and len(code) < len(edits):
        report.notes.append(_SAME_COMMANDS)
    if not touches(code, marks):
        _touched_nothing(report, "The rules change nothing in what was compared.")
    return readable(report, project.root)


def verify_revision(project: Project, ref: str, subjects: Subjects, options: Options) -> Report:
    from kpsmigrate.verify.revision import read_revision

    suites, databases = _read(subjects, project)
    build_folders = {unit.directory for database in databases for unit in database.units}
    revision = read_revision(project.root, ref, build_folders)
    moves = Moves.guessed(revision.changes)
    sources = Sources(revision.changes, [revision.top, *(str(suite.path.parent) for suite in suites)], moves)
    paired = [paired_with_revision(suite, revision.changes) for suite in suites]
    report, marks = _gather(project, paired, databases, sources, subjects, options)
    is_source, marked = SourceTree(project, []).is_source, {mark.path for mark in marks}
    edits = moves.as_edits(revision.changes)
    code = {path: versions for path, versions in edits.items() if is_source(path) or path in marked}
    report.gaps += gaps(code, marks)
    if opaque := [path for path in revision.opaque if sources.has_read_through(path)]:
        names = ", ".join(shown_path(path, project.root) for path in opaque)
        kinds = "A link, submodule, huge file or file that git's filters cannot fetch"
        _withhold(report, f"{kinds} changed, and its old state cannot be compiled: {names}.")
    elif not code:
        report.notes.append(f"No C++ or CUDA file differs from {ref}.")
    elif not touches(code, marks):
        _touched_nothing(report, "None of the changed code is in what was compared.")
    if len(databases) == 1 and len(code) < len(edits):
        report.notes.append(_SAME_COMMANDS)
    return readable(report, project.root)


def _may_hold_code(tree: SourceTree, path: str) -> bool:
    """Python may hold kernels, and a template becomes code. Build files and prose are never compiled."""
    name = os.path.relpath(path, os.path.realpath(tree.project.root))
    is_python = path.endswith(PYTHON_SUFFIXES) and not list_reader(name)
    return is_python or tree.is_source(name) or tree.is_source(path) or name in tree.templates


def _read(subjects: Subjects, project: Project) -> tuple[list[Suite], "list[Database]"]:
    """Today's database comes first, and then the old side's."""
    if os.name != "posix":
        raise UserError("verification needs Linux, macOS or WSL.")
    suites = list(map(load_suite, subjects.suites))
    if not subjects.database:
        return suites, []
    from kpsmigrate.verify.units.database import read_database

    paths = filter(None, (subjects.database, subjects.base_database))
    return suites, [read_database(path, SourceTree(project, []).is_source) for path in paths]


def _is_part_of(suite: Suite, tree: SourceTree) -> bool:
    """Whether the project's own plan is what migrates the suite."""
    project = tree.project
    if suite.is_bundled:
        return False
    is_excluded = path_filter(project.exclude)
    paths = (os.path.relpath(os.path.realpath(kernel.source), project.root) for kernel in suite.kernels)
    return any(path in tree and not is_excluded(path) for path in paths)


def _gather(
    project: Project,
    suites: Sequence[PairedSuite],
    databases: "list[Database]",
    sources: Sources,
    subjects: Subjects,
    options: Options,
) -> tuple[Report, set[Mark]]:
    if options.gpu is GpuUse.REQUIRE and not suites:
        raise UserError("--gpu require: only a suite's kernels can be run on a GPU. Pass --suite too.")
    evidence: list[Evidence] = [
        check_suite(paired, sources, subjects.is_chosen or paired.suite.is_bundled, options)
        for paired in suites
    ]
    if databases:
        from kpsmigrate.verify.units.checking import check_units

        base = databases[1] if subjects.base_database else None
        evidence.append(check_units(databases[0], base, project, sources, options))
    results = [result for part in evidence for result in part.results]
    for result in results if options.strict else ():
        _judge_strictly(result)
    notes = [note for part in evidence for note in part.notes]
    return Report(results, notes=notes), set().union(*(part.marks for part in evidence))


def _judge_strictly(result: Result) -> None:
    if result.verdict is Verdict.REPAIRED:
        result.verdict = Verdict.UNPROVEN
    elif result.verdict is Verdict.IDENTICAL and result.respellings:
        result.decide(Verdict.UNPROVEN, "The code holds other line numbers or names.")


def _scope(paired: PairedSuite) -> Iterator[str]:
    if paired.suite.is_bundled:
        yield "The bundled suite proves the rules on its own kernels, not on your files."
    if idle := paired.idle_rules:
        more = f" and {len(idle) - _MOST_RULES_NAMED} more" if len(idle) > _MOST_RULES_NAMED else ""
        yield f"These rules edit nothing in the suite: {', '.join(idle[:_MOST_RULES_NAMED])}{more}."


def _touched_nothing(report: Report, reason: str) -> None:
    if report.verdict is Verdict.IDENTICAL:
        _withhold(report, reason)


def _withhold(report: Report, reason: str) -> None:
    if not report.results:
        report.results.append(Result("the change", "", Verdict.IDENTICAL))
    for result in report.results:
        if not result.verdict.exit_status:
            result.decide(Verdict.UNPROVEN, reason)


def _give_back_memory() -> None:
    """glibc keeps what planning has freed, and the compiler's threads would not reuse it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
