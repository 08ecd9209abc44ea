"""What an entry leads to, and the tail that it needs to lead there after the moves."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from kpsmigrate.kinds.file.build.entries import ROOT, UNKNOWN, Entry, Role, Value, in_root
from kpsmigrate.kinds.file.moves import Moves
from kpsmigrate.kinds.file.paths import folder_before, folder_of, folders_around, is_inside, joined, relative
from kpsmigrate.kinds.file.rule import FileRule
from kpsmigrate.workspace.tree import is_header


class Resolution(NamedTuple):
    tail: str  # as it must read afterwards
    targets: Sequence[str] = ()
    rule: FileRule | None = None  # set where the entry cannot stay as it is
    doubt: str = ""  # why a person must decide. The tail is then a proposal at most


class _Hit(NamedTuple):
    target: str
    tail: str | None  # None where no tail leads to the new place
    rule: FileRule | None


def resolve(entry: Entry, starts: list[Value], moves: Moves) -> Resolution:
    known = [start for start in starts if UNKNOWN not in start.before]
    hits = [hit for start in known if (hit := _hit(entry, start, moves))]
    if not hits:
        return _guess(entry, starts, moves)
    targets = [hit.target for hit in hits]
    stale = next((hit for hit in hits if hit.tail != entry.tail and hit.rule), None)
    if stale is None:
        return Resolution(entry.tail, targets)
    if stale.tail is None:
        return Resolution(
            entry.tail, targets, stale.rule, f"Variables put the path of {stale.target} together"
        )
    rival = next((hit.target for hit in hits if hit.tail != stale.tail), None)
    doubt = "" if rival is None else f"This stands for {stale.target} and for {rival or 'the root'}"
    return Resolution(stale.tail, targets, stale.rule, doubt)


def _hit(entry: Entry, start: Value, moves: Moves) -> _Hit | None:
    target = in_root(start.before + entry.tail)
    if target is None:
        return None
    if (followed := _followed(entry, target, start, moves)) is None:
        return None
    new, rule = followed
    detour = None if entry.script.collapses_paths else _detour_rule(start.after + entry.tail, moves)
    if in_root(start.after + entry.tail) == new and not detour:
        return _Hit(target, entry.tail, rule)
    rule = rule or detour
    # In `${NAME}_lib/a.c`, the start of the tail belongs to a folder's name.
    kept = "" if start.after.endswith("/") else "".join(entry.tail.partition("/")[:2])
    folder = in_root(start.after + kept)
    if folder is None or not (start.after + kept).endswith("/") or not (entry.tail or entry.glob):
        return _Hit(target, None, rule)
    if folder not in moves.after.folders and not entry.script.collapses_paths:
        return _Hit(target, None, rule)
    return _Hit(target, kept + _styled(relative(new, folder), entry), rule or _mover(entry, start, moves))


def _detour_rule(value: str, moves: Moves) -> FileRule | None:
    return moves.detour_rule("", value.removeprefix(ROOT).lstrip("/")) if value.startswith(ROOT) else None


def _mover(entry: Entry, start: Value, moves: Moves) -> FileRule | None:
    """The rule that moves the place where an entry starts."""
    return moves.rules.get(entry.script.path) or moves.folder_rule(in_root(start.before) or "")


def _followed(entry: Entry, target: str, start: Value, moves: Moves) -> tuple[str, FileRule | None] | None:
    """Where a target is afterwards and by which rule, or None if the entry names nothing."""
    if target in moves.before.files and not entry.glob:
        is_word = (
            "." not in entry.tail and "/" not in entry.tail and not entry.head and not entry.script.is_list
        )
        return None if is_word else (moves.file_after(target), moves.rules.get(target))
    is_pathlike = entry.role is not Role.PATH or "/" in entry.tail or bool(entry.head) or entry.tail == ".."
    if target in moves.before.folders and is_pathlike:
        new = moves.folder_after(target)
        # A folder that is poured into another must not bring that one's files into a glob.
        is_merged = entry.glob and new in moves.before.folders and not is_inside(new, target)
        return (
            (target, None) if is_merged and start.before == start.after else (new, moves.folder_rule(target))
        )
    if is_pathlike and start.before != start.after and os.path.lexists(moves.tree.location(target)):
        return moves.folder_after(target), None
    if entry.script.builds_in_place and is_pathlike and (rule := _product_rule(target, moves)):
        return rule.destination(target), rule
    rule = moves.idle_rule_for(target) if target not in moves.before.folders else None
    return (
        (rule.destination(target), rule) if rule and rule.destination(target) in moves.before.files else None
    )


def _product_rule(target: str, moves: Moves) -> FileRule | None:
    """What is built in a folder, such as `src/libutil.a`, goes where the folder goes."""
    folder = next(folder for folder in (*folders_around(target), "") if folder in moves.before.folders)
    return None if target in moves.before.folders else moves.folder_rule(folder)


def _styled(tail: str, entry: Entry) -> str:
    if entry.tail.startswith("./") and not tail.startswith("."):
        tail = f"./{tail}"
    if entry.glob and tail == ".":
        return ""
    return (
        f"{tail}/"
        if entry.tail.endswith("/") or (entry.glob and entry.glob.pattern and not entry.tail)
        else tail
    )


def _guess(entry: Entry, starts: list[Value], moves: Moves) -> Resolution:
    """A path that leads nowhere from here may be put behind a folder later, or follow an unknown variable."""
    unchanged = Resolution(entry.tail)
    is_unknown = any(UNKNOWN in start.before for start in starts)
    plain = posixpath.normpath(entry.tail)
    ending = plain.lstrip("./") if plain.startswith("../") else plain
    if not (is_unknown or not entry.head) or not all(start.before.endswith("/") for start in starts):
        return unchanged
    candidates = _candidates(entry, ending, is_unknown, moves)
    moved = [path for path in candidates if path in moves.targets or moves.folder_rule(path)]
    if not moved:
        return unchanged
    target = moved[0]
    rule = moves.rules.get(target) or moves.folder_rule(target)
    new = moves.file_after(target) if target in moves.targets else moves.folder_after(target)
    folder = folder_before(target, ending) or ""
    folder = moves.folder_after(folder)  # whatever names the folder follows it by itself
    tail = _styled(plain.removesuffix(ending) + relative(new, folder), entry)
    if tail == entry.tail:
        return Resolution(tail, [target])
    if len(candidates) == 1 and _is_evident(entry, ending, target, new, moves):
        return Resolution(tail, [target], rule)
    if not entry.script.is_list and (is_header(target) or len(candidates) > 1):
        return unchanged
    if (
        is_header(target)
        and not (entry.head or entry.is_searched)
        and "/" not in ending
        and not _has_company(entry, ending, target, moves)
    ):
        return unchanged  # a header that a list names from nowhere is one that the build makes
    return Resolution(
        tail, [target], rule, f"This may stand for {target}, but where its path starts is unknown"
    )


def _candidates(entry: Entry, ending: str, is_unknown: bool, moves: Moves) -> list[str]:
    has_folder = "/" in ending
    paths = moves.before.ending_in(ending) if has_folder or "." in ending else []
    if not paths and moves.folder_rules and (has_folder or (is_unknown and entry.role is not Role.PATH)):
        paths = sorted(folder for folder in moves.before.folders if folder_before(folder, ending) is not None)
    if not has_folder and not (is_unknown and entry.script.is_list):
        paths = [path for path in paths if is_inside(path, entry.script.folder)]
    backed = [path for path in paths if _has_company(entry, ending, path, moves)] if len(paths) > 1 else []
    return backed or paths


def _is_evident(entry: Entry, ending: str, old: str, new: str, moves: Moves) -> bool:
    if entry.role is Role.OBJECT:
        return folder_of(old) == folder_of(new)
    return "/" in ending or (entry.script.is_list and _has_company(entry, ending, old, moves))


def _has_company(entry: Entry, ending: str, path: str, moves: Moves) -> bool:
    """Whether other entries of its statement lead to files too, if they start where this one would."""
    folder, script = folder_before(path, ending) or "", entry.script
    return any(
        joined(folder, other.tail) in moves.before.files
        and joined(script.folder, other.tail) not in moves.before.files
        for other in script.entries
        if (other.statement, other.head) == (entry.statement, entry.head) and other.tail != entry.tail
    )
