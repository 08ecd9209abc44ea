"""Finding the parts of a changed statement that a pattern could describe."""

from kpsmigrate.learn.expressions import CALL, CALLS, DECLARATION, LEAF, NEW, Node
from kpsmigrate.learn.shapes import Rewrite


def rewrites(old: Node, new: Node) -> list[tuple[Node, Node]] | None:
    """The smallest parts that hold the differences and can stand alone. None if only a larger part can."""
    if old.key == new.key:
        return []
    if DECLARATION in (old.label, new.label):
        inner = rewrites(*(side.children[0] if side.label == DECLARATION else side for side in (old, new)))
        # `Owner<T> p(new T);` becomes `auto p = Make<T>();` only as a whole.
        is_whole = not inner and old.label == new.label and old.allocates and not new.allocates
        return [(old, new)] if is_whole and Rewrite(old, new).stands_alone else inner
    if new.label == "(" and old.label != "(" and len(new.children) == 1:
        return rewrites(old, new.children[0])  # the engine adds the parentheses that are needed
    if (
        old.children
        and old.label == new.label
        and len(old.children) == len(new.children)
        and not _is_shuffled(old, new)
    ):
        is_call = old.label in CALLS
        if not (is_call and _callee(old) != _callee(new)):
            found = [rewrites(*pair) for pair in zip(old.children, new.children, strict=True)]
            if None not in found or not (old.is_group or is_call):
                pairs = [pair for held in found for pair in held or ()]
                return [*pairs, (old, new)] if old.label == CALL and _unwraps_argument(old, pairs) else pairs
    return [(old, new)] if Rewrite(old, new).stands_alone else None


def _unwraps_argument(call: Node, pairs: list[tuple[Node, Node]]) -> bool:
    """`Add(Task(x))` to `Add(x)` may hold for `Task` anywhere or only in `Add`. Likewise for `new T`."""
    return any(
        old in call.children[1].children
        and (old.label == NEW or any(part.key == new.key for part in old.walk()))
        for old, new in pairs
    )


def _callee(call: Node) -> object:
    """Without the object of a member call, which may change for reasons of its own."""
    callee = call.children[0]
    if callee.label in CALLS[1:]:
        return _callee(callee), len(callee.children[1].children)
    return callee.key if callee.label == LEAF else callee.label


def _is_shuffled(old: Node, new: Node) -> bool:
    pairs = [(a.key, b.key) for a, b in zip(old.children, new.children, strict=True) if a.key != b.key]
    return not {before for before, _ in pairs}.isdisjoint(after for _, after in pairs)
