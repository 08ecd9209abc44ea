"""Turning one file's edits into replacements that do not overlap."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kpsmigrate.core.edits import Copy, Edit, Replacement, splice
from kpsmigrate.core.outcomes import Change
from kpsmigrate.workspace.tree import SourceTree


class _Node(NamedTuple):
    edit: Edit
    change: Change
    inner: list["_Node"]


Placed = tuple[Replacement, Change]


class Composition(NamedTuple):
    replacements: list[Placed]  # in order
    conflicts: list[tuple[Change, Change]]


def compose(data: bytes, changes: Iterable[Change]) -> Composition:
    """An edit inside another applies where the outer one copies its bytes, and else goes with them."""
    edits = [(edit, change) for change in changes for edit in change.edits]
    edits.sort(key=_outermost_first)
    top: list[_Node] = []
    stack: list[_Node] = []
    conflicts = []
    previous = None
    for edit, change in edits:
        if edit == previous:
            continue
        previous = edit
        while stack and stack[-1].edit.end <= edit.start:
            stack.pop()
        if stack and _collide(stack[-1].edit, edit):
            conflicts.append((stack[-1].change, change))
            continue
        node = _Node(edit, change, [])
        (stack[-1].inner if stack else top).append(node)
        stack.append(node)
    return Composition([(_replacement(data, node), node.change) for node in top], conflicts)


def compose_files(tree: SourceTree, changes: Iterable[Change]) -> dict[str, Composition]:
    by_path = defaultdict(list)
    for change in changes:
        by_path[change.path].append(change)
    return {path: compose(tree.read(path), own) for path, own in by_path.items()}


def _outermost_first(pair: tuple[Edit, Change]) -> tuple[int, bool, int, bool]:
    start, end, parts = pair[0]
    return start, start != end, -end, Copy not in map(type, parts)


def _copies(edit: Edit) -> list[Copy]:
    return [part for part in edit.parts if isinstance(part, Copy)]


def _collide(outer: Edit, inner: Edit) -> bool:
    copies = _copies(outer)
    if any(copy.start <= inner.start and inner.end <= copy.end for copy in copies):
        return inner.end > outer.end
    straddles = any(copy.start < inner.end and inner.start < copy.end for copy in copies)
    return straddles or inner.end > outer.end or inner[:2] == outer[:2]


def _replacement(data: bytes, node: _Node) -> Replacement:
    edit = node.edit
    parts = [_copied(data, part, node.inner) if isinstance(part, Copy) else part for part in edit.parts]
    return Replacement(edit.start, edit.end, b"".join(parts))


def _copied(data: bytes, copy: Copy, nodes: Sequence[_Node]) -> bytes:
    inside = [_replacement(data, n) for n in nodes if copy.start <= n.edit.start and n.edit.end <= copy.end]
    shifted = (Replacement(start - copy.start, end - copy.start, text) for start, end, text in inside)
    return splice(data[copy.start : copy.end], shifted)
