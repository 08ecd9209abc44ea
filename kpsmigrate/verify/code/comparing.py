"""Comparing two graphs, and saying how they differ."""

from kpsmigrate.verify.code.graph import DEVICE, Graph, Node, Role
from kpsmigrate.verify.code.matching import Matching, Mismatch
from kpsmigrate.verify.verdicts import Comparison, Difference, Renaming, Respelling

_LONGEST_QUOTE = 120


def compare_kernel(before: Graph, after: Graph, old_symbol: str, new_symbol: str) -> Comparison:
    matching = Matching(before, after)
    matching.match_kernel(old_symbol, new_symbol)
    comparison = _Describer(before, after).comparison(matching)
    # The driver provides what a cubin leaves undefined, so another name is another function.
    for old, new, role in comparison.renamings:
        if role & Role.REFERENCE:
            old, new = old.removeprefix(DEVICE), new.removeprefix(DEVICE)
            target = before.kernels[old_symbol].target
            comparison.differences.append(Difference(target, old, "external symbol", f"gives way to {new}"))
    return comparison


def compare_objects(before: Graph, after: Graph) -> Comparison:
    matching = Matching(before, after)
    matching.match_all()
    return _Describer(before, after).comparison(matching)


class _Describer:
    def __init__(self, before: Graph, after: Graph) -> None:
        self._before, self._after = before, after

    def comparison(self, matching: Matching) -> Comparison:
        pairs = matching.pairs.items()
        # A symbol's size and its unwinding data follow from its code, so the code speaks for them.
        ranked = sorted(matching.mismatches, key=_rank)
        differences: dict[tuple[str, str], Difference] = {}
        for difference in map(self._describe, ranked):
            differences.setdefault((difference.target, difference.symbol), difference)
        return Comparison(
            list(differences.values()),
            [Renaming(old.name, new.name, old.role | new.role) for old, new in pairs if old.name != new.name],
            [
                Respelling("type name", "", old.spelling, new.spelling)
                for old, new in pairs
                if old.spelling != new.spelling
            ],
        )

    def _describe(self, mismatch: Mismatch) -> Difference:
        old, new, reference = mismatch
        if not (old and new):
            node = old or new
            assert node
            detail = "is gone" if old else "is new"
            return Difference(node.target, node.symbol_at(), node.part, f"{_quote(node)} {detail}".lstrip())
        offset = _first_difference(old.content, new.content)
        if reference:
            detail = "refers to {1} in place of {0}".format(*map(_mention, reference))
        elif old.part == new.part == "string":
            detail = f"{_quote(old)} became {_quote(new)}"
        elif old.content != new.content and old.part not in ("symbol", "PTX"):
            detail = f"differs from offset {offset:#x}"
        else:
            detail = "differs"
        symbol = old.symbol_at(0 if reference else offset)
        return Difference(old.target, symbol, old.part, detail, self._resources(old, new))

    def _resources(self, old: Node, new: Node) -> dict[str, tuple[int, int]]:
        before = self._before.resources.get((old.target, old.symbol_at()), {})
        after = self._after.resources.get((new.target, new.symbol_at()), {})
        amounts = {name: (before.get(name, 0), after.get(name, 0)) for name in sorted(before | after)}
        return {name: pair for name, pair in amounts.items() if pair[0] != pair[1]}


def _first_difference(old: bytes, new: bytes) -> int:
    unequal = (offset for offset, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unequal, min(len(old), len(new))) if old != new else 0


def _rank(mismatch: Mismatch) -> tuple[bool, bool, bool]:
    node = mismatch.before or mismatch.after
    assert node
    is_lone = not (mismatch.before and mismatch.after)
    return is_lone, node.part in ("symbol", "name", "unwinding data"), node.part != "code"


def _mention(node: Node) -> str:
    return _quote(node) or node.name.removeprefix(DEVICE) or node.symbol_at() or f"other {node.part}"


def _quote(node: Node) -> str:
    text = node.content[:_LONGEST_QUOTE].rstrip(b"\0").decode(errors="replace")
    return f'"{text}"' if node.part == "string" else ""
