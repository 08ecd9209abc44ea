"""Drafting `word` rules from what the examples change in strings, comments and text files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.prose import prose_of
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.learn.choosing import CONFIRMED_PER_EXCEPTION, exactly
from kpsmigrate.learn.drafts import Draft, Evidence, ExampleSite
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.tokens import is_respelling, last_word
from kpsmigrate.workspace.words import WordFinder

_PLACES = ("comments", "strings")
_WORD = re.compile(
    r"\\.|(?<![\w/.-])[-/][DU](?=[A-Z_]\w)|([A-Za-z_]\w*(?:::[A-Za-z_]\w*)*)|\w+", re.ASCII
)  # and what is none
_LIKE_A_NAME = re.compile(r"[_:\d]|[a-z][A-Z]")
_MOST_SWAPPED = 2  # words in a row; more is a sentence that was rewritten
_MOST_CELLS = 1_000_000_000

Swap = tuple[str, str]


class Aligned(NamedTuple):
    """A word of the old file, and the one in its place. That is None where the text was rewritten."""

    offset: int
    old: str
    new: str | None


def word_drafts(examples: Examples, rules: Sequence[Draft], jobs: int) -> list[Draft]:
    """Only what the other `rules` leave undone, since some of them change comments themselves."""
    seen = {
        place: {path: _aligned(each.old, each.new, place) for path, each in examples.files.items()}
        for place in _PLACES
    }
    renamed = {_last_words(_swap_of(rule)) for rule in rules if rule.kind in ("name", "variable", "word")}
    by_place = {
        place: [
            draft
            for swap in _swaps(word for words in seen[place].values() for word in words)
            if (draft := _supported_draft(examples, swap, place, seen[place], _last_words(swap) in renamed))
        ]
        for place in _PLACES
    }
    if by_place["comments"] and rules:
        undone = _left_in_comments(examples, rules, by_place["comments"], jobs)
        by_place["comments"] = [draft for draft in by_place["comments"] if _swap_of(draft) in undone]
    drafts = [draft for place in _PLACES for draft in _most_general(by_place[place])]
    return _merged([*drafts, *_text_drafts(examples, renamed.union(map(_swap_of, drafts)))])


def _swap_of(draft: Draft) -> Swap:
    return draft.old, str(draft.new)


def _last_words(swap: Swap) -> Swap:
    return last_word(swap[0]), last_word(swap[1])


def _aligned(old: SourceFile, new: SourceFile, place: str) -> list[Aligned]:
    before, after = (
        _words(source.text, ((piece.start, piece.end) for piece in prose_of(source) if piece.place == place))
        for source in (old, new)
    )
    return _paired(before, after)


def _words(text: str, spans: Iterable[Span]) -> list[tuple[int, str]]:
    return [(word.start(), word[1]) for span in spans for word in _WORD.finditer(text, *span) if word[1]]


def _paired(before: list[tuple[int, str]], after: list[tuple[int, str]]) -> list[Aligned]:
    old, new = ([word for _, word in side] for side in (before, after))
    aligned: list[Aligned] = []
    blocks = Levenshtein.opcodes(old, new).as_list() if len(old) * len(new) < _MOST_CELLS else []
    for index, (tag, start, end, new_start, _) in enumerate(blocks):
        around = {block[0] for block in blocks[max(index - 1, 0) : index + 2]}
        is_known = tag == "equal" or (around <= {"equal", "replace"} and _is_swapped(old[start:end]))
        aligned += (
            Aligned(*before[at], new[new_start + at - start] if is_known else None)
            for at in range(start, end)
        )
    return aligned


def _is_swapped(words: list[str]) -> bool:
    return len(set(words)) <= _MOST_SWAPPED or all(map(_LIKE_A_NAME.search, words))


def _swaps(words: Iterable[Aligned]) -> list[Swap]:
    """`a::Old` to `a::New` also suggests `Old` to `New`."""
    swaps = {(old, new) for _, old, new in words if new not in (old, None)}
    for old, new in list(swaps):
        old_parts, new_parts = old.split("::"), str(new).split("::")
        differing = [pair for pair in zip(old_parts, new_parts, strict=False) if pair[0] != pair[1]]
        if len(old_parts) == len(new_parts) and len(differing) == 1:
            swaps.add(differing[0])
    return sorted((old, str(new)) for old, new in swaps)


def _supported_draft(
    examples: Examples, swap: Swap, place: str, seen: dict[str, list[Aligned]], is_renamed_in_code: bool
) -> Draft | None:
    draft = _draft(swap, place, seen)
    evidence = draft.evidence
    is_enough = len(evidence.confirmed) >= CONFIRMED_PER_EXCEPTION * len(evidence.contradicted)
    if is_enough and _agreeing(draft) and _is_supported(examples, draft, is_renamed_in_code):
        draft.exclude = tuple(map(exactly, sorted(evidence.opposing_files)))
        return draft
    # A string is part of the program, so what holds for some files only is still worth a rule.
    is_telling = is_renamed_in_code or _is_correction(*swap)
    return (
        _in_agreeing_files(draft)
        if place == "strings" and is_telling and not examples.are_very_many
        else None
    )


def _agreeing(draft: Draft) -> set[str]:
    return draft.evidence.files - draft.evidence.opposing_files


def _in_agreeing_files(draft: Draft) -> Draft | None:
    paths = _agreeing(draft)
    draft.paths, draft.samples = tuple(map(exactly, sorted(paths))), []
    draft.evidence = Evidence([site for site in draft.evidence.confirmed if site.path in paths])
    return draft if paths else None


def _is_correction(old: str, new: str) -> bool:
    return is_respelling(old, new) and old.lower() != new.lower()


def _draft(swap: Swap, place: str, seen: dict[str, list[Aligned]]) -> Draft:
    """With its evidence."""
    (old, new), evidence = swap, Evidence()
    for path, words in seen.items():
        for word in (word for word in words if old in word.old and word.new):
            if f"::{old}::" in f"::{word.old}::" and f"::{new}::" not in f"::{word.old}::":
                sites = evidence.confirmed if f"::{new}::" in f"::{word.new}::" else evidence.contradicted
                sites.append(ExampleSite(path, word.offset, word.offset + len(word.old)))
    sample = f"// {old}" if place == "comments" else f'Print("{old}");'
    return Draft("word", old, new, samples=[sample], places=(place,), evidence=evidence)


def _is_supported(examples: Examples, draft: Draft, is_renamed_in_code: bool) -> bool:
    """One site is enough for a correction that leaves the old word nowhere. Prose must not be rewritten."""
    old, new = _swap_of(draft)
    if is_renamed_in_code:
        return True
    if examples.is_repeated([site.path for site in draft.evidence.confirmed]) and _LIKE_A_NAME.search(old):
        return True
    tree = examples.new.tree
    return _is_correction(old, new) and not tree.gather(WordFinder([old]).naming, tree.sources)


def _left_in_comments(
    examples: Examples, rules: Sequence[Draft], drafts: list[Draft], jobs: int
) -> set[Swap]:
    paths = {path for draft in drafts for path in draft.evidence.files}
    rule_file = RuleFile(Path(), "", tuple(rule.rule(f"rule {n}") for n, rule in enumerate(rules)), None)
    plan = plan_migration(examples.old.tree, [rule_file], paths, jobs=jobs, partial=True)
    left = []
    for path in paths:
        data = plan.files[path].after if path in plan.files else examples.old.tree.read(path)
        migrated = SourceFile(examples.old, path, (data or b"").decode("latin-1"))
        left += _aligned(migrated, examples.files[path].new, "comments")
    return set(_swaps(left))


def _most_general(drafts: list[Draft]) -> Iterator[Draft]:
    """A word makes a qualified name needless, if it gives the same result wherever that does."""
    words = [draft for draft in drafts if "::" not in draft.old]
    for draft in drafts:
        sites = set(draft.evidence.confirmed)
        if not any(
            word is not draft
            and draft.old.replace(*_swap_of(word)) == draft.new
            and sites.issubset(word.evidence.confirmed)
            for word in words
        ):
            yield draft


def _text_drafts(examples: Examples, swaps: set[Swap]) -> Iterator[Draft]:
    """Other files only follow a word that changes in the sources."""
    seen = {}
    for path, (before, after) in examples.other_files.items():
        texts = before.decode("latin-1"), after.decode("latin-1")
        if any(old in texts[0] and old != new for old, new in swaps):
            seen[path] = _paired(*(_words(text, [(0, len(text))]) for text in texts))
    return filter(None, (_in_agreeing_files(_draft(swap, "text", seen)) for swap in sorted(swaps)))


def _merged(drafts: list[Draft]) -> list[Draft]:
    """One rule for all places that have the same word in the same files. Of rivals, the first stays."""
    alike: dict[object, list[Draft]] = defaultdict(list)
    for draft in drafts:
        alike[_swap_of(draft), draft.exclude, draft.paths].append(draft)
    rules: dict[object, Draft] = {}
    for first, *others in sorted(alike.values(), key=lambda group: -len(group[0].evidence.confirmed)):
        for other in others:
            first.places += other.places
            first.evidence.add(other.evidence)
        rules.setdefault((first.old, first.places, first.exclude, first.paths), first)
    return list(rules.values())
