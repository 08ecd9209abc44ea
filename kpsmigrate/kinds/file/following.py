"""How one mention of a header must read after the moves."""

import os
import posixpath
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.editing.headers import Header
from kpsmigrate.kinds.file.build.build import Build
from kpsmigrate.kinds.file.lookup import Found, HeaderLookup, is_system_header
from kpsmigrate.kinds.file.moves import Moves
from kpsmigrate.kinds.file.paths import folder_before, folder_of, is_inside, joined, name_of, relative
from kpsmigrate.kinds.file.rule import FileRule
from kpsmigrate.kinds.include.moves import as_spelled, on_disk


class Verdict(NamedTuple):
    rule: FileRule
    header: Header | None  # with a `code`, this is only a proposal
    code: Reason | None = None
    message: str = ""

    def outcome(self, path: str, offset: int, edit: Edit | None) -> Outcome:
        edits = (edit,) if edit else ()
        if self.code:
            return Diagnostic(self.rule.id, path, offset, self.code, self.message, fix=edits)
        return Change(self.rule.id, path, offset, edits)


class Follower:
    def __init__(self, moves: Moves, code: Codebase, build: Build) -> None:
        self._moves, self._code, self._build = moves, code, build
        search_path = code.includes.search_path
        self._before = HeaderLookup(moves.before, search_path, build.include_folders)
        self._after = HeaderLookup(
            moves.after,
            list(map(moves.folder_after, search_path)),
            cache(
                lambda: {
                    moves.folder_after(folder): list(map(moves.folder_after, owners))
                    for folder, owners in build.include_folders().items()
                }
            ),
        )
        self._arrivals = {new: moves.rules[old] for old, new in moves.targets.items()}
        self._folders_used = cache(self._find_folders_used)

    def follow(self, includer: str, header: Header, is_generated: bool = False) -> Verdict | None:
        """None where it is right as it is. What `is_generated` is read from a place that is unknown."""
        moves = self._moves
        place = moves.file_after(includer)
        found, then = self._before.find(includer, header), self._after.find(place, header)
        if not found:
            return self._of_unlisted(includer, header, then)
        rule = next(filter(None, self._causes(includer, header, found, then)), None)
        may_be_a_detour = "../" in header.name and (
            found[0].folder is None or self._detour(includer, header, found)
        )
        if rule is None or (self._is_kept(found, then) and not may_be_a_detour):
            return None
        likeliest = next((each for each in found if each.file in moves.targets), found[0])
        new = self._respelled(includer, header, likeliest, is_generated)
        if new == header:
            return None
        if len(found) > 1 or not likeliest.is_sure:
            rival = next((each.file for each in found if each != likeliest), "a header outside the root")
            message = (
                f"This may mean {likeliest.file}, or {rival}. "
                "Add the right one's folder to `include-dirs`, or spell the path out."
            )
            return Verdict(rule, new, "include-unresolved", message)
        if new is None:
            message = f"No include folder that is known here holds {moves.file_after(likeliest.file)}."
            return Verdict(rule, None, "include-unresolved", f"{message} Edit this line by hand.")
        return Verdict(rule, new)

    def _causes(
        self, includer: str, header: Header, found: list[Found], then: list[Found]
    ) -> Iterator[FileRule | None]:
        """The rules that could change what a name means, the likeliest first."""
        moves = self._moves
        yield from (moves.rules.get(each.file) for each in found)
        yield moves.rules.get(includer)
        yield from (self._arrivals.get(each.file) for each in then)
        yield self._detour(includer, header, found)
        if header.name.startswith("../") and found[0].folder is not None:  # it leads out of an include folder
            yield moves.folder_rule(found[0].folder)
            yield from moves.folder_rules

    def _detour(self, includer: str, header: Header, found: list[Found]) -> FileRule | None:
        start = folder_of(includer) if found[0].folder is None else found[0].folder
        return self._moves.detour_rule(start, on_disk(header.with_slashes().name))

    def _is_kept(self, found: list[Found], then: list[Found]) -> bool:
        return len(found) == len(then) and all(any(self._is_same(old, new) for new in then) for old in found)

    def _is_same(self, old: Found, new: Found) -> bool:
        """The same file, through a folder that the compiler is sure to search."""
        if new.file != self._moves.file_after(old.file):
            return False
        return new.folder is None or (old.folder is not None and new.folder == self._folder_after(old.folder))

    def _folder_after(self, folder: str) -> str:
        """An include folder moves along only if its flag does, or if the root holds no build."""
        follows = self._moves.folder_rule(folder) and (
            self._before.is_include_folder(folder) or not self._build.lists
        )
        return self._moves.folder_after(folder) if follows else folder

    def _respelled(self, includer: str, header: Header, found: Found, is_generated: bool) -> Header | None:
        place, target = self._moves.file_after(includer), self._moves.file_after(found.file)
        for folder in self._starts(includer, found, is_generated):
            if folder is not None and not is_inside(target, folder):
                continue
            name = relative(target, folder_of(place) if folder is None else folder)
            if folder is None and header.name.startswith("./") and not name.startswith("../"):
                name = f"./{name}"
            new = Header(as_spelled(name), header.quoted or folder is None)
            if [each.file for each in self._after.find(place, new)] == [target]:
                return new
        return None

    def _starts(self, includer: str, found: Found, is_generated: bool) -> Iterator[str | None]:
        """Where the new name may start, in the line's own style first. None is the includer's folder."""
        if found.folder is not None:
            yield self._folder_after(found.folder)
            yield from map(self._folder_after, self._folders_used(includer))
        if found.folder is None or not is_generated:
            yield None

    def _find_folders_used(self, includer: str) -> list[str]:
        """The include folders that a file cannot compile without, the deepest first."""
        lines = self._code.source_file(includer).includes
        found = (
            each
            for line in lines
            if not self._code.source_file(includer).conditionals.at(line.directive.start)
            for each in self._before.find(includer, Header(line.name, line.quoted))
        )
        folders = {each.folder for each in found if each.is_sure and each.folder is not None}
        return sorted(folders, key=lambda folder: (-len(folder), folder))

    def _of_unlisted(self, includer: str, header: Header, then: list[Found]) -> Verdict | None:
        name = posixpath.normpath(on_disk(header.with_slashes().name))
        # Any build may search the root before the system's folders.
        in_root = [Found(name, "")] if is_system_header(name) and name in self._arrivals else []
        for each in (*then, *in_root):
            is_searched = each.folder is None or each in in_root or self._after.is_include_folder(each.folder)
            rule = self._arrivals.get(each.file) or self._moves.rules.get(includer)
            # A quoted path with a folder is one that has been brought up to date by hand.
            if rule and is_searched and (not header.quoted or "/" not in name or is_system_header(name)):
                message = f"After the move, this would mean {each.file}. Choose another name or place."
                return Verdict(rule, None, "include-hidden", message)
        return (
            self._of_ignored(includer, header, name)
            or self._of_configured(includer, header, name)
            or self._of_generated(header, name)
            or self._of_absent(includer, header, name)
        )

    def _of_ignored(self, includer: str, header: Header, name: str) -> Verdict | None:
        """A moved file may include one beside it that git ignores."""
        moves, beside = self._moves, joined(folder_of(includer), name)
        rule = moves.rules.get(includer)
        if not (rule and header.quoted and os.path.isfile(moves.tree.location(beside))):
            return None
        if moves.folder_rule(folder_of(beside)):
            message = f"{beside} is ignored by git, so it would stay behind. Track it, or delete it."
            return Verdict(rule, None, "out-of-sight", message)
        new = Header(as_spelled(relative(beside, folder_of(moves.file_after(includer)))), True)
        return Verdict(rule, new) if new.name != as_spelled(name) else None

    def _of_configured(self, includer: str, header: Header, name: str) -> Verdict | None:
        """The build may write a header beside a file, which then finds it with no include folder."""
        moves, beside = self._moves, joined(folder_of(includer), name)
        rule, folder = moves.rules.get(includer), folder_of(moves.file_after(includer))
        if not (rule and header.quoted) or moves.folder_after(folder_of(includer)) == folder:
            return None
        if self._before.is_include_folder(folder_of(includer)) or not self._build.names_in_full(beside):
            return None
        message = f"The build may write {beside}, which this would no longer find. Edit this line by hand."
        return Verdict(
            rule, Header(as_spelled(relative(beside, folder)), True), "include-unresolved", message
        )

    def _of_generated(self, header: Header, name: str) -> Verdict | None:
        """`a/table.pb.h` is made from `a/table.proto`, in a place that only the build knows."""
        stem = name.rpartition("/")[2].partition(".")[0]
        for rule in self._moves.folder_rules if "/" in name else ():
            for old in (old for old in self._moves.targets if f"/{folder_of(name)}/{stem}." in f"/{old}"):
                start = folder_before(folder_of(old), folder_of(name))
                if start is None or self._moves.rules[old] is not rule or self._moves.folder_rule(start):
                    continue
                new = relative(joined(folder_of(self._moves.targets[old]), name_of(name)), start)
                message = f"This may be generated from {old}, which moves. Check where it will be written."
                return Verdict(rule, header._replace(name=as_spelled(new)), "include-unresolved", message)
        return None

    def _of_absent(self, includer: str, header: Header, name: str) -> Verdict | None:
        """The file has moved already, in this root or in a library that it uses."""
        moves = self._moves
        for old, folder in self._old_places(includer, header, name) if moves.idle_rules else ():
            if not (rule := moves.idle_rule_for(old)):
                continue
            new = rule.destination(old)
            if new in moves.before.files:
                if respelled := self._respelled(includer, header, Found(new, folder), False):
                    return Verdict(rule, respelled)
            elif folder is not None and ("/" in name or not folder):
                if is_inside(new, folder):
                    return Verdict(rule, header._replace(name=as_spelled(relative(new, folder))))
                message = f"{new} has left the include folder {folder}. Edit this line by hand."
                return Verdict(rule, None, "include-unresolved", message)
        return None

    def _old_places(self, includer: str, header: Header, name: str) -> Iterator[tuple[str, str | None]]:
        """Each with the include folder that would lead there."""
        if is_system_header(name):
            return
        if header.quoted:
            yield joined(folder_of(includer), name), None
        for rule in self._moves.idle_rules:
            parts = rule.old.split("/")
            # A name must spell a part of the rule's folder, or any unknown header would fit.
            for depth in range(len(parts) - 1 if rule.is_folder else len(parts)):
                if header.quoted or "/" in name or not depth:
                    yield joined(folder := "/".join(parts[:depth]), name), folder
