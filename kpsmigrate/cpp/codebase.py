"""The C++ of a tree. Everything is read when it is first asked for, and once."""

from functools import cached_property

from kpsmigrate.cpp.include_graph import IncludeGraph
from kpsmigrate.cpp.macro_table import MacroTable
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.tree import Tree
from kpsmigrate.words import WordFinder


class Codebase:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.includes = IncludeGraph(tree, self.outline)
        self.macros = MacroTable(self)
        self._outlines: dict[str, Outline] = {}

    @cached_property
    def files(self) -> list[str]:
        """Every source that gives context, also those that may not change."""
        return [*self.tree.sources, *sorted(self.includes.context_headers)]

    def outline(self, path: str) -> Outline:
        outline = self._outlines.get(path)
        if outline is None:
            outline = self._outlines[path] = Outline(self, path, self.tree.read(path).decode("latin-1"))
        return outline

    def files_holding(self, text: str) -> list[str]:
        """The files of the whole root in which some text occurs."""
        encoded, read = text.encode("latin-1"), self.tree.read
        return [path for path in self.files if encoded in read(path)]

    @cached_property
    def _find_block_macros(self) -> WordFinder:
        return WordFinder(self.macros.unbalanced)

    def block_macros_in(self, code: str) -> dict[str, Macro]:
        macros = self.macros.unbalanced
        names = self._find_block_macros(code.encode("latin-1")) if macros else ()
        return {name: macros[name] for name in sorted(names)}
