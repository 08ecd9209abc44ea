"""What needs a moved file, and cannot follow it: links, computed includes and files out of sight."""

import os
from collections.abc import Iterator

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.pasted import ignored_includes
from kpsmigrate.cpp.preprocess.visibility import INCLUDED_NAMES
from kpsmigrate.kinds.file.build.languages import list_reader
from kpsmigrate.kinds.file.moves import Layout, Moves
from kpsmigrate.kinds.file.paths import folder_of, joined, name_of
from kpsmigrate.kinds.include.computed import ComputedIncludes
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.git import is_work_tree, read_blobs
from kpsmigrate.workspace.listing import linked_paths, nested_files, sparse_files
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder


def unseen_needs(moves: Moves, code: Codebase) -> Iterator[Diagnostic]:
    if moves.targets:
        yield from _links(moves)
        yield from _nested_repositories(moves)
        yield from _unlisted_includers(moves)
        yield from _sparse_lists(moves)
        yield from _computed_includes(moves, code)


def _links(moves: Moves) -> Iterator[Diagnostic]:
    root = str(moves.tree.project.root)
    for link in linked_paths(moves.tree.project.root, sorted(moves.before.folders)):
        target = os.path.relpath(os.path.realpath(f"{root}/{link}"), root)
        rule = moves.rules.get(target) or moves.folder_rule(target) or moves.folder_rule(folder_of(link))
        if rule:
            message = f"The link {link} would not follow. Remove it, and make it anew after the move."
            yield Diagnostic(rule.id, _first_file(moves, rule.id), 0, "cannot-move", message)


def _nested_repositories(moves: Moves) -> Iterator[Diagnostic]:
    for rule in moves.folder_rules:
        for folder, inner, _ in os.walk(moves.tree.location(rule.old)):
            if is_work_tree(folder):
                inner.clear()
                name = os.path.relpath(folder, moves.tree.project.root)
                message = f"{name} is a repository of its own. Move it first, with `git mv`."
                yield Diagnostic(rule.id, _first_file(moves, rule.id), 0, "cannot-move", message)


def _first_file(moves: Moves, rule: str) -> str:
    return next(path for path, own in moves.rules.items() if own.id == rule)


def _unlisted_includers(moves: Moves) -> Iterator[Diagnostic]:
    """A name that a file of their own fits is taken to mean that one."""
    tree = moves.tree
    nested = (path for paths in nested_files(tree.project.root).values() for path in paths)
    unlisted, moved = Layout((*nested, *ignored_includes(tree))), Layout(moves.targets)
    for path, names in tree.gather(INCLUDED_NAMES, sorted(filter(tree.is_source, unlisted.files))).items():
        for name in os.fsdecode(names).split("\n"):
            beside = joined(folder_of(path), name)
            is_own = bool(unlisted.ending_in(name)) or "/" not in name
            for old in [beside] if beside in moved.files else [] if is_own else moved.ending_in(name):
                message = (
                    f"That file includes {name_of(old)}, and git ignores it or it is in another repository. "
                    "Pass --partial, then change it there or generate it anew."
                )
                yield Diagnostic(moves.rules[old].id, path, 0, "out-of-sight", message, quiet=True)


def _sparse_lists(moves: Moves) -> Iterator[Diagnostic]:
    """The index has the build files that a sparse checkout leaves off the disk."""
    root = moves.tree.project.root
    paths = [path for path in sparse_files(root) if list_reader(path) and path.isprintable()]
    names = {as_spelled(name_of(old)): rule for old, rule in moves.rules.items()}
    for blob, data in read_blobs(root, (f":./{path}" for path in paths)).items() if paths else ():
        for _, name in WordFinder(names).whole_words(data):
            message = "That file is outside the sparse checkout. Run `git sparse-checkout disable`."
            yield Diagnostic(names[name].id, blob.removeprefix(":./"), 0, "out-of-sight", message, quiet=True)


def _computed_includes(moves: Moves, code: Codebase) -> Iterator[Diagnostic]:
    headers = [path for path in moves.targets if moves.tree.is_source(path) and is_header(path)]
    computed = ComputedIncludes(code) if headers else None
    for header in headers:
        for user in sorted(computed.users(header)) if computed else ():
            message = f"Macros may put this file's name together for an #include in {user}. Check that line."
            advice = "Then pass --partial, and edit it by hand."
            yield Diagnostic(moves.rules[header].id, header, 0, "include-computed", f"{message} {advice}")
