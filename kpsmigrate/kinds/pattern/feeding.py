"""Whether what one rule writes can become part of a match of another."""

from collections.abc import Iterator, Sequence

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.kinds.pattern.items import Item
from kpsmigrate.kinds.pattern.levels import Level
from kpsmigrate.kinds.pattern.pattern import Pattern, names_at
from kpsmigrate.kinds.pattern.precedence import BREAK, NAME

Run = tuple[Level, int, int]


def could_match(written: Pattern, wanted: Pattern) -> bool:
    """`$X.size()` also feeds `$C.size() == 0`, since the code around it may supply the rest."""
    whole_written, whole_wanted = ((p.level, 0, len(p.items)) for p in (written, wanted))
    if not written.items:
        return False
    if _is_capture(whole_written):  # the code that it bares can be anything but a name
        return any(run != whole_wanted and run[0].precedence(*run[1:]) < NAME for run in _parts(wanted))
    return any(_unify(run, whole_wanted) for run in _parts(written)) or any(
        _unify(whole_written, run) for run in _parts(wanted)
    )


def could_mean(written: FullName, full: FullName) -> bool:
    return full[-len(written) :] == written


def _parts(pattern: Pattern) -> Iterator[Run]:
    """Its expressions and statements, but for lone captures."""
    for level in pattern.level.descendants():
        count = len(level.items)
        for first in range(count):
            for end in range(first + 1, count + 1):
                is_statements = level.items[end - 1].role is BREAK and (
                    first == 0 or level.items[first - 1].role is BREAK
                )
                is_part = is_statements or (first, end) in level.arguments or level.is_operand(first, end)
                if is_part and not _is_capture((level, first, end)):
                    yield level, first, end


def _is_capture(run: Run) -> bool:
    level, first, end = run
    return end - first == 1 and level.items[first].is_capture


def _unify(written: Run, wanted: Run) -> bool:
    """Whether some code fits both. Captures stand for anything on both sides."""
    (left, i, left_end), (right, j, right_end) = written, wanted
    if i == left_end or j == right_end:
        return i == left_end and j == right_end
    return any(_unify((left, a, left_end), (right, b, right_end)) for a, b in _steps(written, wanted))


def _steps(written: Run, wanted: Run) -> Iterator[Span]:
    (left, i, _), (right, j, _) = written, wanted
    one, other = left.items[i], right.items[j]
    if one.is_capture:
        yield from ((i + 1, end) for end in _operand_ends(wanted))
    if other.is_capture:
        yield from ((end, j + 1) for end in _operand_ends(written))
    if names := names_at(right, j):
        for name in names_at(left, i):
            if could_mean(name.spelling.words, names[-1].spelling.words):
                yield name.end, names[-1].end
    elif one.text == other.text and _unify_lists(_arguments(left, one), _arguments(right, other)):
        yield i + 1, j + 1


def _operand_ends(run: Run) -> list[int]:
    level, first, last = run
    ends = range(first + 1, last + 1)
    return [
        end
        for end in ends
        if level.is_operand(first, end) or (end == first + 1 and level.items[first].is_word)
    ]


def _arguments(level: Level, item: Item) -> list[Run]:
    return [(level.inside(item), *run) for run in level.inside(item).arguments] if item.inner else []


def _unify_lists(written: Sequence[Run], wanted: Sequence[Run]) -> bool:
    reached = {(0, 0)}
    for i in range(len(written) + 1):
        for j in range(len(wanted) + 1):
            if (i, j) not in reached:
                continue
            heads = [*written[i : i + 1], *wanted[j : j + 1]]
            if any(level.text_at(first).startswith("$$$") for level, first, _ in heads):
                reached |= {(i + 1, j), (i, j + 1)}
            elif len(heads) == 2 and (any(map(_is_capture, heads)) or _unify(*heads)):
                reached.add((i + 1, j + 1))
    return (len(written), len(wanted)) in reached
