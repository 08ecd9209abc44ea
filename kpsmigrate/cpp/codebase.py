"""The C++ of a tree. Everything is read when it is first asked for."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from kpsmigrate.core.memos import Memos
from kpsmigrate.cpp.preprocess.include_graph import IncludeGraph, through_includes
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.visibility import FileSet, Visibility
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration
from kpsmigrate.cpp.semantics.expansions import Expansions
from kpsmigrate.cpp.semantics.global_lookup import GlobalLookup
from kpsmigrate.cpp.semantics.index import NameIndex
from kpsmigrate.cpp.semantics.lookup import Lookup
from kpsmigrate.cpp.semantics.macro_arguments import Arguments
from kpsmigrate.cpp.semantics.nesting import Nesting
from kpsmigrate.cpp.semantics.rescoping import Rescoping
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.workspace.prefetching import Prefetch
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import VECTORISED_WORDS, WordFinder, vocabulary

Result = TypeVar("Result")

PRELUDE = "/<declarations of the rule file>.h"

_KEPT_SOURCE_FILES = 256
_MAX_READINGS = 4
_MANY_WORDS = 64
_LONE_PATH = "lone.cu"
_INDEXES_BEFORE_WORD_INDEX = 100


class Codebase:
    """The `assumed` names count as declared where lookup finds nothing, since headers may be missing.

    A `prelude` is read like a header that each file includes first.
    """

    def __init__(self, tree: SourceTree, assumed: Collection[FullName] = (), prelude: str = "") -> None:
        self._real_tree = tree
        self.preludes = [PRELUDE] if prelude else []
        self.tree = tree.with_unlisted(PRELUDE, prelude.encode()) if prelude else tree
        self._given = assumed
        self.sought = frozenset(name[-1] for name in assumed)
        self.assumed = frozenset(name[:depth] for name in assumed for depth in range(1, len(name) + 1))
        self.assumed_by_word: dict[str, set[FullName]] = {}
        for name in self.assumed:
            self.assumed_by_word.setdefault(name[-1], set()).add(name)
        self.is_widely_read = True  # if not, a survey of all headers costs more than it saves
        self.memos = Memos()
        self.includes = IncludeGraph(tree, self.source_file_for_includes)
        self.macros = MacroTable(self)
        self.visibility = Visibility(self)
        self.expansions = Expansions(self)
        self.arguments = Arguments(self.macros)
        self.global_lookup = GlobalLookup(self)
        self.lookup = Lookup(self)
        self.rescoping = Rescoping(self)
        self.nesting = Nesting(self)
        self._indexes: dict[str, NameIndex] = {}
        # A source file lives while something refers to it, so that memory stays low in a large tree.
        self._source_files: WeakValueDictionary[str, SourceFile] = WeakValueDictionary()
        self._latest: deque[SourceFile] = deque(maxlen=_KEPT_SOURCE_FILES)
        self._readings: Counter[str] = Counter()
        self._kept: list[SourceFile] = []  # those that are asked for again and again
        self._private: set[str] = set()  # the visited files that nothing else has asked for

    @cached_property
    def files(self) -> list[str]:
        """Every source that gives context, also those that may not change."""
        return [*self.tree.sources, *sorted(self.includes.context_headers), *self.preludes]

    @cached_property
    def headers(self) -> list[str]:
        return [*self.tree.headers, *sorted(self.includes.context_headers), *self.preludes]

    @cached_property
    def units(self) -> list[str]:
        return list(filterfalse(set(self.tree.headers).__contains__, self.tree.sources))

    def source_file(self, path: str) -> SourceFile:
        self._private.discard(path)
        source_file = self._source_files.get(path)
        if source_file is None:
            source_file = self._read(path)
            self._latest.append(source_file)
            self._readings[path] += 1
            if self._readings[path] == _MAX_READINGS:
                self._kept.append(source_file)
        return source_file

    def visit(self, path: str, use: Callable[[SourceFile], Result]) -> Result:
        """Most files are of no use to others. Freeing one at once lets the next reuse its memory."""
        if path in self._source_files:
            return use(self.source_file(path))
        self._private.add(path)
        result = use(source_file := self._read(path))
        if path in self._private:
            source_file.forget_variants()
        return result

    def _read(self, path: str) -> SourceFile:
        source_file = self._source_files[path] = SourceFile(
            self, path, self.tree.read(path).decode("latin-1")
        )
        return source_file

    def source_file_for_includes(self, path: str) -> SourceFile:
        """Includes stand at the top, and little else is asked of most files that are included."""
        if source_file := self._source_files.get(path):
            return source_file
        return SourceFile(self, path, through_includes(self.tree.read(path)))

    def with_contents(self, contents: Mapping[str, bytes | None]) -> "Codebase":
        """This code with files replaced, added or (for None) removed, and with no prelude."""
        changed = Codebase(self._real_tree.with_contents(contents), self._given)
        changed.is_widely_read = self.is_widely_read
        return changed

    def index(self, name: str) -> NameIndex:
        if name not in self._indexes:
            self._indexes[name] = index = NameIndex(self, name)
            visibility = self.visibility
            if name in self._holders_of_sought:
                index.rule_out(visibility.everything & ~visibility.of(self._holders_of_sought[name]))
            elif len(self._indexes) > _INDEXES_BEFORE_WORD_INDEX and name != DIRECTIVES:
                index.rule_out(
                    visibility.headers & ~visibility.of(self._word_index.get(name.encode("latin-1"), ()))
                )
        return self._indexes[name]

    @cached_property
    def _word_index(self) -> dict[bytes, list[str]]:
        """The headers that hold each word. Moving a namespace asks about every word in it."""
        holders = defaultdict(list)
        for path in self.headers:
            for word in vocabulary(self.tree.read(path)):
                holders[word].append(path)
        return holders

    def declarations_in_root(self, name: FullName, source: SourceFile) -> list[Declaration]:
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
        if (holders := self._holders_of_sought.get(text)) is not None:
            return list(holders if paths is None else filter(holders.__contains__, paths))
        return list(self.tree.gather(WordFinder([text]).query, self.files if paths is None else paths))

    @cached_property
    def _holders_of_sought(self) -> dict[str, dict[str, None]]:
        """Where rules are many, one search for all their words takes the place of several for each."""
        if len(self.sought) < _MANY_WORDS:
            return {}
        holders: dict[str, dict[str, None]] = {word: {} for word in self.sought}
        for path, words in self.tree.gather(WordFinder(self.sought).query, self.files).items():
            for word in words:
                holders[word][path] = None
        return holders

    def files_naming(self, words: Collection[str]) -> dict[str, list[str]]:
        """For each word, the files that hold it whole."""
        files: dict[str, list[str]] = {word: [] for word in words}
        for search in self.naming_searches(words):
            for path, found in self.tree.gather(search.query, search.paths).items():
                for word in found:
                    files[word].append(path)
        return files

    def naming_searches(self, words: Collection[str]) -> list[Prefetch]:
        ordered = sorted(words)
        if len(ordered) == 1 and (holders := self._holders_of_sought.get(ordered[0])) is not None:
            return [Prefetch(WordFinder(ordered).naming, list(holders))]
        groups = (ordered[n : n + VECTORISED_WORDS] for n in range(0, len(ordered), VECTORISED_WORDS))
        return [Prefetch(WordFinder(group).naming, self.files) for group in groups]

    @cached_property
    def _find_block_macros(self) -> WordFinder:
        return WordFinder(self.macros.unbalanced)

    def block_macros_in(self, code: str) -> dict[str, Macro]:
        macros = self.macros.unbalanced
        names = self._find_block_macros(code.encode("latin-1")) if macros else ()
        return {name: macros[name] for name in sorted(names)}


def lone_source(data: bytes) -> SourceFile:
    """A file by itself, with no tree around it."""
    tree = SourceTree(Project(Path()), []).with_contents({_LONE_PATH: data})
    return Codebase(tree).source_file(_LONE_PATH)
