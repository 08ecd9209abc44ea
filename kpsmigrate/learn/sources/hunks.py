"""Reading a unified diff, also one that was copied from a web page or a mail."""

import codecs
import os
import posixpath
import re
from dataclasses import dataclass, field

_HUNK_HEAD = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_PATH = r'("(?:[^"\\]|\\.)*"|[^\t]+?)'
_GIT_HEAD = re.compile(rf'diff --git {_PATH}(?: (?="?b/){_PATH}| \1)?')
_DATE = r"\t.*| +(?:\d{4}-\d\d-\d\d|\w{3} \w{3} +\d+) \d\d:.*"  # a terminal turns its tab into spaces
_FILE_LINE = re.compile(rf"(---|\+\+\+|rename from|rename to) {_PATH}(?:{_DATE})?")


@dataclass
class Side:
    line: int  # from 1
    lines: list[str] = field(default_factory=list)


@dataclass
class Hunk:
    old: Side
    new: Side
    heading: str  # the line that git takes for the head of the function


@dataclass
class FilePatch:
    old: str | None  # None for an added file
    new: str | None
    hunks: list[Hunk] = field(default_factory=list)
    is_plain: bool = False  # has said what it does with its file, as clutter does not
    is_rename: bool = False


def bare_lines(text: str) -> list[str]:
    """Editors and mailers add and remove the blanks at the ends of lines."""
    return [line.rstrip(" \t\r") for line in text.split("\n")]


def read_patch(text: str) -> list[FilePatch]:
    """`text` has one character for each byte. Lines that belong to no file header or hunk are skipped."""
    lines = bare_lines(text)
    files: list[FilePatch] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if head := _HUNK_HEAD.match(line):
            files = files or [FilePatch("patch.cu", "patch.cu")]
            hunk, at = _read_hunk(head, lines, at)
            files[-1].hunks.append(hunk)
        elif head := _GIT_HEAD.fullmatch(line):
            files.append(FilePatch(_path(head[1]), _path(head[2] or head[1])))
        elif files and line.startswith(("deleted file mode", "new file mode")):
            _name(files[-1], "+++" if line[0] == "d" else "---", None)
        elif head := _FILE_LINE.fullmatch(line):
            if head[1] == "---" and (not files or files[-1].hunks):
                files.append(FilePatch(None, None))
            if files and not files[-1].hunks:
                _name(files[-1], head[1], _path(head[2], has_prefix=not head[1].startswith("rename")))
    return _without_clutter(files)


def _name(file: FilePatch, keyword: str, path: str | None) -> None:
    file.is_plain = True
    file.is_rename |= keyword.startswith("rename")
    if keyword in ("---", "rename from"):
        file.old = path
    else:
        file.new = path


def _path(written: str, has_prefix: bool = True) -> str | None:
    data = written.encode("latin-1")
    if data.startswith(b'"'):
        data = codecs.decode(data[1:-1], "unicode_escape", "replace").encode("latin-1", "replace")
    path = os.fsdecode(data)
    return (
        None
        if path == "/dev/null"
        else posixpath.normpath(re.sub("^[ab]/", "", path) if has_prefix else path).lstrip("/")
    )


def _read_hunk(head: re.Match[str], lines: list[str], at: int) -> tuple[Hunk, int]:
    """Its counts say where it ends, unless the text ends sooner."""
    sizes = [int(head[group] or 1) for group in (2, 4)]
    old, new = (
        Side(int(head[group]) + (0 if size else 1)) for group, size in zip((1, 3), sizes, strict=True)
    )
    while at < len(lines) and (len(old.lines) < sizes[0] or len(new.lines) < sizes[1]):
        mark, line = lines[at][:1] or " ", lines[at][1:]
        if mark not in " +-\\":
            break
        old.lines += [line] if mark in " -" else []
        new.lines += [line] if mark in " +" else []
        at += 1
    return Hunk(old, new, head[5]), at


def _without_clutter(files: list[FilePatch]) -> list[FilePatch]:
    """A page may list the names of several files first, and then the hunks of the first of them."""
    for index in range(len(files) - 1, 0, -1):
        file, previous = files[index], files[index - 1]
        if not (file.is_plain or previous.is_plain or previous.hunks):
            previous.hunks, file.hunks = file.hunks, []
    return files
