"""Files that leave or join a glob."""

import re
from functools import cache
from typing import NamedTuple

from kpsmigrate.core.edits import Edit, replace
from kpsmigrate.kinds.file.build.build import Build
from kpsmigrate.kinds.file.build.entries import UNKNOWN, Entry, Glob, in_root
from kpsmigrate.kinds.file.paths import folder_before, folders_around, is_inside, name_of, relative

_PART = re.compile(r"\*\*/|\*\*|[*?]|\[[^]]+\]|.", re.DOTALL)
_AS_REGEX = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class GlobReach(NamedTuple):
    """What one glob takes of the files that move, each by its old path."""

    entry: Entry
    before: dict[str, str | None]  # each with the folder at which the glob's tail starts afterwards
    after: set[str]
    is_shared: bool  # whether it is read in several folders, so that it can list no one file
    possible: set[str]  # what it may take, if its folder is unknown


def reach_of(entry: Entry, build: Build) -> GlobReach:
    assert entry.glob
    moves = build.moves
    fits_name = _matcher(name_of(entry.glob.pattern), False).fullmatch
    if not any(fits_name(name_of(path)) for move in moves.targets.items() for path in move):
        return GlobReach(entry, {}, set(), False, set())
    starts = build.starts(entry)
    fits = _matcher(entry.glob.pattern, entry.glob.is_recursive).fullmatch
    new_tail = build.resolution(entry).tail if build.is_concerned(entry) else entry.tail
    reach = GlobReach(entry, {}, set(), len(set(starts)) > 1, set())
    for start in starts:
        old_folder, new_folder = in_root(start.before + entry.tail), in_root(start.after + new_tail)
        for old, new in moves.targets.items():
            if UNKNOWN in start.before and name_of(entry.glob.pattern) in ("*", "*.*"):
                continue  # it is for data, or at least not for sources alone
            if UNKNOWN in start.before:
                tail = entry.tail.strip("./")
                folders = (f for f in folders_around(old) if not tail or folder_before(f, tail) is not None)
                reach.possible.update(old for folder in folders if fits(relative(old, folder)))
                continue
            if old_folder is not None and is_inside(old, old_folder) and fits(relative(old, old_folder)):
                reach.before[old] = in_root(start.after) if start.after.endswith("/") else None
            if new_folder is not None and is_inside(new, new_folder) and fits(relative(new, new_folder)):
                reach.after.add(old)
    return reach


def keeps_match(reach: GlobReach, build: Build) -> bool:
    entry = reach.entry
    assert entry.glob
    fits = _matcher(entry.glob.pattern, entry.glob.is_recursive).fullmatch
    folders = (in_root(start.after + build.resolution(entry).tail) for start in build.starts(entry))
    return any(
        is_inside(path, folder) and fits(relative(path, folder))
        for folder in folders
        if folder is not None
        for path in build.moves.after.files
    )


def listing(reach: GlobReach, old: str, new: str) -> str | None:
    """The text that lists a file beside the glob that it leaves, or None where none can."""
    entry, folder = reach.entry, reach.before[old]
    glob, script = entry.glob, entry.script
    assert glob
    if folder is None or folder not in script.build.moves.after.folders or reach.is_shared:
        return None
    if not script.can_say(entry, path := relative(new, folder)):
        return None
    start, end = glob.copied
    lead, trail = glob.copy or (script.text[start : entry.start], script.text[glob.end : end])
    return f"{glob.separator}{lead}{entry.written(path)}{trail}"


def beside(glob: Glob, listings: list[str]) -> tuple[Edit, ...]:
    (start, end), (opening, closing) = glob.copied, glob.brackets
    added = replace(end, end, "".join((*listings, closing)))
    return (replace(start, start, opening), added) if opening else (added,)


@cache
def _matcher(pattern: str, is_recursive: bool) -> re.Pattern[str]:
    parts = (
        _AS_REGEX.get(part) or (_character_class(part) if len(part) > 2 else re.escape(part))
        for part in _PART.findall(pattern)
    )
    *folders, name = "".join(f"{part}\0" if part == "/" else part for part in parts).split("\0")
    return re.compile("".join((*folders, _AS_REGEX["**/"] if is_recursive else "", name)))


def _character_class(text: str) -> str:
    members = text[1:-1]
    negation = "^" if members[0] in "!^" else ""
    ranges = re.findall(r"(.)-(.)|(.)", members[len(negation) :], re.DOTALL)
    characters = "".join(
        one or "".join(map(chr, range(ord(low), ord(high) + 1))) for low, high, one in ranges
    )
    return f"[{negation}{re.escape(characters)}\\n]"
