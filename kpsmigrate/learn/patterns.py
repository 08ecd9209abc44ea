"""Drafting `pattern` rules from the differences that the other kinds leave."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_uppercase

from kpsmigrate.changes import Copy, Edit
from kpsmigrate.learn.drafts import Backing, Draft, Site
from kpsmigrate.learn.examples import Example, Examples
from kpsmigrate.learn.expressions import Node, StatementReader
from kpsmigrate.learn.shapes import Instance, Rewrite, Shape, rewrites
from kpsmigrate.learn.tokens import is_name, last_word

_MOST_SAMPLES = 4


def pattern_drafts(examples: Examples, settled: Sequence[Draft]) -> list[Draft]:
    pairs = [
        pair for example, renamed in _renamings(examples, settled) for pair in _rewrites(example, renamed)
    ]
    closed: dict[Shape, list[Instance]] = defaultdict(list)
    open_ended: dict[Shape, dict[Shape, list[Instance]]] = defaultdict(lambda: defaultdict(list))
    for old, new in _recurring(pairs):
        if (exact := Rewrite(old, new).instance()) and (
            wide := Rewrite(old, new, open_ended=True).instance()
        ):
            closed[_unspaced(exact.shape)].append(exact)
            open_ended[_unspaced(wide.shape)][_unspaced(exact.shape)].append(wide)
    groups = list(closed.values())
    groups += ([each for held in by.values() for each in held] for by in open_ended.values() if len(by) > 1)
    return list({(draft.old, draft.new): draft for draft in map(_draft, groups)}.values())


def _edits_by_path(drafts: Sequence[Draft]) -> dict[str, list[Edit]]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    for change in (change for draft in drafts for change in draft.evidence.changes):
        edits[change.path] += change.edits
    return edits


def _renamings(examples: Examples, settled: Sequence[Draft]) -> Iterator[tuple[Example, dict[int, str]]]:
    """For each example, the new text of the tokens that the settled drafts account for."""
    edits = _edits_by_path(settled)
    for path, example in examples.files.items():
        alignment = example.alignment
        edited = {at for edit in edits[path] for at in range(*alignment.old.touching(edit.start, edit.end))}
        yield (
            example,
            {
                old_first + step: alignment.new.texts[new_first + step]
                for old_first, old_end, new_first, new_end in alignment.differences
                if old_end - old_first == new_end - new_first
                for step in range(old_end - old_first)
                if old_first + step in edited
            },
        )


def _rewrites(example: Example, renamed: Mapping[int, str]) -> Iterator[tuple[Node, Node]]:
    alignment = example.alignment
    before, after = (
        StatementReader(example.old, alignment.old, renamed),
        StatementReader(example.new, alignment.new, {}),
    )
    statements = dict.fromkeys(
        (before.around(old_first), after.around(new_first))
        for old_first, old_end, new_first, _ in (
            alignment.differences if alignment.old and alignment.new else ()
        )
        if old_first == old_end or any(at not in renamed for at in range(old_first, old_end))
    )
    for old, new in statements:
        if old and new:
            yield from rewrites(old, new) or ()


def _recurring(pairs: list[tuple[Node, Node]]) -> Iterator[tuple[Node, Node]]:
    """Those that lose and gain the same words as another. This spares looking up the names of all the rest."""
    summaries = [_summary(old, new) for old, new in pairs]
    counts = Counter(summaries)
    return (pair for pair, summary in zip(pairs, summaries, strict=True) if counts[summary] > 1)


def _summary(old: Node, new: Node) -> frozenset[str]:
    before, after = ({last_word(text) for text in node.key if is_name(text)} for node in (old, new))
    return frozenset(after - before)


def _unspaced(shape: Shape) -> Shape:
    return Shape(shape.old[::2], shape.new[::2], shape.lists)


def _draft(instances: list[Instance]) -> Draft:
    """What is dropped stays literal while it is always the same constant. To fall back on, all that is does."""
    shape = instances[0].shape
    constant = {
        number: text
        for number, text in instances[0].fillings.items()
        if all(other.fillings[number] == text for other in instances)
    }
    dropped = {
        n: text
        for n, text in constant.items()
        if n not in shape.new and (len(instances) == 1 or not text.islower() or not is_name(text))
    }
    general, special = _written(instances, dropped), _written(instances, constant)
    if special.old != general.old and len({instance.path for instance in instances}) > 1:
        general.narrower = [special]
    return general


def _written(instances: list[Instance], literal: dict[int, str]) -> Draft:
    lists = instances[0].shape.lists
    old = Counter(instance.shape.old for instance in instances).most_common(1)[0][0]
    spellings = Counter(instance.spelled for instance in instances)
    # The fullest spelling holds in the most places.
    new = max(spellings, key=lambda parts: (_filled(parts[::2], {}).count("::"), spellings[parts]))
    singles = [part for part in old if isinstance(part, int) and part not in literal and part not in lists]
    captures = {number: f"${_letters(index)}" for index, number in enumerate(singles)}
    captures |= {number: f"$$$ARGS{index + 1 if index else ''}" for index, number in enumerate(sorted(lists))}
    samples = sorted(
        {f"{_filled(old, instance.fillings)};" for instance in instances}, key=lambda s: (len(s), s)
    )
    samples = [shown for sample in samples[:_MOST_SAMPLES] for shown in (f"Use({sample[:-1]});",)]
    return Draft(
        "pattern", _filled(old, captures | literal), _filled(new, captures | literal), Backing.NONE, samples
    )


def _letters(index: int) -> str:
    return ascii_uppercase[index % 26] * (index // 26 + 1)


def _filled(parts: Iterable[str | int], fillings: Mapping[int, str]) -> str:
    return "".join(fillings.get(part, "") if isinstance(part, int) else part for part in parts)


def fewest(patterns: Sequence[Draft]) -> list[Draft]:
    """Of patterns that share a site, the one that explains the most. Both together would clash there."""
    taken: set[Site] = set()
    kept = []
    for draft in sorted(
        patterns, key=lambda draft: (-len(draft.evidence.confirmed), "$$$" in draft.old, draft.old)
    ):
        if taken.isdisjoint(draft.evidence.confirmed):
            taken.update(draft.evidence.confirmed)
            kept.append(draft)
    return kept


def is_superseded(draft: Draft, patterns: Sequence[Draft]) -> bool:
    """Whether patterns rewrite all of its sites: `F` to `G` is then only a part of `F($A, $B)` to `G($B, $A)`."""
    edits = _edits_by_path(patterns)
    return (
        draft.kind == "name"
        and draft.backing < Backing.GONE
        and all(
            any(
                edit.start <= site.start < edit.end
                and not any(
                    isinstance(part, Copy) and part.start <= site.start < part.end for part in edit.parts
                )
                for edit in edits[site.path]
            )
            for site in draft.evidence.confirmed
        )
    )
