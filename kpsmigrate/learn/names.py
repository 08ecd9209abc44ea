"""Drafting `name` rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz.fuzz import ratio

from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.syntax.names import FullName, Spelling, common_depth, written
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.macros import is_renamed_macro, macro_drafts
from kpsmigrate.learn.moves import Move, find_moves, is_head
from kpsmigrate.learn.namespaces import keeps_definitions, keeps_members
from kpsmigrate.learn.naming import Mention
from kpsmigrate.learn.swaps import Swap, Swaps, by_last_words, is_thorough
from kpsmigrate.workspace.tree import is_header

_LEAST_LIKENESS = 80  # percent
_MOST_SAMPLES = 8


def name_drafts(examples: Examples, swaps: Swaps, members: list[Draft]) -> list[Draft]:
    families = defaultdict(list)
    for move in find_moves(examples, swaps):
        depth = move.shared_ending
        families[move.old[: len(move.old) - depth], move.new[: len(move.new) - depth]].append(move)
    drafter = _Drafter(examples, swaps)
    drafts = [draft for (old, new), moves in families.items() for draft in drafter.drafts(old, new, moves)]
    drafts += macro_drafts(examples, swaps)
    return list(_one_for_each_name([*members, *drafts]))


class _Drafter:
    def __init__(self, examples: Examples, swaps: Swaps) -> None:
        self._examples = examples
        self._swaps_of = by_last_words(swaps)

    def drafts(self, old: FullName, new: FullName, moves: list[Move]) -> list[Draft]:
        """For moves that all lead from inside `old` to the same place inside `new`."""
        members = defaultdict(list)
        for move in moves:
            if len(move.old) > len(old):
                members[move.old[len(old)]].append(move)
        _, before, after = moves[0].seen[0]
        if not (_is_namespace(before, old) if members else is_head(before)):
            return [self._draft(old, new, moves, self._backing(old, new, moves))]
        narrower = [
            d for word, held in members.items() for d in self.drafts((*old, word), (*new, word), held)
        ]
        backing = self._backing(old, new, moves)
        is_reopened = any(move.old == old for move in moves)
        is_shown = len(members) > 1 or is_reopened
        if backing < Backing.FIRM and (not is_shown or keeps_members(self._examples, old, new, after)):
            return narrower
        if narrower and is_reopened and keeps_definitions(self._examples, old, new):
            return narrower
        draft = self._draft(old, new, moves, max(backing, Backing.LIKELY))
        draft.narrower = narrower
        return [draft]

    def _draft(self, old: FullName, new: FullName, moves: list[Move], backing: Backing) -> Draft:
        seen = [(move, *sighting) for move in moves for sighting in move.seen]
        samples = sorted(
            {
                f"{written(move.old)}::Run();" if is_head(before) else swap.statement(written(move.old))
                for move, swap, before, _ in seen
            },
            key=lambda s: (len(s), s),
        )
        samples = [*samples[:_MOST_SAMPLES], f"Use({written(moves[0].old)});"]
        target = "::" * _wants_root(new, [(before, after) for _, _, before, after in seen]) + written(new)
        draft = Draft("name", written(old), target, backing, samples)
        draft.relative = _is_relative(old, new, [(move, before, after) for move, _, before, after in seen])
        if self._examples.is_bare and not any(m.declaration for m in _bindings(seen[0][2], old)):
            draft.remarks.append("The patch does not declare this name. Check that `from` is its full name.")
        draft.origins = [swap.example.path for _, swap, _, _ in seen]
        return draft

    def _backing(self, old: FullName, new: FullName, moves: list[Move]) -> Backing:
        swaps = [swap for move in moves for swap, _, _ in move.seen]
        _, before, after = moves[0].seen[0]
        was, now = _own_names(before, old), _own_names(after, new)
        if was & now:
            return Backing.SAME
        is_gone = (
            self._is_gone(old, before, after)
            if was and now
            else is_renamed_macro(self._examples, written(old), written(new))
        )
        if is_gone and self._is_heir(old, new, swaps):
            return Backing.FIRM
        if self._is_renamed_with_its_uses(old, new, moves):
            return Backing.FIRM
        return Backing.LIKELY if old[-1] == new[-1] and not (was and now) else Backing.NONE

    def _is_renamed_with_its_uses(self, old: FullName, new: FullName, moves: list[Move]) -> bool:
        """That shows a rename also of what no other file can use."""
        swaps = self._swaps_of.get((old[-1], new[-1]))
        if old[:-1] != new[:-1] or not swaps or not is_thorough(self._examples, swaps):
            return False
        _, before, after = moves[0].seen[0]
        were = (self._examples.old.declarations_in_root(name, before.variant.source) for name in (old, new))
        are = (self._examples.new.declarations_in_root(name, after.variant.source) for name in (old, new))
        return [*map(bool, were)] == [True, False] and [*map(bool, are)] == [False, True]

    def _is_heir(self, old: FullName, new: FullName, swaps: list[Swap]) -> bool:
        """In sorted or generated code, what is added often stands just where something else was removed."""
        if old[-1] == new[-1] or len({swap.example for swap in swaps}) > 1:
            return True
        return ratio(old[-1].lower(), new[-1].lower()) >= _LEAST_LIKENESS and all(
            swap.is_last_change for swap in swaps
        )

    def _is_gone(self, old: FullName, before: Mention, after: Mention) -> bool:
        """Of something that headers gave to other files, and that is no mere member of a class."""
        declared = self._examples.old.declarations_in_root(old, before.variant.source)
        is_shared = any(is_header(each.variant.source.path) and not each.of_class for each in declared)
        return is_shared and not self._examples.new.declarations_in_root(old, after.variant.source)


def _bindings(mention: Mention, name: FullName) -> list[Binding]:
    return mention.bindings(Spelling(name, rooted=True))


def _own_names(mention: Mention, name: FullName) -> set[FullName]:
    """Those of what is declared behind a name and its aliases."""
    return {
        each.alias_chain[-1] for each in _bindings(mention, name) if each.declaration and each.alias_chain
    }


def _is_namespace(mention: Mention, name: FullName) -> bool:
    """Where nothing declares it, going by its spelling."""
    code, source = mention.variant.source.codebase, mention.variant.source
    own_names = (binding.alias_chain[-1] for binding in _bindings(mention, name) if binding.alias_chain)
    kinds = {declared.kind for own in own_names for declared in code.declarations_in_root(own, source)}
    return Kind.NAMESPACE in kinds if kinds else name[-1].islower()


def _wants_root(new: FullName, seen: list[tuple[Mention, Mention]]) -> bool:
    """Whether the examples always add a leading `::`, even where the engine would see no need."""
    added = [after for before, after in seen if not before.name.rooted]
    return all(after.name.rooted for after in added) and any(
        not after.variant.source.codebase.lookup.is_hidden(after.variant, after.name.start, new)
        for after in added
    )


def _is_relative(old: FullName, new: FullName, seen: list[tuple[Move, Mention, Mention]]) -> bool:
    """Whether most references that leave out a namespace of both names go on leaving it out."""
    if old[:-1] == new[:-1] or not common_depth(old, new[:-2]):
        return False
    partial = [
        len(after.name.parts) < len(move.new)
        for move, before, after in seen
        if len(before.name.parts) < len(move.old) and len(after.name.parts) > 1 and not after.declares
    ]
    return 2 * sum(partial) > len(partial)


def _one_for_each_name(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """Where a name went several ways, the commonest is tried. The others' sites then count against it."""
    taken = set()
    for draft in sorted(drafts, key=lambda draft: -len(draft.origins)):
        if draft.old not in taken:
            taken.add(draft.old)
            yield draft
        else:
            yield from draft.narrower
