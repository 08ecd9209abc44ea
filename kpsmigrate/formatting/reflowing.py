"""The formatting step, from a plan to a plan."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from kpsmigrate.core.globs import path_filter
from kpsmigrate.core.plan import FileResult, Plan
from kpsmigrate.editing.skip_comments import exempt_text
from kpsmigrate.engine.scanning import Progress
from kpsmigrate.formatting.formatter import Formatter, Source
from kpsmigrate.formatting.program import find_program
from kpsmigrate.formatting.spans import changed_lines
from kpsmigrate.formatting.styles import IGNORE_FILES, STYLE_FILES, nearest
from kpsmigrate.workspace.project import HEADER_SUFFIXES, UNIT_SUFFIXES, Project
from kpsmigrate.workspace.tree import SourceTree

_NO_PROGRAM = "clang-format is not on PATH, so the edits stand unformatted."
_SKIP_MOVES = "{}: stands unformatted, since formatting would change what a skip comment exempts."
_TOO_LARGE = "{}: stands unformatted, since its changed statements are too many or too long for clang-format."


def reflow(plan: Plan, project: Project, jobs: int = 0, progress: Progress | None = None) -> Plan:
    """The plan with each C++ source as `clang-format --lines` gives it on the changed lines."""
    sources = dict(_governed_sources(plan, project))
    if not sources:
        return plan
    program = find_program(project)
    if program is None:
        return replace(plan, notes=[*plan.notes, _NO_PROGRAM])
    formatted = Formatter(program, jobs).format(list(sources.values()), progress or (lambda *_: None))
    files, notes = dict(plan.files), list(plan.notes)
    for path, source in sources.items():
        if (data := formatted[source.location]) is None:
            notes.append(_TOO_LARGE.format(path))
        elif exempt_text(data) != exempt_text(source.data):
            notes.append(_SKIP_MOVES.format(path))
        elif data == files[path].before and path not in plan.moves:
            del files[path]
        else:
            files[path] = FileResult(files[path].before, data)
    edits = [edit for edit in plan.edits if edit.path in files]
    return replace(plan, files=files, edits=edits, notes=notes)


def _governed_sources(plan: Plan, project: Project) -> Iterator[tuple[str, Source]]:
    tree, is_template = SourceTree(project, []), path_filter(project.templates)
    holder = cache(nearest)
    for path, (_, data, changed) in plan.files.items():
        place = plan.destination(path)
        if not data or not changed or not tree.is_source(place) or is_template(place):
            continue
        location = os.path.abspath(tree.location(place))
        folder = os.path.dirname(location)
        if (styled := holder(folder, STYLE_FILES)) and (lines := changed_lines(data, changed)):
            # clang-format reads a user's own suffix and ignore patterns by the file's real name.
            ignorable = bool(holder(folder, IGNORE_FILES)) and os.path.isfile(location)
            plain = place.lower().endswith(HEADER_SUFFIXES + UNIT_SUFFIXES) and not ignorable
            peer = os.path.join(styled, "excerpts.c" if place.endswith(".c") else "excerpts.cc")
            yield path, Source(location, data, lines, peer if plain else None, ignorable)
