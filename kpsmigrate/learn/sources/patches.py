"""Examples from a patch, with the tree behind it where the root is that tree."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kpsmigrate.core.errors import UserError
from kpsmigrate.learn.examples import Examples, Pair
from kpsmigrate.learn.sources.hunks import FilePatch, Side, bare_lines, read_patch
from kpsmigrate.learn.sources.stitching import stitch
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_MOST_STRIPPED = 8

Texts = tuple[str, str]  # a file before and after


def patch_examples(project: Project, data: bytes, name: str, is_wanted: Callable[[Pair], bool]) -> Examples:
    if b"\0" in data[:4]:
        raise UserError(f"--patch: {name} is UTF-16 or binary. Save it as UTF-8.")
    files = read_patch(data.removeprefix(b"\xef\xbb\xbf").decode("latin-1"))
    if not any(file.hunks for file in files):
        raise UserError(
            f"--patch: {name} holds no hunk. Give a unified diff, as `git diff` or `diff -u` prints."
        )
    tree = SourceTree(project)
    files = [
        file
        for file in (_under_its_own_name(tree, file) for file in files)
        if tree.is_source(file.old or file.new or "") and (file.hunks or file.old != file.new)
    ]
    files = _from_root(tree, files)
    in_tree = _in_tree(tree, files)
    texts = _stitched(files) if in_tree is None else in_tree
    pairs = [Pair(file.old, file.new) for file in files if file.old]
    base = SourceTree(project, []) if in_tree is None else tree
    old, new = (base.with_contents(_contents(files, texts, side)) for side in (0, 1))
    return Examples(old, new, filter(is_wanted, pairs), f"the patch {name}", is_bare=in_tree is None)


def _under_its_own_name(tree: SourceTree, file: FilePatch) -> FilePatch:
    """`diff -u a.cc.orig a.cc` and `diff -u a.cc.1 a.cc.2` compare versions of a.cc."""
    if file.is_rename or not file.old or not file.new or file.old == file.new:
        return file
    names = list(filter(tree.is_source, (file.old, file.new)))
    names = names or list(filter(tree.is_source, [posixpath.splitext(file.new)[0]]))
    return replace(file, old=names[0], new=names[0]) if len(names) == 1 else file


def _from_root(tree: SourceTree, files: list[FilePatch]) -> list[FilePatch]:
    """Drops leading folders, as `patch -p` does, if that makes every changed file one of the root's."""
    for depth in range(_MOST_STRIPPED + 1):
        stripped = [replace(f, old=_without(f.old, depth), new=_without(f.new, depth)) for f in files]
        changed = [(file.old, file.new) for file in stripped if file.old and file.new]
        if changed and all(old in tree or new in tree for old, new in changed):
            return stripped
    return files


def _without(path: str | None, folders: int) -> str | None:
    return path and path.split("/", folders)[-1]


def _contents(files: Sequence[FilePatch], texts: Sequence[Texts], side: int) -> dict[str, bytes | None]:
    """Where a series of patches changes a file twice, the last change is the example."""
    contents: dict[str, bytes | None] = {
        path: None for file in files for path in (file.old, file.new) if path
    }
    for file, pair in zip(files, texts, strict=True):
        if path := (file.old, file.new)[side]:
            contents[path] = pair[side].encode("latin-1")
    return contents


def _stitched(files: Iterable[FilePatch]) -> list[Texts]:
    return [
        (stitch([(h.heading, h.old) for h in file.hunks]), stitch([(h.heading, h.new) for h in file.hunks]))
        for file in files
    ]


def _in_tree(tree: SourceTree, files: Sequence[FilePatch]) -> list[Texts] | None:
    """None unless the root holds every file as it was before the patch, or as it is after."""
    texts = []
    for file in files:
        forward = [(hunk.old, hunk.new) for hunk in file.hunks]
        if file.old is None:
            texts.append(("", "".join(f"{line}\n" for hunk in file.hunks for line in hunk.new.lines)))
        elif found := _patched(tree, file.old, forward):
            texts.append(found)
        elif file.new is None:
            texts.append(("".join(f"{line}\n" for hunk in file.hunks for line in hunk.old.lines), ""))
        elif found := _patched(tree, file.new, [(new, old) for old, new in forward]):
            texts.append((found[1], found[0]))
        else:
            return None
    return (
        texts
        if any(file.old in tree or file.new in tree for file in files if file.old and file.new)
        else None
    )


def _patched(tree: SourceTree, path: str, hunks: list[tuple[Side, Side]]) -> Texts | None:
    """Each hunk goes where its lines are, as near as can be to where it says."""
    if path not in tree:
        return None
    lines = bare_lines(tree.read(path).decode("latin-1"))
    result: list[str] = []
    done = 0
    for before, after in hunks:
        size = len(before.lines)
        starts = sorted(range(done, len(lines) - size + 1), key=lambda at: abs(at + 1 - before.line))
        start = next((at for at in starts if lines[at : at + size] == before.lines), None)
        if start is None:
            return None
        result += (*lines[done:start], *after.lines)
        done = start + size
    return "\n".join(lines), "\n".join((*result, *lines[done:]))
