"""The build files of a tree, and what their entries stand for. Each file is read when it is first needed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from importlib import import_module
from itertools import islice, product

from kpsmigrate.editing.header_mentions import build_files
from kpsmigrate.kinds.file.build.entries import (
    ROOT,
    UNKNOWN,
    UNKNOWN_VALUE,
    Entry,
    Role,
    Script,
    Value,
    Variable,
    in_root,
)
from kpsmigrate.kinds.file.build.languages import list_reader
from kpsmigrate.kinds.file.build.resolving import Resolution, resolve
from kpsmigrate.kinds.file.moves import Moves
from kpsmigrate.kinds.file.paths import name_of, stem_of
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.config import CONFIG_NAME
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.words import WordFinder

# A file that holds a path on each line and nothing else, as for CMake's `file(STRINGS)`.
_PLAIN_LIST = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+(?:#.*+|\S+\.\w++)(?=[ \t\r]*(?:\n|\Z)))++\s*")
_IS_PLAIN_LIST = FileQuery(lambda data: bool(_PLAIN_LIST.fullmatch(data)), "plain list")
_MOST_VALUES = 5000
_MOST_DEPTH = 40  # of variables that are defined by others


class Build:
    def __init__(self, moves: Moves) -> None:
        self.moves = moves
        self.script = cache(self._read)
        self.include_folders = cache(self._find_include_folders)
        self._resolutions: dict[Entry, Resolution] = {}
        self._variables: dict[tuple[Script, str, str], list[Value]] = {}
        self._depth = 0

    @cached_property
    def files(self) -> list[str]:
        tree = self.moves.tree
        suite = tree.project.suite
        manifests = {*tree.named("suite.toml"), *(tree.named(suite.name) if suite else ())}
        plain_lists = tree.gather(_IS_PLAIN_LIST, tree.ending_in((".txt", ".list", ".lst", ".files")))
        others = (
            *tree.named(CONFIG_NAME),
            *manifests,
            *plain_lists,
            *tree.ending_in((".swift",)),
        )
        # Automake writes Makefile.in anew.
        skipped = {*tree.templates, *(f"{path.removesuffix('.am')}.in" for path in tree.ending_in((".am",)))}
        return sorted({*build_files(tree), *others} - skipped)

    @cached_property
    def lists(self) -> list[str]:
        return list(filter(list_reader, self.files))

    def names_in_full(self, path: str) -> bool:
        """Whether a list leads to a path from a variable, as it must to write a file among the sources."""
        holding = self.moves.tree.gather(WordFinder([as_spelled(name_of(path))]).query, self.lists)
        return any(
            in_root(start.before + entry.tail) == path
            for script in map(self.script, holding)
            for entry in script.entries
            if entry.head and name_of(entry.tail) == name_of(path)
            for start in self.starts(entry)
        )

    def folder_value(self, folder: str) -> Value:
        return Value(f"{ROOT}/{folder}", f"{ROOT}/{self.moves.folder_after(folder)}")

    def resolution(self, entry: Entry) -> Resolution:
        if entry not in self._resolutions:
            self._resolutions[entry] = resolve(entry, self.starts(entry), self.moves)
        return self._resolutions[entry]

    def starts(self, entry: Entry) -> list[Value]:
        """What may stand before the tail, as a full path unless some of it is unknown."""
        return [
            head if base is None else Value(f"{base.before}/{head.before}", f"{base.after}/{head.after}")
            for head in self._heads(entry)
            for is_full in [head.before.startswith("/") or UNKNOWN in head.before]
            for base in ([None] if is_full else entry.script.bases(entry.scope))
        ][:_MOST_VALUES]

    def values_of(self, entries: Iterable[Entry]) -> list[Value]:
        """All that a variable with these definitions may hold. No attention is paid to their order."""
        values = (
            Value(head.before + entry.tail, head.after + tail)
            for entry in entries
            for tail in [self.resolution(entry).tail if self.is_concerned(entry) else entry.tail]
            for head in self._heads(entry)
        )
        return list(dict.fromkeys(islice(values, _MOST_VALUES))) or [UNKNOWN_VALUE]

    def is_concerned(self, entry: Entry) -> bool:
        """A quick test that spares most entries their variables."""
        moves = self.moves
        if entry.role is Role.VALUE or (not entry.tail and len(entry.head) < 2 and not entry.glob):
            return False
        if self.moves_folders or entry.script.path in moves.targets:
            return True
        if entry.head and not str(entry.head[-1]).endswith("/") and "/" not in entry.tail:
            return self.may_compose and any(name.endswith(entry.tail) for name in self._names)
        return name_of(entry.tail) in self._names

    @cached_property
    def moves_folders(self) -> bool:
        """Also where only a folder's build file moves, or its last file."""
        moves = self.moves
        rules = (*moves.folder_rules, *moves.idle_rules)
        return (
            any(rule.is_folder for rule in rules)
            or any(map(list_reader, moves.targets))
            or bool(moves.emptied)
        )

    @cached_property
    def may_compose(self) -> bool:
        """Whether some list has the stem of a moved file, from which variables could make its name."""
        stems = WordFinder(as_spelled(stem_of(path)) for path in self.moves.targets)
        return bool(self.moves.tree.gather(stems.naming, self.lists))

    @cached_property
    def holding_stems(self) -> list[str]:
        """The build files in which the stem of some moved file occurs."""
        stems = WordFinder(as_spelled(stem_of(path)) for path in self.moves.targets)
        return list(self.moves.tree.gather(stems.query, self.files))

    @cached_property
    def _names(self) -> set[str]:
        return set(map(name_of, (*self.moves.targets, *(rule.old for rule in self.moves.idle_rules))))

    def _heads(self, entry: Entry) -> list[Value]:
        choices = [
            self._variable(entry, piece.name) if isinstance(piece, Variable) else [Value(piece, piece)]
            for piece in entry.head
        ]
        return [
            Value("".join(piece.before for piece in pieces), "".join(piece.after for piece in pieces))
            for pieces in islice(product(*choices), _MOST_VALUES)
        ]

    def _variable(self, entry: Entry, name: str) -> list[Value]:
        key = entry.script, entry.scope, name
        if self._depth > _MOST_DEPTH:
            return [UNKNOWN_VALUE]
        if key not in self._variables:
            self._variables[key] = []  # what a variable adds to itself is nothing new
            self._depth += 1
            self._variables[key] = list(entry.script.variable(name, entry.scope))
            self._depth -= 1
        return self._variables[key]

    def _read(self, path: str) -> Script:
        other = "python:PythonScript" if path.endswith(".py") else "other:OtherScript"
        module, name = (list_reader(path) or other).split(":")
        script: Script = getattr(import_module(f"{__package__}.{module}"), name)(self, path)
        return script

    def _find_include_folders(self) -> dict[str, set[str]]:
        folders = defaultdict(set)
        for script in map(self.script, self.lists):
            for entry in (entry for entry in script.entries if entry.role is Role.INCLUDE_FOLDER):
                for start in self.starts(entry):
                    if (folder := in_root(start.before + entry.tail)) is not None:
                        folders[folder].add(script.folder)
        return dict(folders)
