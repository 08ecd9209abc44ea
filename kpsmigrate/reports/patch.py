"""A plan as a patch that `git apply` takes."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from kpsmigrate.core.plan import FileResult, Plan
from kpsmigrate.reports.hunks import Block, Comparison
from kpsmigrate.workspace.git import path_from_top

NO_NEWLINE = b"\\ No newline at end of file\n"
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def plan_patch(plan: Plan, root: Path) -> bytes:
    prefix = path_from_top(root)
    return b"".join(
        file_patch(
            prefix + path,
            result,
            result.after is None and _is_executable(root / path),
            prefix + plan.destination(path),
        )
        for path, result in plan.files.items()
    )


def _is_executable(place: Path) -> bool:
    return bool(place.stat().st_mode & stat.S_IXUSR)


def file_patch(path: str, result: FileResult, executable: bool = False, new_path: str = "") -> bytes:
    new_path = new_path or path
    old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{new_path}")
    pieces = [b"diff --git %s %s\n" % (old_name, new_name)]
    if new_path != path:
        pieces.append(b"rename from %s\nrename to %s\n" % (_quoted(path), _quoted(new_path)))
    if result.after is None:
        pieces.append(b"deleted file mode %s\n" % (b"100755" if executable else b"100644"))
        new_name = b"/dev/null"
    comparison = Comparison(result.before, result.after)
    if comparison.blocks:
        pieces += (b"--- %s\n" % _ended(old_name), b"+++ %s\n" % _ended(new_name))
    for hunk in comparison.hunks():
        pieces += _hunk(comparison, hunk)
    return b"".join(pieces)


def _hunk(comparison: Comparison, hunk: Sequence[Block]) -> Iterator[bytes]:
    extent = comparison.extent(hunk)
    yield b"@@ -%s +%s @@\n" % (_range(*extent[:2]), _range(*extent[2:]))
    position = extent.old_start
    for block in hunk:
        yield _marked(b" ", comparison.old[position : block.old_start])
        yield _marked(b"-", comparison.old[block.old_start : block.old_end])
        yield _marked(b"+", comparison.new[block.new_start : block.new_end])
        position = block.old_end
    yield _marked(b" ", comparison.old[position : extent.old_end])


def _marked(mark: bytes, lines: list[bytes]) -> bytes:
    text = mark.join([b"", *lines])
    return text + b"\n" + NO_NEWLINE if text and not text.endswith(b"\n") else text


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + 1 if end > start else start, end - start)


def _quoted(name: str) -> bytes:
    raw = os.fsencode(name)
    escaped = _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % match[0][0], raw)
    return raw if escaped == raw else b'"%s"' % escaped


def _ended(name: bytes) -> bytes:
    """A tab tells where a name with spaces ends."""
    return name + b"\t" if b" " in name else name
