"""The C++ of a tree. Everything is read when it is first asked for."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import TypeVar
from weakref import WeakValueDictionary

from kpsmigrate.cpp.arguments import Arguments
from kpsmigrate.cpp.declarations import DIRECTIVES, Declaration
from kpsmigrate.cpp.expansions import Expansions
from kpsmigrate.cpp.include_graph import IncludeGraph, through_includes
from kpsmigrate.cpp.index import NameIndex
from kpsmigrate.cpp.lookup import Lookup
from kpsmigrate.cpp.macro_table import MacroTable
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.names import FullName
from kpsmigrate.cpp.nesting import Nesting
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.survey import Survey
from kpsmigrate.cpp.view import Memos
from kpsmigrate.cpp.visibility import FileSet, Visibility
from kpsmigrate.searches import Search
from kpsmigrate.tree import Tree
from kpsmigrate.words import VECTORISED_WORDS, WordFinder, vocabulary

Result = TypeVar("Result")

_KEPT_OUTLINES = 256
_MAX_READINGS = 4
_INDEXES_BEFORE_CONCORDANCE = 100


class Codebase:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.is_widely_read = True  # if not, a survey of all headers costs more than it saves
        self.memos: Memos = defaultdict(dict)
        self.includes = IncludeGraph(tree, self.outline_for_includes)
        self.macros = MacroTable(self)
        self.visibility = Visibility(self)
        self.expansions = Expansions(self)
        self.arguments = Arguments(self.macros)
        self.survey = Survey(self)
        self.lookup = Lookup(self)
        self.nesting = Nesting(self)
        self.assumed: set[FullName] = set()
        self.assumed_by_word: dict[str, set[FullName]] = {}
        self.sought: set[str] = set()  # the last words of the assumed names
        self._indexes: dict[str, NameIndex] = {}
        # An outline lives while something refers to it, so that memory stays low in a large tree.
        self._outlines: WeakValueDictionary[str, Outline] = WeakValueDictionary()
        self._latest: deque[Outline] = deque(maxlen=_KEPT_OUTLINES)
        self._readings: Counter[str] = Counter()
        self._kept: list[Outline] = []  # those that are asked for again and again
        self._private: set[str] = set()  # the visited files that nothing else has asked for

    @cached_property
    def files(self) -> list[str]:
        """Every source that gives context, also those that may not change."""
        return [*self.tree.sources, *sorted(self.includes.context_headers)]

    @cached_property
    def headers(self) -> list[str]:
        return [*self.tree.headers, *sorted(self.includes.context_headers)]

    @cached_property
    def units(self) -> list[str]:
        return list(filterfalse(set(self.tree.headers).__contains__, self.tree.sources))

    def outline(self, path: str) -> Outline:
        self._private.discard(path)
        outline = self._outlines.get(path)
        if outline is None:
            outline = self._read(path)
            self._latest.append(outline)
            self._readings[path] += 1
            if self._readings[path] == _MAX_READINGS:
                self._kept.append(outline)
        return outline

    def visit(self, path: str, use: Callable[[Outline], Result]) -> Result:
        """Most files are of no use to others. Freeing one at once lets the next reuse its memory."""
        if path in self._outlines:
            return use(self.outline(path))
        self._private.add(path)
        result = use(outline := self._read(path))
        if path in self._private:
            outline.forget_views()
        return result

    def _read(self, path: str) -> Outline:
        outline = self._outlines[path] = Outline(self, path, self.tree.read(path).decode("latin-1"))
        return outline

    def outline_for_includes(self, path: str) -> Outline:
        """Includes stand at the top, and little else is asked of most files that are included."""
        if outline := self._outlines.get(path):
            return outline
        return Outline(self, path, through_includes(self.tree.read(path)))

    def index(self, name: str) -> NameIndex:
        if name not in self._indexes:
            self._indexes[name] = index = NameIndex(self, name)
            if len(self._indexes) > _INDEXES_BEFORE_CONCORDANCE and name != DIRECTIVES:
                index.confine(self.visibility.of(self._concordance.get(name.encode("latin-1"), ())))
        return self._indexes[name]

    @cached_property
    def _concordance(self) -> dict[bytes, list[str]]:
        """The headers that hold each word. Moving a namespace asks about every word in it."""
        holders = defaultdict(list)
        for path in self.headers:
            for word in vocabulary(self.tree.read(path)):
                holders[word].append(path)
        return holders

    def assume(self, name: FullName) -> None:
        """Take a name and its scopes as declared where lookup finds nothing: headers may be missing."""
        self.sought.add(name[-1])
        for depth in range(1, len(name) + 1):
            self.assumed.add(name[:depth])
            self.assumed_by_word.setdefault(name[depth - 1], set()).add(name[:depth])

    def declarations_in_root(self, name: FullName, source: Outline) -> list[Declaration]:
        """The declarations of a full name in one file and in every header."""
        files = self.visibility.headers | self.visibility.bit(source.path)
        return self.index(name[-1]).members(name[:-1], files)

    def declares(self, name: FullName, files: FileSet | None = None) -> bool:
        """Whether any of the files declares a full name, or defines it as a macro."""
        visibility = self.visibility
        files = visibility.everything if files is None else files
        macros = self.macros.definitions(name[0]) if len(name) == 1 else []
        if any(visibility.bit(macro.source.path) & files for macro in macros):
            return True
        # Headers come first, since they are fewer and usually have it.
        holders = self.index(name[-1]).holders
        return bool(holders(name[:-1], files & visibility.headers) or holders(name[:-1], files))

    def files_holding(self, text: str, paths: Sequence[str] | None = None) -> list[str]:
        """The files in which some text occurs, out of `paths` or the whole root."""
        return list(self.tree.gather(WordFinder([text]).question, self.files if paths is None else paths))

    def files_naming(self, words: Collection[str]) -> dict[str, list[str]]:
        """For each word, the files that hold it whole."""
        files: dict[str, list[str]] = {word: [] for word in words}
        for search in self.naming_searches(words):
            for path, found in self.tree.gather(search.question, search.paths).items():
                for word in found:
                    files[word].append(path)
        return files

    def naming_searches(self, words: Collection[str]) -> list[Search]:
        ordered = sorted(words)
        groups = (ordered[n : n + VECTORISED_WORDS] for n in range(0, len(ordered), VECTORISED_WORDS))
        return [Search(WordFinder(group).naming, self.files) for group in groups]

    @cached_property
    def _find_block_macros(self) -> WordFinder:
        return WordFinder(self.macros.unbalanced)

    def block_macros_in(self, code: str) -> dict[str, Macro]:
        macros = self.macros.unbalanced
        names = self._find_block_macros(code.encode("latin-1")) if macros else ()
        return {name: macros[name] for name in sorted(names)}
