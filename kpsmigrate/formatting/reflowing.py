"""The formatting step, from a plan to a plan."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from kpsmigrate.formatting.lines import changed_lines
from kpsmigrate.formatting.program import Styles, find_program, format_lines
from kpsmigrate.globs import path_filter
from kpsmigrate.parallel import available_cores
from kpsmigrate.planning.plan import FileResult, Plan
from kpsmigrate.project import Project
from kpsmigrate.tree import Tree

_NO_PROGRAM = "clang-format is not on PATH, so the edits stand unformatted."


def reflow(plan: Plan, project: Project, jobs: int = 0) -> Plan:
    """The plan with each C++ source as `clang-format --lines` gives it on the changed lines."""
    tree, styles, is_template = Tree(project, []), Styles(), path_filter(project.templates)
    work = [
        (path, location, result.after, lines)
        for path, result in plan.files.items()
        if result.after and tree.is_source(path) and not is_template(path)
        if styles.governing(os.path.dirname(location := os.path.abspath(tree.location(path))))
        if (lines := changed_lines(result.after, result.changed))
    ]
    if not work:
        return plan
    program = find_program(project)
    if program is None:
        return replace(plan, notes=[*plan.notes, _NO_PROGRAM])
    with ThreadPoolExecutor(jobs or available_cores()) as pool:
        formatted = dict(pool.map(lambda item: (item[0], format_lines(program, *item[1:])), work))
    files = plan.files | {path: FileResult(plan.files[path].before, data) for path, data in formatted.items()}
    return replace(plan, files={path: r for path, r in files.items() if r.after != r.before})
