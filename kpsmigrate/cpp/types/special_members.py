"""The constructors, conversions and operators of a class, also those that macros declare in it."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import positions_of
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.declarators import Declarator, declarator_of
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.macros import bodies_in, given_name
from kpsmigrate.cpp.types.model import UNBOUND, Bound, Record
from kpsmigrate.cpp.types.standard import is_description


class _Keyword(NamedTuple):
    """A place where `operator` stands directly in a class."""

    variant: Variant
    position: int
    bound: Bound  # with the use of the macro that holds it
    following: str

    @property
    def is_qualified(self) -> bool:
        return self.variant.previous_token(self.position)[0] == "::"


_KEYWORDS: Memo[Block, list[_Keyword]] = Memo()


def own_operators(record: Record, symbol: str, friends: bool = False) -> Iterator[tuple[Declarator, Bound]]:
    for each in _keywords(record):
        keyword = node_at(each.variant, each.position) if each.following[:1] == symbol[:1] else None
        name = keyword and keyword.parent
        if name and "".join(name.text.split()) == f"operator{symbol}" and (declarator := declarator_of(name)):
            holder = declarator.owner.parent
            if friends == bool(holder and holder.type == "friend_declaration") and not each.is_qualified:
                yield (
                    declarator,
                    Bound(record.bound.arguments, each.bound.expansion or record.bound.expansion),
                )


def takes_operators(record: Record) -> bool:
    """As with `using Base::operator[];`."""
    return any(each.is_qualified for each in _keywords(record))


def has_conversion(record: Record) -> bool:
    """Whether the class itself may have a conversion function."""
    following = (each.following for each in _keywords(record))
    return is_description(record.variant) or any(each.isidentifier() or each == "::" for each in following)


def may_have_constructor(record: Record, converting: bool = False) -> bool:
    """Going by whether its body spells its name before a `(`. A `using` may inherit constructors."""
    head = head_of(record.variant, record.body)
    if is_description(record.variant):
        return True
    excluded = ("explicit", "~") if converting else ("~",)
    for variant, block, bound in bodies_in(record.variant, record.body, UNBOUND) if head.names else ():
        if head.bases and any(_directly_in(variant, block, "using")):
            return True
        parameters = variant.macro.parameters or () if variant.macro else ()
        name = head.names[-1].text
        for word in (name, *(each for each in parameters if given_name(variant, each, bound) == name)):
            for at in _directly_in(variant, block, word):
                before, after = variant.previous_token(at)[0], variant.next_token(at + len(word))[0]
                if (after == "(" and before not in excluded) or before == "::":
                    return True
    return False


def _keywords(record: Record) -> list[_Keyword]:
    known = record.variant.memos[_KEYWORDS]
    if record.body not in known:
        known[record.body] = [
            _Keyword(variant, at, bound, variant.next_token(at + len("operator"))[0])
            for variant, block, bound in bodies_in(record.variant, record.body, UNBOUND)
            for at in _directly_in(variant, block, "operator")
        ]
    return known[record.body]


def _directly_in(variant: Variant, block: Block, word: str) -> Iterator[int]:
    start = block.open + 1
    positions = (start + at for at in positions_of(variant.code[start : block.close], word))
    return (at for at in positions if variant.block_at(at) is block)
