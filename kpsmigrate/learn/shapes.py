"""From one expression before and after to the pattern that it is an instance of."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.syntax.names import written
from kpsmigrate.cpp.syntax.term_reading import term_at
from kpsmigrate.learn.expressions import CALL, CALLS, DECLARATION, LEAF, NEW, SEQUENCE, Node
from kpsmigrate.learn.naming import Mention, mention_at
from kpsmigrate.learn.tokens import Tokens, is_name

Parts = tuple[str | int, ...]  # tokens, the spaces between them, and the numbers of holes


class Hole(NamedTuple):
    """A stretch of the code for which a capture may stand."""

    number: int
    start: int
    end: int
    is_list: bool = False


class CallShape(NamedTuple):
    old: Parts
    new: Parts
    lists: frozenset[int]


class Instance(NamedTuple):
    shape: CallShape
    fillings: dict[int, str]
    path: str
    is_alias: bool  # the new side is declared as another name for the old
    caller: str  # the function of which it is an argument, if any


class Rewrite:
    """What the two sides have in common becomes holes, and so do the arguments that are dropped."""

    def __init__(self, old: Node, new: Node, open_ended: bool = False) -> None:
        self.old, self.new = old, new
        self._open_ended = open_ended
        self._candidates: dict[tuple[str, ...], list[Node]] = defaultdict(list)
        for node in _capturable(old):
            self._candidates[node.key].append(node)
        self._sources: dict[Node, Node] = {}  # for parts of the new side
        self._pair(new, None)
        self._repeats = dict(self._repeated_types())  # for parts of the old side
        self._dropped = list(self._dropped_arguments(old))

    def _pair(self, node: Node, parent: Node | None) -> None:
        is_callee = parent is not None and parent.label in CALLS and node is parent.children[0]
        taken = self._sources.values()
        equal = [
            old
            for old in self._candidates.get(node.key, ())
            if old.is_group == node.is_group and not any(_overlap(old, other) for other in taken)
        ]
        repeated = [old for old in taken if old.key == node.key and is_name(node.key[0])]
        if (equal or repeated) and not (is_callee and node.label != LEAF):
            self._sources[node] = (equal or repeated)[0]
        else:
            for child in node.children:
                self._pair(child, node)

    def _repeated_types(self) -> Iterator[tuple[Node, Node]]:
        """The second `T` of `Owner<T>(new T)`, with the first."""
        kept = {source.key: source for source in self._sources.values()}
        for created in (node.children[0] for node in self.old.walk() if node.label == NEW):
            kind = created.children[0] if created.label == CALL else created
            if kind.key in kept and not any(_overlap(kind, source) for source in self._sources.values()):
                yield kind, kept[kind.key]

    def _dropped_arguments(self, node: Node) -> Iterator[Node]:
        kept = (*self._sources.values(), *self._repeats)
        for child in () if node in kept else node.children:
            if node.is_group and not any(_overlap(child, other) for other in kept):
                yield child
            else:
                yield from self._dropped_arguments(child)

    @property
    def stands_alone(self) -> bool:
        """Whether the old side has a word of its own to be recognised by, and is more than a name."""
        if (
            self.old.is_group
            or {SEQUENCE, "binary ,"} & {self.old.label, self.new.label}
            or self.old in self._sources.values()
        ):
            return False
        if self.old.label == LEAF:  # `NULL`, for which no name rule can write `nullptr`
            return self.old.key[0].isupper() and is_name(self.old.key[0]) and not is_name(self.new.key[0])
        old, _ = self._holes()
        return self.old.label == NEW or any(
            is_name(self.old.reader.tokens.texts[at]) and not _is_local(self.old, at)
            for at in _fixed_tokens(self.old, old)
        )

    @property
    def fixed_words(self) -> frozenset[str]:
        sides = zip((self.old, self.new), self._holes(), strict=True)
        texts = (
            node.reader.tokens.unqualified[at] for node, holes in sides for at in _fixed_tokens(node, holes)
        )
        return frozenset(filter(str.isidentifier, texts))

    def instance(self) -> Instance | None:
        """None where a side needs a local variable, which other sites would not have."""
        old, new = self._holes()
        sides = (self.old, old), (self.new, new)
        if any(_is_local(node, at) for node, holes in sides for at in _fixed_tokens(node, holes)):
            return None
        shape = CallShape(*self._texts(old, new), frozenset(hole.number for hole in old if hole.is_list))
        tokens = self.old.reader.tokens
        fillings = {hole.number: tokens.spelled(*tokens.touching(hole.start, hole.end)) for hole in old}
        path = self.old.reader.source.path
        return Instance(shape, fillings, path, _is_alias(self.new, self.old), _caller(self.old))

    def _texts(self, old: list[Hole], new: list[Hole]) -> tuple[Parts, Parts]:
        """Full names hold anywhere. But a partial `io::F` on both sides stays, lest the rule respell it."""
        before, after = _full_names(self.old, old), _full_names(self.new, new)
        if any(
            "::" in spelled.removeprefix("::") and full != spelled and spelled in after
            for spelled, full in before.items()
        ):
            before = after = {}
        return _parts(self.old, old, before), _parts(self.new, new, after | before)

    def _holes(self) -> tuple[list[Hole], list[Hole]]:
        old_tail, new_tail = self._shared_tail() if self._open_ended else ((), ())
        nodes = sorted(
            {*self._sources.values(), *self._dropped} - {*old_tail[1:]}, key=lambda node: node.start
        )
        numbers = {node: number for number, node in enumerate(nodes)}
        old = [_hole(numbers[node], node, old_tail) for node in nodes]
        old += (_hole(numbers[first], node, ()) for node, first in self._repeats.items() if first in numbers)
        new = [
            _hole(numbers[source], node, new_tail)
            for node, source in self._sources.items()
            if source in numbers
        ]
        return old, sorted(new, key=lambda hole: hole.start)

    def _shared_tail(self) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        """The last arguments of two calls, as far as they are passed on as they are."""
        if (
            self.old.label != CALL
            or self.new.label != CALL
            or len(set(self._sources.values())) < len(self._sources)
        ):
            return (), ()
        old, new = self.old.children[1].children, self.new.children[1].children
        size = 0
        while size < min(len(old), len(new)) and self._sources.get(new[-1 - size]) is old[-1 - size]:
            size += 1
        return (old[-size:], new[-size:]) if size else ((), ())


def _capturable(node: Node, is_callee: bool = False) -> Iterator[Node]:
    """What is called stays in the pattern, unless `new` precedes it. So do a declared type and `()`."""
    if not is_callee and (not node.is_group or (node.label == "(" and node.children)):
        yield node
    for index, child in enumerate(node.children):
        if node.label == DECLARATION and child.children:
            yield from (
                part for each in child.children for part in _capturable(each, each.start == node.start)
            )
        elif node.label == NEW and child.label == CALL:
            yield from (part for each in child.children for part in _capturable(each))
        else:
            yield from _capturable(
                child, index == 0 and (node.label in CALLS or node.label.startswith("member ::"))
            )


def _caller(node: Node) -> str:
    for variant in node.reader.source.variants_at(node.start)[:1]:
        term = term_at(variant, node.start - variant.base)
        if term.token_before in ("(", ",") and (brackets := term.brackets) and brackets.opener == "(":
            return brackets.token_before if is_name(brackets.token_before) else ""
    return ""


def _overlap(one: Node, other: Node) -> bool:
    return one.start < other.end and other.start < one.end


def _hole(number: int, node: Node, tail: tuple[Node, ...]) -> Hole:
    if tail and node is tail[0]:
        return Hole(number, node.start, tail[-1].end, True)
    return (
        Hole(number, node.start + 1, node.end - 1, True)
        if node.is_group and node.label == "("
        else Hole(number, node.start, node.end)
    )


def _fixed_tokens(node: Node, holes: list[Hole]) -> Iterator[int]:
    tokens = node.reader.tokens
    for at in range(*tokens.touching(node.start, node.end)):
        if not any(hole.start <= tokens.starts[at] < hole.end for hole in holes):
            yield at


def _mention(node: Node, index: int) -> Mention | None:
    tokens = node.reader.tokens
    text = tokens.texts[index]
    mention = mention_at(node.reader.source, tokens.ends[index], text) if is_name(text) else None
    return None if mention is None or mention.name.is_member_access or mention.name.is_dependent else mention


def _is_local(node: Node, index: int) -> bool:
    mention = _mention(node, index)
    if mention is None:
        return False
    macro = mention.variant.macro
    return bool(mention.local or (macro and macro.has_parameter(mention.name.parts[0].text)))


def _is_alias(name: Node, meant: Node) -> bool:
    first = name.reader.tokens.touching(name.start, name.end)[0]
    mention = _mention(name, first) if name.label == LEAF else None
    for alias in (binding.declaration for binding in mention.bindings()) if mention else ():
        if alias and alias.kind is Kind.ALIAS:
            statement = term_at(alias.variant, alias.position).parent
            forms = ("using", alias.name, "=", *meant.key, ";"), ("typedef", *meant.key, alias.name, ";")
            return statement is not None and tuple(Tokens(statement.text).unqualified) in forms
    return False


def _full_names(node: Node, holes: list[Hole]) -> dict[str, str]:
    return {node.reader.tokens.texts[at]: _full_name(node, at) for at in _fixed_tokens(node, holes)}


def _full_name(node: Node, index: int) -> str:
    mention = _mention(node, index)
    text = node.reader.tokens.texts[index]
    if mention and len(mention.name.parts) > len(text.removeprefix("::").split("::")):
        return text  # it goes on from template arguments, as in `A<T>::b`
    is_member = (
        mention
        and any(m.declaration and m.declaration.of_class for m in mention.bindings())
        and "::" not in text
    )
    names = mention.full_names() if mention and not is_member else []
    return written(names[0]) if names else text


def _parts(node: Node, holes: list[Hole], names: dict[str, str]) -> Parts:
    tokens = node.reader.tokens
    first, end = tokens.touching(node.start, node.end)
    starting = {tokens.touching(hole.start, hole.end)[0]: hole for hole in holes}
    parts: list[str | int] = []
    at = first
    while at < end:
        if at > first:
            parts.append(tokens.gap_before(at))
        if hole := starting.get(at):
            parts.append(hole.number)
            at = max(tokens.touching(hole.start, hole.end)[1], at + 1)
        else:
            parts.append(names.get(tokens.texts[at], tokens.texts[at]))
            at += 1
    return tuple(parts)
