"""Which module a file is, and which file a module is."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from kpsmigrate.tree import Tree

Dotted = tuple[str, ...]

PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")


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

    def __init__(self, tree: Tree, tops: Collection[str] = ()) -> None:
        self.tree = tree
        self._tops = tops

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self.tree.paths if path.endswith(PYTHON_SUFFIXES)]

    def name_of(self, path: str) -> Dotted:
        name = self._parts(path)
        return name[:-1] if name[-1] == "__init__" else name

    def package_of(self, path: str) -> Dotted:
        return self._parts(path)[:-1]

    def _parts(self, path: str) -> Dotted:
        *folders, stem = path.rpartition(".")[0].split("/")
        parts = (self.tree.project.root.name, *(folder.removesuffix("-stubs") for folder in folders), stem)
        packages = (depth for depth in range(len(parts) - 1) if self._is_package(folders[:depth]))
        top = next(packages, len(parts) - 1)
        named = [depth for depth in range(1, top + 1) if parts[depth] in self._tops]
        return parts[max(named, default=top) :]

    def _is_package(self, folders: list[str]) -> bool:
        return any("/".join([*folders, name]) in self.tree for name in ("__init__.py", "__init__.pyi"))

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
