"""Where the text in a place ends up once macros are expanded."""

import re
from collections.abc import Iterator, Mapping
from itertools import starmap
from types import MappingProxyType

from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.precedence import is_operand
from kpsmigrate.cpp.syntax.term_reading import term_at
from kpsmigrate.cpp.syntax.terms import Term

MAX_MACRO_DEPTH = 8
_COMMA_OR_PARENTHESIS = re.compile(r"[,()]")
_UNFILLED: Mapping[str, str] = MappingProxyType({})
BEFORE_STATEMENT = ("", ";", "{", "}", ")", ":", "else", "do")


def active_macros(word: str, site: Term) -> list[Macro]:
    source = site.variant.source
    macros = source.codebase.macros
    return macros.active(word, source, site.variant.base + site.start) if word in macros else []


def count_commas(code: str) -> int:
    """Those at which a macro would split it."""
    depth = count = 0
    for mark in _COMMA_OR_PARENTHESIS.finditer(code):
        count += mark[0] == "," and not depth
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
    return count


def argument_number(place: Term, opening: int, filled: Mapping[str, str]) -> int:
    """For a place in a rule's `to`, `filled` has the code that each word with a capture stands for."""
    code, spans = place.variant.code, argument_spans(place.variant, opening)
    earlier = [code[start:end].strip() for start, end in spans if end <= place.start]
    lists = (filled[each] for each in earlier if each.startswith("$$$") and each in filled)
    return len(earlier) + sum(count_commas(each) if each else -1 for each in lists)


def uses_in_bodies(place: Term, site: Term, filled: Mapping[str, str] = _UNFILLED) -> Iterator[Term]:
    """Those of the parameter that takes a place which starts or ends the argument of a macro."""
    brackets = place.brackets
    if not brackets or brackets.opener != "(" or {place.token_before, place.token_after}.isdisjoint("(,)"):
        return
    callee = filled.get(brackets.token_before, brackets.token_before)
    for macro in active_macros(callee, site):
        parameter = macro.parameter_for(argument_number(place, brackets.start, filled))
        for use in whole_word(parameter).finditer(macro.body.code) if parameter else ():
            if macro.body.previous_token(use.start())[0] not in ("#", "##"):
                yield term_at(macro.body, use.start())


def may_get_semicolon(code: Term) -> bool:
    """Whether macros may make a statement of it, as of `f()` in `#define M f()` and `NO_THROW(f())`."""
    if code.token_after not in ("", ",", ")") or code.token_before not in (*BEFORE_STATEMENT, "(", ","):
        return False
    if is_operand(code):
        return False
    _, *places = landing_places(code, code)
    return any(
        place.token_before in BEFORE_STATEMENT
        and (place.token_after == ";" or (place.variant.macro is not None and not place.token_after))
        for place in places or [code]
    )


def becomes_enumerator(place: Term, site: Term, depth: int = 0) -> bool:
    """Whether macros may put it straight in an enum, as the `B = 1` of `#define ITEMS A, B = 1`."""
    if place.token_before not in ("", "(", "{", ",") or depth > MAX_MACRO_DEPTH:
        return False
    variant, macro = place.variant, place.variant.macro
    opening = variant.enclosing(place.start)
    if opening >= 0 and variant.code[opening] != "(":
        return head_of(variant, variant.block_at(place.start)).kind is BlockKind.ENUM
    further = uses_in_bodies(place, site)
    if opening < 0 and macro:
        further = starmap(term_at, macro.source.codebase.expansions.direct_sites(macro))
    return any(becomes_enumerator(each, site, depth + 1) for each in further)


def landing_places(place: Term, site: Term, depth: int = 0) -> Iterator[Term]:
    """Itself, the uses of the argument that it is, and the expansions of the macro whose body it starts."""
    yield place
    if depth == MAX_MACRO_DEPTH:
        return
    for use in uses_in_bodies(place, site):
        yield from landing_places(use, site, depth + 1)
    if (macro := place.variant.macro) and place is site and not place.token_before:
        for variant, position in macro.source.codebase.expansions.direct_sites(macro):
            name = term_at(variant, position)
            call = name if macro.parameters is None else name.parent or name
            yield from landing_places(call, call, depth + 1)
