"""What the Python rule kinds provide."""

from __future__ import annotations

import keyword
from abc import abstractmethod
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.core.tables import Table
from kpsmigrate.kinds.base import Matcher
from kpsmigrate.python.modules import Dotted

if TYPE_CHECKING:
    from kpsmigrate.python.source import Source


class PythonMatcher(Matcher):
    @abstractmethod
    def may_match(self, path: str, words: Collection[str]) -> bool:
        """A quick test of a file in which `words` occur. It saves parsing the file."""

    @abstractmethod
    def scan(self, source: Source) -> Iterable[Outcome]: ...

    def conclude(self) -> Iterable[Outcome]:
        """Outcomes that belong to no file's text."""
        return ()


def read_dotted(table: Table, key: str, example: str) -> Dotted:
    parts = tuple(table.text(key).split("."))
    too_long = len(parts) > 1 and "." not in example
    if too_long or not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        table.fail(f'`{key}` is not a valid Python name. Write it like {key} = "{example}".')
    return parts
