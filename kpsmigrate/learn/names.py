"""Drafting `name` rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from rapidfuzz.fuzz import ratio

from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.meanings import Meaning
from kpsmigrate.cpp.names import FullName, Spelling, common_depth, written
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.guessing import ScopeGuesser
from kpsmigrate.learn.members import keeps_members
from kpsmigrate.learn.naming import Mention
from kpsmigrate.learn.swaps import Swap, Swaps
from kpsmigrate.tree import is_header

_MOST_LOOKUPS = 30  # for one pair of spellings
_LEAST_LIKENESS = 60  # percent, of two words of which only one swap is seen
_MOST_SAMPLES = 8


@dataclass
class _Move:
    old: FullName
    new: FullName
    seen: list[tuple[Swap, Mention, Mention]] = field(default_factory=list)

    @property
    def shared_ending(self) -> int:
        """How many trailing words can go, so that both names keep one."""
        return common_depth(self.old[:0:-1], self.new[:0:-1])


def name_drafts(examples: Examples, swaps: Swaps) -> list[Draft]:
    families = defaultdict(list)
    for move in _moves(examples, swaps):
        depth = move.shared_ending
        families[move.old[: len(move.old) - depth], move.new[: len(move.new) - depth]].append(move)
    drafter = _Drafter(examples)
    drafts = (draft for (old, new), moves in families.items() for draft in drafter.drafts(old, new, moves))
    return list(_one_for_each_name(drafts, drafter.weights))


def _moves(examples: Examples, swaps: Swaps) -> list[_Move]:
    moves: dict[tuple[FullName, FullName], _Move] = {}
    guesser = ScopeGuesser(examples)
    for (old_text, new_text), found in swaps.items():
        is_stray = len(found) == 1 and "::" not in old_text + new_text
        if is_stray and ratio(old_text, new_text) < _LEAST_LIKENESS:
            continue
        for swap in _spread(found):
            old, new = swap.old, swap.new
            if old and new and _may_be_global(old) and _may_be_global(new) and (names := _names(old, new)):
                key = guesser.complete(old, names[0]), names[1]
                moves.setdefault(key, _Move(*key)).seen.append((swap, old, new))
    return [move for move in moves.values() if move.old != move.new]


def _spread(swaps: list[Swap]) -> Iterable[Swap]:
    """The first and the last of each file, since the same spelling mostly means the same there."""
    by_file = defaultdict(list)
    for swap in swaps:
        by_file[swap.example].append(swap)
    return islice(
        (swap for held in by_file.values() for swap in dict.fromkeys((held[0], held[-1]))), _MOST_LOOKUPS
    )


def _may_be_global(mention: Mention) -> bool:
    """An undeclared `count` is some variable, while `count(`, `Count` and `a::count` are names for a rule."""
    name, view = mention.name, mention.view
    if name.is_member_access or name.is_dependent or mention.local:
        return False
    word = name.parts[-1].text
    if view.macro and view.macro.has_parameter(word):
        return False
    is_plain = len(name.parts) == 1 and word.islower() and view.next_token(name.end)[0] not in ("(", "<", "{")
    return not is_plain or bool(mention.declares) or any(m.declaration for m in mention.meanings())


def _names(old: Mention, new: Mention) -> tuple[FullName, FullName] | None:
    """None where only the spelling changed, as from `a::B` to `B` inside `a`."""
    before, after = old.full_names(), new.full_names()
    if not before or not after or before[0] == after[0] or bool(old.declares) != bool(new.declares):
        return None
    is_unknown = not any(meaning.declaration for meaning in (*old.meanings(), *new.meanings()))
    shorter, longer = sorted((before[0], after[0]), key=len)
    if is_unknown and len(shorter) == 1 and longer[-1:] == shorter:
        return None
    return before[0], after[0]


class _Drafter:
    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self.weights: Counter[Draft] = Counter()

    def drafts(self, old: FullName, new: FullName, moves: list[_Move]) -> list[Draft]:
        """For moves that all lead from inside `old` to the same place inside `new`."""
        members = defaultdict(list)
        for move in moves:
            if len(move.old) > len(old):
                members[move.old[len(old)]].append(move)
        _, before, after = moves[0].seen[0]
        if not members or not _is_namespace(before, old):
            return [self._draft(old, new, moves, self._backing(old, new, before, after))]
        narrower = [
            d for word, held in members.items() for d in self.drafts((*old, word), (*new, word), held)
        ]
        backing = self._backing(old, new, before, after)
        is_shown = len(members) > 1 or any(move.old == old for move in moves)
        if backing < Backing.GONE and (not is_shown or keeps_members(self._examples, old, new, after)):
            return narrower
        draft = self._draft(old, new, moves, max(backing, Backing.LIKELY))
        draft.narrower = narrower
        return [draft]

    def _draft(self, old: FullName, new: FullName, moves: list[_Move], backing: Backing) -> Draft:
        seen = [(move, *sighting) for move in moves for sighting in move.seen]
        samples = sorted(
            {swap.statement(written(move.old)) for move, swap, _, _ in seen}, key=lambda s: (len(s), s)
        )
        samples = [*samples[:_MOST_SAMPLES], f"Use({written(moves[0].old)});"]
        target = "::" * _wants_root(new, [(before, after) for _, _, before, after in seen]) + written(new)
        draft = Draft("name", written(old), target, backing, samples)
        if self._examples.is_bare and not any(m.declaration for m in _meanings(seen[0][2], old)):
            draft.remarks.append("The patch does not declare this name. Check that `from` is its full name.")
        self.weights[draft] = len(seen)
        return draft

    def _backing(self, old: FullName, new: FullName, before: Mention, after: Mention) -> Backing:
        was = {
            meaning.trail[-1] for meaning in _meanings(before, old) if meaning.declaration and meaning.trail
        }
        now = {
            meaning.trail[-1] for meaning in _meanings(after, new) if meaning.declaration and meaning.trail
        }
        if was & now:
            return Backing.SAME
        if was and now and self._is_gone(old, before, after):
            return Backing.GONE
        return Backing.LIKELY if old[-1] == new[-1] and not (was and now) else Backing.NONE

    def _is_gone(self, old: FullName, before: Mention, after: Mention) -> bool:
        """Of something that headers gave to other files, and that is no mere member of a class."""
        declared = self._examples.old.declarations_in_root(old, before.view.source)
        is_shared = any(is_header(each.view.source.path) and not each.of_class for each in declared)
        return is_shared and not self._examples.new.declarations_in_root(old, after.view.source)


def _meanings(mention: Mention, name: FullName) -> list[Meaning]:
    """At the end of the file, so that the mention's own declaration counts."""
    view = mention.view
    position = len(view.code) if mention.declares else mention.name.start
    return view.source.codebase.lookup.resolve(view, position, Spelling(name, rooted=True))


def _is_namespace(mention: Mention, name: FullName) -> bool:
    """Where nothing declares it, going by its spelling."""
    code, source = mention.view.source.codebase, mention.view.source
    own_names = (meaning.trail[-1] for meaning in _meanings(mention, name) if meaning.trail)
    kinds = {declared.kind for own in own_names for declared in code.declarations_in_root(own, source)}
    return Kind.NAMESPACE in kinds if kinds else name[-1].islower()


def _wants_root(new: FullName, seen: list[tuple[Mention, Mention]]) -> bool:
    """Whether the examples always add a leading `::`, even where the engine would see no need."""
    added = [after for before, after in seen if not before.name.rooted]
    return all(after.name.rooted for after in added) and any(
        not after.view.source.codebase.lookup.is_hidden(after.view, after.name.start, new) for after in added
    )


def _one_for_each_name(drafts: Iterable[Draft], weights: Counter[Draft]) -> Iterator[Draft]:
    """Where a name went several ways, the commonest is tried. The others' sites then count against it."""
    taken = set()
    for draft in sorted(drafts, key=lambda draft: -weights[draft]):
        if draft.old not in taken:
            taken.add(draft.old)
            yield draft
        else:
            yield from draft.narrower
