"""How much of the examples some rules reproduce, when they are planned as `apply --partial` would."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kpsmigrate.core.text import Locator, readable
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.learn.alignment import Alignment, Difference
from kpsmigrate.learn.builds import unexplained_build_edits
from kpsmigrate.learn.examples import Example, Examples, is_stand_in
from kpsmigrate.learn.includes import headers_of
from kpsmigrate.learn.tokens import Tokens

_JOINING_GAP = 3  # tokens between differences that are listed as one
_MOST_SHOWN = 60  # characters of a side


class Leftover(NamedTuple):
    """A change of the examples that the rules do not make. Its line is in the new file."""

    path: str
    line: int
    old: str
    new: str


class Reproduction(NamedTuple):
    changes: int
    reproduced: int
    files: int
    exact_files: int
    leftovers: list[Leftover]
    build_edits: list[Leftover]


def reproduction(examples: Examples, rule_files: Sequence[RuleFile], jobs: int) -> Reproduction:
    moves = examples.file_moves
    paths = {*examples.files, *examples.other_files, *moves}
    plan = plan_migration(examples.old.tree, rule_files, paths, jobs=jobs, partial=True)
    changes, reproduced = len(moves), len(moves.items() & plan.moves.items())
    only_moved = moves.keys() - examples.files.keys()
    files, exact_files = len(only_moved), len(only_moved & plan.moves.keys())
    leftovers = []
    for path, example in examples.files.items():
        wanted = left = list(_differences(example, example.old, example.alignment))
        if result := plan.files.get(path):
            code = examples.new if plan.moves else examples.old
            migrated = SourceFile(code, plan.destination(path), (result.after or b"").decode("latin-1"))
            left = list(
                _differences(example, migrated, Alignment(Tokens.of_file(migrated), example.alignment.new))
            )
        changes += len(wanted)
        reproduced += max(len(wanted) - len(left), 0)
        if wanted or path in moves:
            files += 1
            exact_files += not left
        leftovers += left
    build_edits = [
        Leftover(path, line, _cut(old), _cut(new))
        for path, line, old, new in unexplained_build_edits(examples, plan)
    ]
    return Reproduction(changes, reproduced, files, exact_files, leftovers, build_edits)


def _differences(example: Example, source: SourceFile, alignment: Alignment) -> Iterator[Leftover]:
    path, text = example.new.path, example.new.text
    old, new = headers_of(source), headers_of(example.new)
    gone, came = [h for h in old if h not in new], [h for h in new if h not in old]
    first_line = text.count("\n", 0, example.new.includes[0].directive.start if new else 0) + 1
    for before, after in zip_longest(gone, came):
        yield Leftover(path, first_line, *(readable(f"#include {h}") if h else "" for h in (before, after)))
    locate = Locator(text.encode("latin-1"))
    for old_first, old_end, new_first, new_end in _joined(alignment):
        offset = alignment.new.starts[new_first] if new_first < len(alignment.new) else len(text)
        if not is_stand_in(example.new, offset):
            yield Leftover(
                path,
                locate(offset)[0],
                _shown(alignment.old, old_first, old_end),
                _shown(alignment.new, new_first, new_end),
            )


def _joined(alignment: Alignment) -> list[Difference]:
    """Swapped names count one by one. Of other differences, those that lie close together are one change."""
    joined: list[Difference] = []
    for difference in alignment.differences:
        last = joined[-1] if joined else None
        if (
            last
            and difference.old_first - last.old_end <= _JOINING_GAP
            and not (_is_swap(last) and _is_swap(difference))
        ):
            joined[-1] = last._replace(old_end=difference.old_end, new_end=difference.new_end)
        else:
            joined.append(difference)
    return joined


def _is_swap(difference: Difference) -> bool:
    return difference.old_end - difference.old_first == difference.new_end - difference.new_first == 1


def _shown(tokens: Tokens, first: int, end: int) -> str:
    return _cut(readable(tokens.spelled(first, min(end, first + _MOST_SHOWN))))


def _cut(text: str) -> str:
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}..."
