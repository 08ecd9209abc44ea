"""Which rule a header falls under, and how the file that includes it should name its successors."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.editing.headers import Header
from kpsmigrate.kinds.include.rule import IncludeRule


class Problem(NamedTuple):
    code: Reason
    message: str
    cause: str = ""  # lines with one cause are one finding


class Move(NamedTuple):
    rule: IncludeRule
    headers: list[Header]
    problem: Problem | None = None


class Moves:
    def __init__(self, rules: Sequence[IncludeRule], code: Codebase) -> None:
        self._code = code
        self._rules: dict[str, list[IncludeRule]] = {}
        for rule in rules:
            self._rules.setdefault(rule.old, []).append(rule)

    def rule_for(self, name: str, path: str) -> IncludeRule | None:
        """The most specific rule that covers a header's name and applies to the file at `path`."""
        end = len(name)
        while end > 0:
            for rule in self._rules.get(name[:end], ()):
                if rule.covers(name) and rule.applies_to(path):
                    return rule
            end = name.rfind("/", 0, end - 1) + 1
        return None

    def rules_for_file(self, file: str, path: str) -> Iterator[tuple[IncludeRule, str]]:
        """Each with the name under which it knows the file: from the root, or from an include folder."""
        parts = as_spelled(file).split("/")
        for depth in range(len(parts)):
            folder, name = on_disk("/".join(parts[:depth])), "/".join(parts[depth:])
            if (rule := self.rule_for(name, path)) and self._is_include_folder(folder, rule, name):
                yield rule, name

    def of(self, includer: str, header: Header) -> Move | None:
        """None where no rule applies, or where the header would include itself."""
        header = header.with_slashes()
        for rule, name, folder in self._readings(includer, header):
            if rule.message:
                return Move(rule, [], Problem("include-reported", rule.message))
            targets = rule.targets(name)
            if any(self.file_of(target) == includer for target in targets):
                return None
            headers = [Header(new.name.removeprefix(folder), new.quoted and header.quoted) for new in targets]
            return Move(rule, headers, self._problem(includer, header, folder, targets, headers))
        return None

    def file_of(self, header: Header) -> str | None:
        return self._code.includes.resolve("", header.name, header.quoted)

    def _readings(self, includer: str, header: Header) -> Iterator[tuple[IncludeRule, str, str]]:
        """Rules, the header's name to each, and the folders at the start of that name that the line omits."""
        spelled = posixpath.normpath(header.name)
        beside = _beside(includer, header)
        file = self._code.includes.resolve(includer, *header)
        if file and file == beside:
            yield from ((rule, name, "") for rule, name in self.rules_for_file(file, includer))
            return
        if rule := self.rule_for(spelled, includer):
            yield rule, spelled, ""
        if beside and not (file and self._is_searched(file, spelled)):
            # The old header may be gone already. Any name could have been in an old folder.
            for rule, name in self.rules_for_file(beside, includer):
                if (
                    not rule.is_folder
                    or spelled.startswith("../")
                    or any(map(self.file_of, rule.targets(name)))
                ):
                    yield rule, name, ""
        for rule, name in self.rules_for_file(file, includer) if file else ():
            yield rule, name, name.removesuffix(spelled) if name.endswith(spelled) else ""

    def _problem(
        self, includer: str, old: Header, folder: str, targets: list[Header], headers: list[Header]
    ) -> Problem | None:
        known_folders = self._code.includes.search_path
        for target, header in zip(targets, headers, strict=True):
            if not target.name.startswith(folder) and target.quoted and folder[:-1] not in known_folders:
                return Problem(
                    "include-unresolved",
                    f"{old} is found only if {folder} is an include folder. "
                    "Add that to `include-dirs`, or edit this line by hand.",
                )
            found = self._code.includes.resolve(includer, *header)
            if found and found == _beside(includer, header) and self.file_of(target) not in (None, found):
                return Problem("include-hidden", f"Here {header} would mean {found}. Edit this line by hand.")
        return None

    def _is_searched(self, file: str, spelled: str) -> bool:
        folders = self._code.includes.search_path
        return any(posixpath.normpath(f"{folder}/{on_disk(spelled)}") == file for folder in folders)

    def _is_include_folder(self, folder: str, rule: IncludeRule, name: str) -> bool:
        """With no build to say so, `src` is one if the rule's new header is found only there."""
        return (folder or ".") in self._code.includes.search_path or any(
            self.file_of(target) == f"{folder}/{on_disk(target.name)}" for target in rule.targets(name)
        )


def _beside(includer: str, header: Header) -> str | None:
    path = posixpath.join(posixpath.dirname(includer), on_disk(header.name))
    return posixpath.normpath(path) if header.quoted else None


def on_disk(name: str) -> str:
    return os.fsdecode(name.encode("latin-1"))


def as_spelled(path: str) -> str:
    """A file's path as source text holds it."""
    return os.fsencode(path).decode("latin-1")
