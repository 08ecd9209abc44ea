"""What the call of a macro shows of it, where the root does not define the macro."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cpp.preprocess.lexer import is_identifier, is_word
from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.macro_arguments import Call
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.cpp.types.macros import fragment
from kpsmigrate.cpp.types.model import Bound, Pointer, Type
from kpsmigrate.cpp.types.queries import is_type
from kpsmigrate.cpp.types.shapes import NAMES
from kpsmigrate.cpp.types.standard import described_macros

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_BEFORE_STATEMENT = ("", ";", "{", "}", ":", "else")


class OutsideMacro(NamedTuple):
    """The use of one at the start of a statement."""

    position: int
    opening: int
    end: int
    is_head: bool  # whether the statement goes on, as after `foreach (x, all)`


def is_outside_macro(variant: Variant, name: str) -> bool:
    """Going by its spelling."""
    table = variant.source.codebase.macros
    return name not in table and table.may_decorate(name) and not described_macros(name)


def outside_macro_at(variant: Variant, opening: int) -> OutsideMacro | None:
    """The one whose `(` is at a position. A name in lower case counts only where no call could stand."""
    if opening < 0 or not variant.code.startswith("(", opening):
        return None
    name, at = variant.previous_token(opening)
    if (
        not is_identifier(name)
        or name in variant.source.codebase.macros
        or not _starts_statement(variant, at)
    ):
        return None
    end = min(variant.closing(opening) + 1, len(variant.code))
    following = variant.next_token(end)[0]
    is_head = following == "{" or is_word(following)
    is_no_call = is_head and head_of(variant, variant.block_at(at)).kind is BlockKind.CODE
    is_macro = (is_no_call or is_outside_macro(variant, name)) and not in_initialiser_list(variant, at)
    return OutsideMacro(at, opening, end, is_head) if is_macro else None


def outside_macro_before(variant: Variant, block: Block) -> OutsideMacro | None:
    """The one that starts the head of a block."""
    name, at = variant.next_token(variant.statement_start(max(block.open, 0)))
    opening = variant.next_token(at + len(name))[1]
    return outside_macro_at(variant, opening) if opening < block.open else None


def _starts_statement(variant: Variant, position: int) -> bool:
    """After the parameters of a function, a macro such as `REQUIRES(lock)` only annotates."""
    before, at = variant.previous_token(position)
    if before != ")":
        return before in _BEFORE_STATEMENT
    callee = variant.previous_token(max(variant.opening(at), 0))[0]
    return callee in ("if", "for", "while") or variant.source.codebase.macros.may_decorate(callee)


def is_whole_argument(variant: Variant, at: int, word: str) -> bool:
    return variant.previous_token(at)[0] in ("(", ",") and variant.next_token(at + len(word))[0] in (",", ")")


def types_given(types: Types, variant: Variant, opening: int, bound: Bound) -> list[Type]:
    """The arguments of a call that are types, less their `*` and `&`."""
    nodes = (fragment(variant, span, as_type=True) for span in argument_spans(variant, opening))
    kinds = (node.field("type") for node in nodes if node and node.type == "type_descriptor")
    return [
        types.declared.spelled(kind, bound)
        for kind in filter(None, kinds)
        if kind.type not in NAMES
        or any(is_type(each.entity) for each in types.names.of_node(kind, bound, True))
    ]


def classes_before(types: Types, variant: Variant, call: Call, position: int, bound: Bound) -> list[Type]:
    """Those of the arguments before a position, be they types, objects or pointers."""
    spans = (span for span in argument_spans(variant, call.opening) if span[1] < position)
    nodes = filter(None, (fragment(variant, span, as_type=False) for span in spans))
    options = (each for node in nodes for each in types.options(types.type_of(node, bound)))
    objects = (each.to if isinstance(each, Pointer) else each for each in options)
    return [*types_given(types, variant, call.opening, bound), *objects]
