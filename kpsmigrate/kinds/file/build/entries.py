"""What every reader of build files gives: entries, which are paths as a file writes them."""

from __future__ import annotations

import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from kpsmigrate.core.edits import Edit, Span
from kpsmigrate.kinds.file.paths import folder_of, folders_around, joined
from kpsmigrate.kinds.include.moves import as_spelled, on_disk

if TYPE_CHECKING:
    from kpsmigrate.kinds.file.build.build import Build

ROOT = "/\1"  # stands for the root's own place
UNKNOWN = "\0"
_PLAIN = re.compile(r"[\w./+@~ \x80-\U0010ffff-]*")  # no language reads these as more than text
_FOLDER_NAME = re.compile(r"(?i)dirs?\b|dirs?_|path|root|folder|inc(?:lude)?s?\b")
_INCLUDE_FLAG = re.compile(r"-I|-isystem=?|-iquote|/I(?=[$.])")
_FORCED_INCLUDE = re.compile(r"(?:--?include=?|-imacros|[-/]FI)(?=[$\w./])")
_BEFORE_HEADER_NAME = re.compile(r"""(?:(?<!\w)(?:--?include|-imacros|[-/]FI)[\s;="']*|[\s("]<)\Z""")
_WILDCARD = re.compile(r"[*?[]")


class Variable(NamedTuple):
    name: str


Piece = str | Variable


class Value(NamedTuple):
    """Text with its variables filled in, before and after the moves."""

    before: str
    after: str


UNKNOWN_VALUE = Value(UNKNOWN, UNKNOWN)
BUILD_FOLDER = Value("/\2", "/\2")


def in_root(value: str) -> str | None:
    """The path from the root, for a value that lies there."""
    path = posixpath.normpath(value)
    return path[len(ROOT) + 1 :] if f"{path}/".startswith(f"{ROOT}/") else None


class Role(Enum):
    PATH = auto()  # of a file, or of a folder if it has a slash
    FOLDER = auto()
    INCLUDE_FOLDER = auto()
    SUBFOLDER = auto()  # one that has a build file of its own
    OBJECT = auto()  # made from the source whose name it is given
    VALUE = auto()  # only ever part of another path


class Glob(NamedTuple):
    """Its entry is the folder in which the pattern starts."""

    pattern: str
    end: int  # of the pattern
    group: int  # globs of one group add up to one list
    copied: Span  # the text that is repeated with a file's path in place of the pattern
    separator: str
    brackets: tuple[str, str] = ("", "")  # around the glob and its copies
    is_recursive: bool = False
    copy: tuple[str, str] | None = None  # what stands around the path, where the text itself will not do
    must_match: bool = False  # a shell hands on a pattern that fits nothing as it is


@dataclass(frozen=True, eq=False)
class Entry:
    """`${DIR}/src/a.c` has the head `${DIR}/` and the tail `src/a.c`, which alone is ever rewritten."""

    script: Script
    start: int  # of the tail
    end: int
    head: tuple[Piece, ...]
    tail: str
    role: Role = Role.PATH
    statement: int = 0  # entries of one statement tend to start at one folder
    scope: str = ""  # the function that it stands in
    space: str | None = None  # how a space is written here, if one can be
    separator: str = "/"
    glob: Glob | None = None

    @property
    def is_searched(self) -> bool:
        """Whether a compiler looks for it in the include folders, as for `-include a.h` and `<a.h>`."""
        before = self.script.text[max(self.start - 20, 0) : self.start]
        return not self.head and bool(_BEFORE_HEADER_NAME.search(before))

    def with_glob(self, glob: Glob) -> Entry:
        """The folders before the first wildcard stay in the tail, and the rest becomes the pattern."""
        wildcard = _WILDCARD.search(self.tail)
        cut = self.tail.rfind("/", 0, wildcard.start() if wildcard else len(self.tail)) + 1
        pattern = self.tail[cut:]
        end = self.end - len(self.written(pattern))
        glob = glob._replace(pattern=pattern, end=self.end)
        return replace(self, end=end, tail=self.tail[:cut], role=Role.FOLDER, glob=glob)

    def with_slashes(self) -> Entry:
        """Visual Studio's projects and NMAKE's files write backslashes."""
        if "\\" not in self.tail or "/" in self.tail:
            return self
        separator = "\\\\" if "\\\\" in self.tail else "\\"
        lead = len(separator) if self.head and self.tail.startswith(separator) else 0
        head, tail = (*self.head, "/") if lead else self.head, self.tail[lead:].replace(separator, "/")
        return replace(self, start=self.start + lead, head=head, tail=tail, separator=separator)

    def written(self, tail: str) -> str:
        return as_spelled(tail).replace(" ", self.space or " ").replace("/", self.separator)


class Script(ABC):
    """One build file. `text` has one character for each byte."""

    is_list: ClassVar[bool] = True  # whether it is known to say what is built
    collapses_paths: ClassVar[bool] = False  # whether `a/../b` needs no folder `a`
    builds_in_place: ClassVar[bool] = False  # whether its products lie among the sources
    needed_folders: ClassVar[tuple[Role, ...]] = (Role.FOLDER,)  # the entries that fail with no such folder
    list_names: ClassVar[tuple[str, ...]] = ()  # those that make a folder part of the build

    def __init__(self, build: Build, path: str) -> None:
        self.build, self.path, self.folder = build, path, folder_of(path)
        self.text = build.moves.tree.read(path).decode("latin-1")
        self.entries: list[Entry] = []
        self.definitions: dict[str, list[Entry]] = defaultdict(list)
        self.copied: set[Entry] = set()  # files that the build copies, under their own names
        self.error = ""  # why it could not be read
        self.read()

    @abstractmethod
    def read(self) -> None: ...

    def bases(self, scope: str) -> Sequence[Value]:
        """The folders at which a relative path may start."""
        return [self.own_folder]

    def variable(self, name: str, scope: str) -> Iterable[Value]:
        return self.build.values_of(self.definitions.get(name, ()))

    def spell(self, entry: Entry, tail: str) -> Edit | None:
        """The edit that gives an entry another tail, or None where the language cannot say that."""
        if not self.can_say(entry, tail):
            return None
        return Edit(
            entry.start, entry.end, (entry.written(self.written_tail(entry, tail)).encode("latin-1"),)
        )

    def written_tail(self, entry: Entry, tail: str) -> str:
        return tail

    def can_say(self, entry: Entry, tail: str) -> bool:
        odd = set(_PLAIN.sub("", tail)).difference(entry.tail)
        leaves = entry.role is Role.SUBFOLDER and tail.startswith("../") and not entry.tail.startswith("../")
        return not odd and not leaves and (" " not in tail or entry.space is not None)

    def obstacles(self, old: str, new: str) -> Iterator[tuple[int, str]]:
        """What keeps a unit that this file builds from being built at its new place."""
        return iter(())

    @property
    def own_folder(self) -> Value:
        return Value(f"{ROOT}/{self.folder}", f"{ROOT}/{folder_of(self.build.moves.file_after(self.path))}")

    def lists_around(self) -> list[str]:
        """The build files of its language in its folder and those above, the nearest first."""
        paths = (joined(folder, name) for folder in folders_around(self.path) for name in self.list_names)
        return [path for path in paths if path in self.build.moves.tree]

    def entry(self, start: int, end: int, variables: re.Pattern[str], scope: str = "") -> Entry:
        """From text in which `variables` finds the references, each with its name as the last group."""
        role = Role.PATH
        if flag := _INCLUDE_FLAG.match(self.text, start, end):
            start, role = flag.end(), Role.INCLUDE_FOLDER
        elif flag := _FORCED_INCLUDE.match(self.text, start, end):
            start = flag.end()
        head: list[Piece] = []
        for match in variables.finditer(self.text, start, end):
            slash = self.text.rfind("/", start, match.start())
            tail_start = self.text.find("/", start, end) + 1 if head else start
            if start <= tail_start < slash and self.build.moves_folders:
                # In `src/${name}.c`, `src` is an entry too.
                lead = (*head, on_disk(self.text[start:tail_start]))
                head, start = [self._folder_piece(lead, tail_start, slash, scope)], slash
            head += (on_disk(self.text[start : match.start()]), Variable(match[match.lastindex or 0]))
            start = match.end()
        if head and self.text.startswith("/", start, end):
            head.append("/")
            start += 1
        return Entry(
            self, start, end, tuple(filter(None, head)), on_disk(self.text[start:end]), role, scope=scope
        )

    def _folder_piece(self, head: tuple[Piece, ...], start: int, end: int, scope: str) -> Variable:
        tail = on_disk(self.text[start:end])
        return self.piece(Entry(self, start, end, tuple(filter(None, head)), tail, Role.FOLDER, scope=scope))

    def piece(self, entry: Entry) -> Variable:
        """Stands for an entry that is part of a longer path, and follows the moves by itself."""
        self.entries.append(entry)
        self.definitions[name := f"piece {len(self.entries)}"].append(entry)
        return Variable(name)


def role_by_name(variable: str) -> Role:
    """In `SRC_DIR = util` the word is a folder, and in `LIBS = util` it is not."""
    return Role.FOLDER if _FOLDER_NAME.search(variable) else Role.PATH
