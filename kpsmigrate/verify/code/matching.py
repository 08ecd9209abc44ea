"""Pairing the nodes of two graphs one to one.

Only `_pair` decides that two nodes are the same, and it checks all of both. The rest merely proposes pairs,
so a bad guess can lose a proof but cannot make a false one.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kpsmigrate.verify.code.graph import Graph, Node, source_words

_REFINEMENTS = 6
_MOST_GUESSES = 250_000


class Mismatch(NamedTuple):
    before: Node | None
    after: Node | None
    reference: tuple[Node, Node] | None = None  # what the two refer to, where only that differs


class Matching:
    def __init__(self, before: Graph, after: Graph) -> None:
        self._before, self._after = before, after
        self.pairs: dict[Node, Node] = {}
        self._taken: set[Node] = set()
        self.mismatches: list[Mismatch] = []
        self._pair(before.root, after.root)

    def match_kernel(self, before: str, after: str) -> None:
        """One kernel, with all that it can call or read."""
        self._pair(self._before.kernels[before], self._after.kernels[after])

    def match_all(self) -> None:
        for name, node in self._before.names.items():
            if name in self._after.names and node not in self.pairs:
                self._pair(node, self._after.names[name])
        self._pair_by_structure()
        self._pair_by_words()
        before, after = self._unpaired()
        self.mismatches += (Mismatch(node, None) for node in before)
        self.mismatches += (Mismatch(None, node) for node in after)

    def _pair(self, before: Node, after: Node) -> None:
        if not self._may_pair(before, after):
            self.mismatches.append(Mismatch(before, after))
            return
        pending = [self._join(before, after)]
        while pending:
            old, new = pending.pop()
            comparable = len(old.edges) == len(new.edges)
            if not (comparable and (old.part, old.shape, old.content) == (new.part, new.shape, new.content)):
                self.mismatches.append(Mismatch(old, new))
            for edge in zip(old.edges, new.edges, strict=True) if comparable else ():
                if self._may_pair(*edge):
                    pending.append(self._join(*edge))
                elif self.pairs.get(edge[0]) is not edge[1]:
                    self.mismatches.append(Mismatch(old, new, edge))

    def _may_pair(self, before: Node, after: Node) -> bool:
        """A name that both sides have is not renamed: code that we do not see may ask for it."""
        if before in self.pairs or after in self._taken or bool(before.name) != bool(after.name):
            return False
        return before.name == after.name or not (
            before.name in self._after.names or after.name in self._before.names
        )

    def _join(self, before: Node, after: Node) -> tuple[Node, Node]:
        self.pairs[before] = after
        self._taken.add(after)
        return before, after

    def _unpaired(self) -> tuple[list[Node], list[Node]]:
        return (
            [node for node in self._before.nodes if node not in self.pairs],
            [node for node in self._after.nodes if node not in self._taken],
        )

    def _pair_by_structure(self) -> None:
        """Among nodes that look alike, such as two empty functions, similar names go together."""
        before, after = self._unpaired()
        known = {node: id(partner) for node, partner in self.pairs.items()}
        old_colours = _colours(before, known)
        new_colours = _colours(after, {node: id(node) for node in self._taken})
        old_words, new_words = _words_of(before), _words_of(after)
        common = set().union(*old_words.values()) & set().union(*new_words.values())
        alike = defaultdict(list)
        for node in _by_words(new_words, common):
            alike[new_colours[node]].append(node)
        candidates = {colour: iter(nodes) for colour, nodes in alike.items()}
        # Nodes without edges cannot be told apart, so those that refer to them choose first.
        ordered = _by_words(old_words, common)
        for node in sorted(ordered, key=lambda node: (not node.edges, len(alike[old_colours[node]]) > 1)):
            if node not in self.pairs:
                free = (other for other in candidates.get(old_colours[node], ()) if other not in self._taken)
                if partner := next(free, None):
                    self._pair(node, partner)

    def _pair_by_words(self) -> None:
        """What was both renamed and changed, so that the report can say how it changed."""
        before, after = (_words_of(node for node in nodes if node.edges) for nodes in self._unpaired())
        if len(before) * len(after) > _MOST_GUESSES:
            return
        scored = [
            (len(set(words) & set(others)) / len({*words, *others}), old, new)
            for old, words in before.items()
            for new, others in after.items()
            if words and (old.part, old.target) == (new.part, new.target)
        ]
        for score, old, new in sorted(scored, key=lambda entry: -entry[0]):
            if score and self._may_pair(old, new):
                self._pair(old, new)


def _colours(nodes: list[Node], known: dict[Node, int]) -> dict[Node, int]:
    """A hash of each node and of what it refers to, several steps deep."""
    colours = known | {node: hash((node.part, node.shape, node.content)) for node in nodes}
    for _ in range(_REFINEMENTS):
        colours |= {node: hash((colours[node], *(colours[edge] for edge in node.edges))) for node in nodes}
    return colours


def _words_of(nodes: Iterable[Node]) -> dict[Node, list[str]]:
    return {node: source_words(node.symbol_at()) if node.extents else [] for node in nodes}


def _by_words(words: dict[Node, list[str]], common: set[str]) -> list[Node]:
    return sorted(words, key=lambda node: [word for word in reversed(words[node]) if word in common])
