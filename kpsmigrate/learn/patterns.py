"""Drafting `pattern` rules from the differences that the other kinds leave."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_uppercase

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.text import readable
from kpsmigrate.learn.alignment import Alignment, Difference
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Example, Examples
from kpsmigrate.learn.expressions import Node, StatementReader
from kpsmigrate.learn.rewrites import rewrites
from kpsmigrate.learn.shapes import CallShape, Instance, Rewrite
from kpsmigrate.learn.tokens import is_name, last_word

_MOST_SAMPLES = 4
_NEARLY_ALL = 0.8
_MOST_TOKENS = 60  # on both sides of a difference
_MEMBER_ACCESS = re.compile(r"\$A(\.|->)(\w+[(<]?)")


def pattern_drafts(examples: Examples, settled: Sequence[Draft]) -> list[Draft]:
    pairs = [
        pair for example, renamed in _renamings(examples, settled) for pair in _rewrites(example, renamed)
    ]
    closed: dict[CallShape, list[Instance]] = defaultdict(list)
    open_ended: dict[CallShape, dict[CallShape, list[Instance]]] = defaultdict(lambda: defaultdict(list))
    for old, new in _recurring(examples, pairs):
        if (exact := Rewrite(old, new).instance()) and (
            wide := Rewrite(old, new, open_ended=True).instance()
        ):
            closed[_unspaced(exact.shape)].append(exact)
            open_ended[_unspaced(wide.shape)][_unspaced(exact.shape)].append(wide)
    groups = list(closed.values())
    groups += ([each for held in by.values() for each in held] for by in open_ended.values() if len(by) > 1)
    groups += [part for group in groups for part in _by_dropped_text(group)]
    drafts = map(_draft, filter(_holds_anywhere, groups))
    return list({(draft.old, draft.new): draft for draft in drafts}.values())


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
                old_first + step: alignment.new.unqualified[new_first + step]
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
        (before.around(difference.old_first), after.around(difference.new_first))
        for difference in alignment.differences
        if _may_be_in_expression(alignment, difference) and not _is_explained(difference, renamed)
    )
    for old, new in statements:
        if old and new:
            yield from rewrites(old, new) or ()


def _may_be_in_expression(alignment: Alignment, difference: Difference) -> bool:
    """Neither whole statements nor words before a word, which are types or attributes in a declaration."""
    old_first, old_end, new_first, new_end = difference
    texts = alignment.old.texts[old_first:old_end] + alignment.new.texts[new_first:new_end]
    following = alignment.old.unqualified[old_end : old_end + 1]
    is_declaring = all(last_word(text).isidentifier() for text in (*texts, *following))
    return (
        bool(alignment.old and alignment.new)
        and not is_declaring
        and ";" not in texts
        and not all(text.startswith('"') for text in texts)  # that is for `word` rules
        and len(texts) <= _MOST_TOKENS
    )


def _is_explained(difference: Difference, renamed: Mapping[int, str]) -> bool:
    return difference.old_first < difference.old_end and all(at in renamed for at in range(*difference[:2]))


def _recurring(examples: Examples, pairs: list[tuple[Node, Node]]) -> Iterator[tuple[Node, Node]]:
    """Those with the same fixed words as others. This spares looking up the names of all the rest."""
    alike = defaultdict(list)
    for old, new in pairs:
        alike[Rewrite(old, new).fixed_words].append((old, new))
    for held in alike.values():
        if examples.is_repeated([old.reader.source.path for old, _ in held]):
            yield from held


def _unspaced(shape: CallShape) -> CallShape:
    return CallShape(shape.old[::2], shape.new[::2], shape.lists)


def _by_dropped_text(instances: list[Instance]) -> list[list[Instance]]:
    """What a rewrite drops may be what decides it, as `float` does in `Complex<float>` to `Complex64`."""
    parts = defaultdict(list)
    for instance in instances:
        parts[tuple(text for n, text in instance.fillings.items() if n not in instance.shape.new)].append(
            instance
        )
    return [part for part in parts.values() if 1 < len(part) < len(instances)]


def _holds_anywhere(instances: list[Instance]) -> bool:
    """`Wrap($A)` to `$A`, or a rule for `new $A`, may be right only in one call, unless that varies."""
    callers, (old, new, _) = {instance.caller for instance in instances}, instances[0].shape
    depends_on_caller = old[0] == "new" or (len(new) == 1 and isinstance(new[0], int))
    return not depends_on_caller or callers == {""} or len(callers) > 1


def _draft(instances: list[Instance]) -> Draft:
    """A dropped constant stays literal. In the draft to fall back on, so does all that never varies."""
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
    if "$" not in general.old and all(instance.is_alias for instance in instances):
        general.backing = Backing.SAME
    general.origins = [instance.path for instance in instances]
    if special.old != general.old and len({instance.path for instance in instances}) > 1:
        general.narrower = [special]
    return general


def _written(instances: list[Instance], literal: dict[int, str]) -> Draft:
    lists = instances[0].shape.lists
    old, new, _ = Counter(instance.shape for instance in instances).most_common(1)[0][0]
    singles = [
        part
        for part in dict.fromkeys(old)
        if isinstance(part, int) and part not in literal and part not in lists
    ]
    captures = {number: f"${_letters(index)}" for index, number in enumerate(singles)}
    captures |= {number: f"$$$ARGS{index + 1 if index else ''}" for index, number in enumerate(sorted(lists))}
    seen = sorted({_filled(old, instance.fillings) for instance in instances}, key=lambda s: (len(s), s))
    samples = [sample if sample.endswith(";") else f"Use({sample});" for sample in seen[:_MOST_SAMPLES]]
    return Draft(
        "pattern", _filled(old, captures | literal), _filled(new, captures | literal), Backing.NONE, samples
    )


def _letters(index: int) -> str:
    return ascii_uppercase[index % 26] * (index // 26 + 1)


def _filled(parts: Iterable[str | int], fillings: Mapping[int, str]) -> str:
    return "".join(fillings.get(part, "") if isinstance(part, int) else part for part in parts)


def twin_drafts(examples: Examples, patterns: Sequence[Draft]) -> Iterator[Draft]:
    """`p->f()` is `(*p).f()`, so a rule for one way to reach a member is a rule for the other."""
    known = {draft.old for draft in patterns}
    for draft in patterns:
        access, new = _MEMBER_ACCESS.match(draft.old), str(draft.new)
        if not access or draft.old.count("$A") > 1 or not 1 == new.count("$A") == new.count(f"$A{access[1]}"):
            continue
        own, other = access[1], "." if access[1] == "->" else "->"
        old, new = (side.replace(f"$A{own}", f"$A{other}") for side in (draft.old, new))
        if old not in known and examples.old.files_holding(other + access[2]):
            samples = [sample.replace(own + access[2], other + access[2]) for sample in draft.samples]
            twin = Draft("pattern", old, new, Backing.IMPLIED, samples)
            twin.remarks.append(f"Follows from the rule for `{readable(draft.old)}`.")
            yield twin


def fewest(patterns: Sequence[Draft]) -> list[Draft]:
    """Of patterns that mostly share their sites, the one that explains the most, and else the narrowest."""
    taken: set[tuple[str, int]] = set()
    kept = []
    for draft in sorted(
        patterns, key=lambda draft: (-len(draft.evidence.confirmed), draft.old.count("$"), draft.old)
    ):
        starts = {site[:2] for site in draft.evidence.confirmed}
        if len(starts & taken) * 2 <= len(starts):
            taken |= starts
            kept.append(draft)
    # Where `Wrap($A)` becomes `$A` anywhere, no rule is needed for the calls around it.
    wrappers = [draft.old.partition("$")[0] for draft in kept if draft.new == "$A" and draft.old[0] != "$"]
    return [d for d in kept if not any(wrapper in d.old[1:] and wrapper not in d.new for wrapper in wrappers)]


def is_superseded(draft: Draft, patterns: Sequence[Draft]) -> bool:
    """Whether patterns take nearly all its sites: `F` to `G` is just a part of `F($A, $B)` to `G($B, $A)`."""
    if draft.kind != "name" or draft.backing >= Backing.FIRM:
        return False
    edits, sites = _edits_by_path(patterns), draft.evidence.confirmed
    taken = sum(any(_replaces(edit, site.start) for edit in edits[site.path]) for site in sites)
    return taken >= _NEARLY_ALL * len(sites)


def _replaces(edit: Edit, offset: int) -> bool:
    return any(start <= offset < end for start, end in edit.altered())
