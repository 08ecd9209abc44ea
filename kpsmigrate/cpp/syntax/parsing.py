"""Having tree-sitter parse one run of statements, with more stand-ins each time that it fails."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

import tree_sitter

from kpsmigrate.core.edits import OffsetMap, Replacement, Span
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.excerpts import Excerpt, StandIn
from kpsmigrate.cpp.syntax.parser import Grammar, flaws_in, parse
from kpsmigrate.cpp.syntax.stand_ins import attempts


class Setting(Enum):
    """What code stands in. The values are the text that the parser is shown before and after it."""

    NAMESPACE = ("", ";")
    CLASS = ("struct _{", ";};")
    FUNCTION = ("void _(){", ";}")
    ENUM = ("enum _{", "};")
    LIST = ("_ _={", "};")
    ARGUMENTS = ("int _=_(", ");")
    PARAMETERS = ("void _(", "){}")
    REQUIREMENTS = ("bool _=requires{", "};")
    TYPE = ("using _=", ";")


class Parse(NamedTuple):
    root: tree_sitter.Node
    setting: Setting
    offsets: OffsetMap  # from positions in the variant to bytes of the tree
    hidden: dict[int, int]  # the brackets whose insides are not in the tree, each with its partner
    flaws: list[Span]  # in the variant


def parse_span(
    variant: Variant, span: Span, settings: Sequence[Setting], given: Sequence[StandIn] = ()
) -> Parse:
    """The first parse without a flaw, or else the one that skips least."""
    excerpt = Excerpt(variant, *span)
    tried: dict[tuple[Grammar, Setting, tuple[StandIn, ...]], Parse] = {}
    for attempt in attempts(excerpt, Setting.FUNCTION in settings):
        stand_ins = _disjoint(each for each in (*attempt, *given) if each.end <= span[1])
        for grammar in _grammars(variant, excerpt.text):
            for setting in settings:
                reader = Grammar.CPP if setting is Setting.TYPE else grammar  # C has no `using`
                if (key := (reader, setting, stand_ins)) not in tried:
                    tried[key] = _parse(variant.code, span, *key)
                    if not tried[key].flaws:
                        return tried[key]
    return min(tried.values(), key=lambda each: sum(end - start + 1 for start, end in each.flaws))


def _grammars(variant: Variant, text: str) -> tuple[Grammar, ...]:
    path = variant.source.path
    if path.endswith(".c"):
        return (Grammar.C,)
    if "<<<" in text or "__device__" in text or "__global__" in text or "__shared__" in text:
        return (Grammar.CUDA,)
    # In C, `new` and `class` are names like any other.
    return (Grammar.CPP, Grammar.C) if path.endswith(".h") and "::" not in text else (Grammar.CPP,)


def _disjoint(stand_ins: Iterable[StandIn]) -> tuple[StandIn, ...]:
    """Of two that overlap, the one that starts first or reaches further stays."""
    kept: list[StandIn] = []
    for each in sorted(
        stand_ins, key=lambda each: (each.start, each.start != each.end, -each.end, each.text)
    ):
        if not kept or (each.start >= kept[-1].end and each != kept[-1]):
            kept.append(each)
    return tuple(kept)


def _parse(code: str, span: Span, grammar: Grammar, setting: Setting, stand_ins: Sequence[StandIn]) -> Parse:
    (position, end), (before, after) = span, setting.value
    if code[position:end].rstrip().endswith(";"):
        after = after.removeprefix(";")
    pieces, shifts = [before], [Replacement(0, position, before.encode())]
    for each in stand_ins:
        pieces += (code[position : each.start], each.text)
        position = each.end
        if len(each.text) != each.end - each.start:
            shifts.append(Replacement(each.start, each.end, each.text.encode()))
    offsets = OffsetMap([*shifts, Replacement(end, end, after.encode())])
    root = parse("".join((*pieces, code[position:end], after)), grammar)
    flaws = [(offsets.backward(flaw.start_byte), offsets.backward(flaw.end_byte)) for flaw in flaws_in(root)]
    return Parse(
        root, setting, offsets, {each.start - 1: each.end for each in stand_ins if each.hides}, flaws
    )
