"""Which Python files and templates a pass has to read, and reading one."""

from __future__ import annotations

import re
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.changes import Doubt, Outcome
from kpsmigrate.globs import path_filter
from kpsmigrate.python.apis import is_marked
from kpsmigrate.python.matching import PythonMatcher
from kpsmigrate.python.modules import PYTHON_SUFFIXES, Modules

if TYPE_CHECKING:
    from kpsmigrate.planning.scanning import Scanner
    from kpsmigrate.python.source import Source

_RECURSION_LIMIT = 20_000  # libcst recurses along `elif` chains and long sums
_SIFTED_AT_ONCE = 256
_IMPORT = r"^[ \t]*(?:from|import)\b(?:\([^)]*\)|\\\s+|.)*"


class PythonScanner:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.context = scanner.context
        self.tree = self.context.tree
        self.modules = Modules(self.tree)
        self.matchers = [matcher for matcher in scanner.matchers if isinstance(matcher, PythonMatcher)]
        self._cpp_words = {word for matcher in scanner.cpp_matchers for word in matcher.words}
        patterns = self.tree.project.templates if self._cpp_words else ()
        self.templates = frozenset(filter(path_filter(patterns), self.context.selected) if patterns else ())

    def batches(self) -> list[list[str]]:
        """The files to look at. Under C++ rules alone, nearly all cost one read and one search."""
        paths = sorted(self.templates.union(filter(self.context.selected.__contains__, self.modules.files)))
        size = 1 if self.matchers else _SIFTED_AT_ONCE
        return [paths[start : start + size] for start in range(0, len(paths), size)]

    def scan(self, paths: list[str]) -> list[Outcome]:
        return [outcome for path in paths for outcome in self._scan_file(path)]

    def conclude(self) -> list[Outcome]:
        return [outcome for matcher in self.matchers for outcome in matcher.conclude()]

    def _scan_file(self, path: str) -> list[Outcome]:
        data = self.tree.read(path)
        if error := self.tree.read_errors.get(path):
            message = f"This file cannot be read: {error.strerror}. Correct that and run again."
            return self._about_file(path, 0, "unreadable", message)
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            return self._about_file(path, 0, "utf-16", "This file is UTF-16. Save it as UTF-8 and run again.")
        if not path.endswith(PYTHON_SUFFIXES):
            return self._scan_template(path) if self._has_cpp_words(path) else []
        matchers = self._matchers_for(path) if self.matchers else []
        holds_cpp = self._may_hold_cpp(path, data)
        return self._scan_python(path, matchers, holds_cpp) if matchers or holds_cpp else []

    def _matchers_for(self, path: str) -> list[PythonMatcher]:
        words = self.scanner.find_words(self.tree.read(path))
        return [m for m in self.matchers if (own := words.intersection(m.words)) and m.may_match(path, own)]

    def _may_hold_cpp(self, path: str, data: bytes) -> bool:
        if self._cpp_words and is_marked(data):
            return any(map(self._has_cpp_words, self._with_imported(path)))
        return path in self.templates and self._has_cpp_words(path)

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

        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            source = Source(path, self.tree.read(path))
            outcomes = [outcome for matcher in matchers for outcome in matcher.scan(source)]
            return outcomes + self._scan_strings(source) if holds_cpp else outcomes
        except UnparsableError as error:
            return self._unparsable(path, error.offset, str(error))
        except RecursionError:
            return self._unparsable(path, 0, "it nests too deeply")
        finally:
            sys.setrecursionlimit(limit)

    def _unparsable(self, path: str, offset: int, cause: str) -> list[Outcome]:
        message = f"This file cannot be read as Python 3: {cause}. Correct it and run again."
        return self._about_file(path, offset, "python-syntax", message)

    def _about_file(self, path: str, offset: int, code: str, message: str) -> list[Outcome]:
        """One finding, under the rule that most likely concerns the file."""
        words = self.scanner.find_words(self.tree.read(path))
        rules = [rule for rule in self.context.rules if rule.applies_to(path)]
        likely = [rule for rule in rules if any(word in rule.table.text("from") for word in words)]
        return [Doubt(rule.id, path, offset, code, message) for rule in (likely or rules)[:1]]

    def _scan_template(self, path: str) -> list[Outcome]:
        from kpsmigrate.python.embedded import Embedded, Run, Verbatim, apply_layer
        from kpsmigrate.python.layers import file_layer
        from kpsmigrate.python.units import Unit, scan_units

        text = self.tree.read(path).decode("latin-1")
        layer = file_layer(path, text)
        runs = apply_layer([Run(text, 0, len(text), Verbatim(path, layer))], layer)
        return scan_units([Unit(Embedded(runs), fragment=True, generated=True)], self.scanner)

    def _scan_strings(self, source: Source) -> list[Outcome]:
        from kpsmigrate.python.flow import Flow
        from kpsmigrate.python.generators import string_units
        from kpsmigrate.python.kernels import kernel_units
        from kpsmigrate.python.strings import StringReader
        from kpsmigrate.python.units import scan_units

        reader = StringReader(Flow(source, self.modules))
        units = [*kernel_units(reader), *string_units(reader, source.path in self.templates)]
        return scan_units(units, self.scanner)
