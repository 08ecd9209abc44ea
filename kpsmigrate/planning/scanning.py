"""Running one pass's matchers over the files that could match."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from kpsmigrate.changes import Outcome
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.kinds.base import CppMatcher, Rule
from kpsmigrate.parallel import parallel_map
from kpsmigrate.planning.admission import admitted
from kpsmigrate.planning.context import Context
from kpsmigrate.python.scanning import PythonScanner
from kpsmigrate.words import WordFinder

Progress = Callable[[int, int], None]  # files done, files to do
Task = Callable[[], list[Outcome]]


class Scanner:
    def __init__(self, context: Context) -> None:
        self.context = context
        by_kind: dict[type[Rule], list[Rule]] = defaultdict(list)
        for rule in context.rules:
            by_kind[type(rule)].append(rule)
        self.matchers = [kind.matcher(rules, context) for kind, rules in by_kind.items()]
        self.cpp_matchers = [matcher for matcher in self.matchers if isinstance(matcher, CppMatcher)]
        self.find_words = WordFinder(word for matcher in self.matchers for word in matcher.words)
        self.python = PythonScanner(self)

    def scan(self, progress: Progress | None) -> list[Outcome]:
        tasks = [*self.python.tasks(), *self._cpp_tasks()]
        outcomes: list[Outcome] = []
        results = parallel_map(lambda task: admitted(self.context, *task), tasks, self.context.jobs)
        for done, found in enumerate(results, 1):
            outcomes += found
            if progress:
                progress(done, len(tasks))
        outcomes = list(dict.fromkeys(outcomes))  # several Python files may take one constant
        for matcher in self.cpp_matchers:
            outcomes += list(matcher.conclude(outcomes))
        return outcomes + self.python.conclude()

    def _cpp_tasks(self) -> list[tuple[str, Task]]:
        tree, selected, templates = self.context.tree, self.context.selected, self.python.templates
        sources = tree.sources if self.cpp_matchers else []
        return [
            (path, partial(self._scan_file, path, words))
            for path in sources
            if path in selected and path not in templates and (words := self.find_words(tree.read(path)))
        ]

    def _scan_file(self, path: str, words: set[str]) -> list[Outcome]:
        return self.scan_cpp(self.context.code.outline(path), words)

    def scan_cpp(self, source: Outline, words: set[str]) -> list[Outcome]:
        """What the C++ kinds make of a file or of an embedded fragment."""
        return [
            outcome
            for matcher in self.cpp_matchers
            if (own_words := sorted(word for word in words if word in matcher.words))
            for outcome in matcher.scan(source, own_words)
        ]
