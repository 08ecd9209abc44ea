"""Running one pass's matchers over the files that could match."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import chain

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.engine.embedded.scanning import PythonScanner
from kpsmigrate.engine.refusals import admitted
from kpsmigrate.engine.targeting import Targeting
from kpsmigrate.kinds.base import CppMatcher, Rule, TreeMatcher
from kpsmigrate.kinds.context import Context
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.words import WordFinder

Progress = Callable[[int, int], None]  # files done, files to do
Task = Callable[[], list[Outcome]]

_SMALL_SHARE = 100  # a pass over under one source in this many is a small one
_FEW_FILES = 100


class Scanner:
    def __init__(self, context: Context) -> None:
        self.context = context
        by_kind: dict[type[Rule], list[Rule]] = defaultdict(list)
        for rule in context.rules:
            by_kind[type(rule)].append(rule)
        self.matchers = [kind.matcher(rules, context) for kind, rules in by_kind.items()]
        self.cpp_matchers = [matcher for matcher in self.matchers if isinstance(matcher, CppMatcher)]
        self.tree_matchers = [matcher for matcher in self.matchers if isinstance(matcher, TreeMatcher)]
        self.find_words = WordFinder(word for matcher in self.matchers for word in matcher.words)
        self.candidates = _candidates(self.find_words, self.cpp_matchers)
        self.python = PythonScanner(self)
        self.targeting = Targeting(context)
        self._met_words: set[str] = set()

    def scan(self, progress: Progress | None) -> list[Outcome]:
        outcomes = self.scan_files(progress)
        for matcher in self.cpp_matchers:
            outcomes += self.targeting.screen_endings(matcher.conclude(outcomes, self._met_words))
        outcomes += self.targeting.screen([each for matcher in self.tree_matchers for each in matcher.scan()])
        return outcomes + self.python.conclude()

    def scan_files(self, progress: Progress | None) -> list[Outcome]:
        context, found = self.context, self._cpp_words()
        tasks = self.python.tasks()
        tasks += ((path, partial(self._scan_file, path, words)) for path, words in found.items())
        context.code.is_widely_read = len(tasks) * _SMALL_SHARE > len(context.tree.sources)
        context.tree.hold(found)  # edits are offsets, which hold only for the bytes that were scanned
        self._met_words = words = set(chain.from_iterable(found.values()))
        if context.code.is_widely_read:
            for matcher in self.cpp_matchers:
                matcher.prepare(words)
        # In a small pass most time goes to headers, which every worker would have to read for itself.
        jobs = context.jobs if context.code.is_widely_read or len(tasks) > _FEW_FILES else 1

        def report(done: int) -> None:
            if progress and tasks:
                progress(done, len(tasks))

        ordered = tasks if jobs == 1 else self._macros_first(tasks, words)
        scanned = parallel_map(lambda task: admitted(context, *task), ordered, jobs, report)
        report(len(tasks))
        by_task = dict(zip(ordered, scanned, strict=True))
        # Several Python files may take one constant.
        return list(dict.fromkeys(chain.from_iterable(map(by_task.__getitem__, tasks))))

    def _macros_first(self, tasks: list[tuple[str, Task]], words: set[str]) -> list[tuple[str, Task]]:
        """A word in a macro calls for a search of the root. This process takes these and searches once."""
        in_macros = self.context.code.macros.files_mentioning(words) if words else set()
        return sorted(tasks, key=lambda task: task[0] not in in_macros)

    def _cpp_words(self) -> dict[str, set[str]]:
        """The rules' words in each C++ file that has some and may change."""
        tree, scanned, templates = self.context.tree, self.context.scanned, self.python.templates
        sources = list(filter(scanned.__contains__, tree.sources)) if self.cpp_matchers else []
        found = tree.gather(self.candidates, sources)
        return {path: words for path, words in found.items() if path not in templates}

    def _scan_file(self, path: str, words: set[str]) -> list[Outcome]:
        return self.context.code.visit(path, lambda source: self.scan_cpp(source, words))

    def scan_cpp(self, source: SourceFile, words: set[str]) -> list[Outcome]:
        """What the C++ kinds make of a file or of an embedded fragment."""
        outcomes = [
            outcome
            for matcher in self.cpp_matchers
            if (own_words := sorted(word for word in words if word in matcher.words))
            for outcome in matcher.scan(source, own_words)
        ]
        return self.targeting.screen(outcomes, source)


def _candidates(find: WordFinder, matchers: list[CppMatcher]) -> FileQuery[set[str]]:
    """Which of their words a file holds in a way that could match."""
    words = {word for matcher in matchers for word in matcher.words}
    loose = {word for matcher in matchers if not matcher.takes_whole_words for word in matcher.words}

    def answer(data: bytes) -> set[str]:
        found = find(data)
        text = data.decode("latin-1") if found else ""
        return found and {word for word in found & words if word in loose or whole_word(word).search(text)}

    return FileQuery(answer, "candidates", tuple(sorted(words)), tuple(sorted(loose)))
