"""Whether the examples confirm or contradict an edit of the engine's."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from kpsmigrate.core.edits import Replacement
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.learn.examples import Example, is_stand_in
from kpsmigrate.learn.includes import headers_of
from kpsmigrate.learn.tokens import Tokens, is_alike

_SLACK = 2  # tokens; the alignment may match a bracket at the edge of an edit either way
_MOST_UNMATCHED = 40  # tokens around an edit; beyond that the code was rewritten


class Verdict(Enum):
    CONFIRMED = auto()
    CONTRADICTED = auto()  # the site stayed, or became something else
    UNKNOWN = auto()  # it was removed or rewritten, or is no code


def judge_edit(example: Example, replacements: Sequence[Replacement], index: int) -> Verdict:
    """`replacements` are all those of the file, since two may change one name."""
    alignment, edit = example.alignment, replacements[index]
    first, end = alignment.old.touching(edit.start, edit.end)
    if first >= end or is_stand_in(example.old, edit.start):
        return Verdict.UNKNOWN
    old, wanted = alignment.old.texts[first:end], _result(alignment.old, replacements, index, first, end)
    if old == wanted or not wanted:
        return Verdict.UNKNOWN
    if alignment.is_intact(first, end) and (
        len(wanted) <= len(old) or alignment.is_intact(max(first - 1, 0), end + 1)
    ):
        return Verdict.CONTRADICTED
    start, stop = alignment.window(first, end)
    if stop - start > len(wanted) + _MOST_UNMATCHED:
        return Verdict.UNKNOWN
    slack = _SLACK if len(wanted) > 1 else 0
    if _holds(alignment.new.texts[max(start - slack, 0) : stop + slack], wanted):
        return Verdict.CONFIRMED
    neighbours = alignment.partners[max(first - 1, 0) : first] + alignment.partners[end : end + 1]
    is_replaced = -1 not in neighbours and start < stop and (len(old) > 1 or stop - start == 1)
    return Verdict.CONTRADICTED if is_replaced and alignment.is_settled(first, end) else Verdict.UNKNOWN


def _result(
    tokens: Tokens, replacements: Sequence[Replacement], index: int, first: int, end: int
) -> list[str]:
    """What some tokens become."""
    position = min(tokens.starts[first], replacements[index].start)
    stop = max(tokens.ends[end - 1], replacements[index].end)
    pieces: list[str] = []
    for edit in replacements[max(index - 3, 0) : index + 4]:
        if position <= edit.start and edit.end <= stop:
            pieces += (tokens.text[position : edit.start], edit.text.decode("latin-1"))
            position = edit.end
    return Tokens("".join((*pieces, tokens.text[position:stop]))).texts


def _holds(tokens: list[str], wanted: list[str]) -> bool:
    starts = range(len(tokens) - len(wanted) + 1)
    return any(all(map(is_alike, tokens[start : start + len(wanted)], wanted)) for start in starts)


def judge_includes(example: Example, result: SourceFile) -> Iterable[Verdict]:
    """One verdict for each header that `result` no longer includes."""
    old, new, got = (headers_of(source).keys() for source in (example.old, example.new, result))
    replaced = Verdict.CONFIRMED if got - old <= new else Verdict.UNKNOWN
    return [Verdict.CONTRADICTED if header in new else replaced for header in old - got]
