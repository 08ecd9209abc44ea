"""Which module a file is, and which file a module is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from kpsmigrate.workspace.project import PYTHON_SUFFIXES
from kpsmigrate.workspace.tree import SourceTree

Dotted = tuple[str, ...]


_INIT = re.compile(r"(?:^|/)__init__\.pyi?$")
_CODE_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?+[ \t]*+[^#\s]", re.M)


def starts_with(name: Dotted, prefix: Dotted) -> bool:
    return name[: len(prefix)] == prefix


def shared_length(first: Sequence[str], second: Sequence[str]) -> int:
    """How many parts two names have in common at their start."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _stem(path: str) -> str:
    """The last part of a file's module name, or nothing for the `__init__` of the root."""
    folder, _, name = path.rpartition(".")[0].rpartition("/")
    return folder.rpartition("/")[2].removesuffix("-stubs") if name == "__init__" else name


class Modules:
    """`tops` are known to be top-level names, so a folder of that name is a package without `__init__`."""

    def __init__(self, tree: SourceTree, tops: Collection[str] = ()) -> None:
        self.tree = tree
        self._tops = tops
        self._alone: dict[str, bool] = {}

    @cached_property
    def files(self) -> list[str]:
        return self.tree.ending_in(PYTHON_SUFFIXES)

    def name_of(self, path: str) -> Dotted:
        name = self._parts(path)
        return name[:-1] if name[-1] == "__init__" else name

    def package_of(self, path: str) -> Dotted:
        return self._parts(path)[:-1]

    def _parts(self, path: str) -> Dotted:
        parts, top = self._regular(path)
        named = (
            d for d in range(top - 1, 0, -1) if parts[d] in self._tops and not self._has_package(parts[d])
        )
        return parts[next(named, top) :]

    def _regular(self, path: str) -> tuple[Dotted, int]:
        """The names from the root down, and which of them is the outermost regular package."""
        *folders, stem = path.rpartition(".")[0].split("/")
        parts = (self.tree.project.root.name, *(folder.removesuffix("-stubs") for folder in folders), stem)
        prefixes = list(accumulate((f"{folder}/" for folder in folders), initial=""))
        top = next(
            (depth for depth, prefix in enumerate(prefixes) if prefix in self._packages), len(prefixes)
        )
        stray = bool(prefixes[top + 1 :]) and self._stands_alone(
            prefixes[top + 1], parts[top], parts[top + 1]
        )
        return parts, top + stray

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The `__init__` of each folder that has one. Folders end in a slash."""
        inits = (path for path in reversed(self.files) if _INIT.search(path))
        return {path[: path.rindex("__init__")]: path for path in inits}

    def _has_package(self, name: str) -> bool:
        """Whether a regular package has this top-level name. Python prefers it to a bare folder."""
        return any(top == len(parts) - 2 for parts, top in map(self._regular, self._inits_of(name)))

    def _inits_of(self, name: str) -> Iterator[str]:
        return filter(_INIT.search, self.ending_in(name))

    def _stands_alone(self, folder: str, outer: str, name: str) -> bool:
        """Whether `src/lib/` is `lib` despite a stray `src/__init__.py`, going by how it is imported."""
        if folder not in self._alone:
            above = self._packages[folder[: folder.rfind("/", 0, -1) + 1]]
            self._alone[folder] = False
            if folder in self._packages and not _CODE_LINE.search(self.tree.read(above)):
                inside = [path for path in self.files if path.startswith(folder)]
                children = {re.split(r"[/.]", path[len(folder) :])[0] for path in inside}
                self._alone[folder] = (
                    not children.isdisjoint(self._taken_from(name, inside))
                    and not any(self._taken_from(outer, self.files))
                    and not any(map(self._is_outermost, self._inits_of(name)))
                )
        return self._alone[folder]

    def _is_outermost(self, init: str) -> bool:
        return sum(map(init.startswith, self._packages)) == 1

    def _taken_from(self, package: str, paths: list[str]) -> Iterator[str]:
        """The `b` of each `import a.b`, `from a.b import c` and `from a import b`."""
        word = b" " + package.encode(errors="replace")
        pattern = re.compile(rb"^[ \t]*(?:from|import)%b(?:\.| import[\s(]+)(\w+)" % re.escape(word), re.M)
        texts = (
            data for data in map(self.tree.read, paths) if b"from" + word in data or b"import" + word in data
        )
        return (name.decode() for data in texts for name in pattern.findall(data))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.files:
            paths[_stem(path) or self.tree.project.root.name].append(path)
        return paths

    def ending_in(self, stem: str) -> list[str]:
        return self._by_stem.get(stem, [])

    def paths_of(self, module: Dotted) -> list[str]:
        """A module's files: its source and its stub, or several where scripts share a name."""
        return [path for path in self.ending_in(module[-1]) if self.name_of(path) == module] if module else []

    def home_of(self, name: Dotted) -> Dotted:
        """The longest start of a name that is a module of the tree."""
        while name and not self.paths_of(name):
            name = name[:-1]
        return name
