"""Drafting `file` rules for the files that the examples move."""

from collections import Counter
from collections.abc import Iterator

from kpsmigrate.cpp.headers.exports import guard_of
from kpsmigrate.kinds.file.guards import renamed_guard
from kpsmigrate.kinds.file.paths import folder_of, folders_around, is_inside, name_of
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.learn.drafts import Backing, Draft, Evidence, ExampleSite
from kpsmigrate.learn.examples import Examples
from kpsmigrate.workspace.tree import is_header


def file_drafts(examples: Examples) -> Iterator[Draft]:
    """A folder is one rule if nothing stays in it, and most of its files go to one place."""
    moves = examples.file_moves
    sizes = Counter(folder for path in examples.old.tree.paths for folder in folders_around(path) if moves)
    leaving = Counter(folder for path in moves for folder in folders_around(path))
    votes = Counter(pair for old, new in moves.items() for pair in _folder_pairs(old, new))
    left = dict(moves)
    for (old, new), number in sorted(votes.items(), key=lambda item: (len(item[0][0]), item)):
        members = [path for path in left if is_inside(path, old) and left[path] == new + path[len(old) :]]
        if len(members) > 1 and leaving[old] == sizes[old] < 2 * number:
            yield _draft(examples, f"{old}/", f"{new}/", members)
            left = {path: place for path, place in left.items() if path not in members}
    yield from (_draft(examples, old, new, [old]) for old, new in left.items())


def followed_guards(examples: Examples) -> set[tuple[str, str]]:
    """The renamed macros that the `file` rules account for."""
    return {
        (guard, renamed_guard(guard, old, new))
        for old, new in examples.file_moves.items()
        if examples.old.tree.is_source(old)
        for guard in guard_of(examples.old.source_file(old))
    }


def _folder_pairs(old: str, new: str) -> Iterator[tuple[str, str]]:
    while name_of(old) == name_of(new) and folder_of(old) and folder_of(new):
        old, new = folder_of(old), folder_of(new)
        yield old, new


def _draft(examples: Examples, old: str, new: str, paths: list[str]) -> Draft:
    headers = (path for path in paths if examples.old.tree.is_source(path) and is_header(path))
    samples = [f'#include "{as_spelled(path)}"' for path in headers][:1]
    evidence = Evidence([ExampleSite(path, 0, 0) for path in paths])
    return Draft("file", as_spelled(old), as_spelled(new), Backing.FIRM, samples, evidence=evidence)
