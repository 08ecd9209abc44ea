"""Who reads an `#include` line, and how a finding names what they need."""

from collections.abc import Iterable, Iterator

from kpsmigrate.core.text import cite
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.kinds.include.moves import Problem
from kpsmigrate.kinds.preview import Preview

MIGRATE_FIRST = "Migrate that first."


def users_of(code: Codebase, path: str, lost: Iterable[str] = ()) -> Iterator[str]:
    """A file, its readers, and then the other files of their translation units."""
    visibility = code.visibility
    yield path
    readers = visibility.readers(path)
    yield from readers[1:]
    others = visibility.compiled_with(path) & ~visibility.of((*readers, *lost))
    yield from sorted(visibility.paths(others))


def cite_previewed(preview: Preview, path: str, offset: int) -> str:
    """A place of the preview, as it is in the file now."""
    return cite(path, preview.before.tree.read(path), preview.offsets(path).backward(offset))


def in_use(old: str, what: str, advice: str = MIGRATE_FIRST) -> Problem:
    return Problem("include-in-use", f"Without {old}, this line's readers would lose {what}. {advice}", old)
