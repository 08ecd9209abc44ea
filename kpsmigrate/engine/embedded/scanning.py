"""Which Python files and templates a pass has to read, and reading one."""

from __future__ import annotations

import gc
import re
import sys
from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.kinds.python_base import PythonMatcher
from kpsmigrate.python.apis import KERNEL_MARKS
from kpsmigrate.python.modules import Modules
from kpsmigrate.workspace.project import PYTHON_SUFFIXES

if TYPE_CHECKING:
    from kpsmigrate.engine.scanning import Scanner, Task
    from kpsmigrate.python.source import Source

_MOST_GARBAGE = 200_000  # objects
_RECURSION_LIMIT = 20_000  # libcst recurses along `elif` chains and long sums
_IMPORT = r"^[ \t]*(?:from|import)\b(?:\([^)]*\)|\\\s+|.)*"


class PythonScanner:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.context = scanner.context
        self.tree = self.context.tree
        self.modules = Modules(self.tree)
        self.matchers = [matcher for matcher in scanner.matchers if isinstance(matcher, PythonMatcher)]
        self._cpp_words = {word for matcher in scanner.cpp_matchers for word in matcher.words}

    @cached_property
    def templates(self) -> frozenset[str]:
        templates = self.tree.templates if self._cpp_words else ()
        return frozenset(filter(self.context.scanned.__contains__, templates))

    def tasks(self) -> list[tuple[str, Task]]:
        selected = list(filter(self.context.scanned.__contains__, self.modules.files))
        tasks = list(self._tasks(selected))
        if any(path.endswith(PYTHON_SUFFIXES) for path, _ in tasks):
            self.tree.hold(selected)  # one may edit the file that a constant comes from
        return tasks

    def _tasks(self, selected: list[str]) -> Iterator[tuple[str, Task]]:
        """Found without loading libcst. Under C++ rules alone, nearly every file costs one search."""
        for path in sorted(self.templates):
            if not path.endswith(PYTHON_SUFFIXES) and self._has_cpp_words(path):
                yield path, partial(self._scan_template, path)
        marks = self.tree.gather(KERNEL_MARKS, selected) if self._cpp_words else {}
        for path in (path for path in selected if self.matchers or path in marks or path in self.templates):
            matchers = self._matchers_for(path) if self.matchers else []
            if (holds_cpp := self._may_hold_cpp(path, marks.get(path, []))) or matchers:
                yield path, partial(self._scan_python, path, matchers, holds_cpp)

    def conclude(self) -> list[Outcome]:
        return [outcome for matcher in self.matchers for outcome in matcher.conclude()]

    def _matchers_for(self, path: str) -> list[PythonMatcher]:
        words = self.scanner.find_words(self.tree.read(path))
        return [m for m in self.matchers if (own := words.intersection(m.words)) and m.may_match(path, own)]

    def _may_hold_cpp(self, path: str, marks: list[str]) -> bool:
        if "" in marks:
            return any(map(self._has_cpp_words, self._with_imported(path)))
        return not self._cpp_words.isdisjoint(marks) or (path in self.templates and self._has_cpp_words(path))

    def _has_cpp_words(self, path: str) -> bool:
        return not self._cpp_words.isdisjoint(self.scanner.find_words(self.tree.read(path)))

    def _with_imported(self, path: str) -> Iterator[str]:
        """A file and those that it may take a kernel's source from, also through packages."""
        found = [path]
        for current in found:
            yield current
            if current == path or "__init__." in current:
                imports = re.findall(_IMPORT, self.tree.read(current).decode(errors="replace"), re.M)
                stems = dict.fromkeys(re.findall(r"\w+", " ".join(imports)))
                found += [
                    other for stem in stems for other in self.modules.ending_in(stem) if other not in found
                ]

    def _scan_python(self, path: str, matchers: list[PythonMatcher], holds_cpp: bool) -> list[Outcome]:
        from kpsmigrate.python.source import Source, UnparsableError

        if gc.get_count()[0] > _MOST_GARBAGE:  # syntax trees are large and full of cycles
            gc.collect(0)
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            source = Source(path, self.tree.read(path))
            outcomes = [outcome for matcher in matchers for outcome in matcher.scan(source)]
            return outcomes + self._scan_strings(source) if holds_cpp else outcomes
        except UnparsableError as error:
            message = f"This file cannot be read as Python 3: {error}. Correct it and run again."
            concerned = any(rule.applies_to(path) for rule in self.context.rules)
            return [Diagnostic("", path, error.offset, "python-syntax", message)] if concerned else []
        finally:
            sys.setrecursionlimit(limit)

    def _scan_template(self, path: str) -> list[Outcome]:
        from kpsmigrate.engine.embedded.templates import scan_template

        return scan_template(path, self.scanner)

    def _scan_strings(self, source: Source) -> list[Outcome]:
        from kpsmigrate.engine.embedded.generators import scan_strings

        return scan_strings(source, self.modules, self.scanner, source.path in self.templates)
