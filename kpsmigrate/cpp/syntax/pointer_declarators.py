"""Declarations of pointers to functions and arrays that the grammar would take for expressions.

Node* (*rows)[2];             // a product that nobody uses
int (WINAPI *callback)(int);  // a call of what a call returns
"""

import re
from collections.abc import Iterator
from itertools import dropwhile

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, Token, is_identifier, is_word
from kpsmigrate.cpp.preprocess.macro_table import TYPE_KEYWORDS
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND, Excerpt, StandIn, insertion, overwriting

_MAY_HAVE_ONE = re.compile(r"\*\s*+\w++\s*+\)\s*+[(\[]")  # it only spares most statements the search
_STARTS_PARAMETER = TYPE_KEYWORDS | {"const", "struct", "enum", "union", "signed"}
_BEFORE_EXPRESSION = BEFORE_OPERAND | {"if", "while", "switch", "for"}
_MARKS = ("*", "&", "::")


def may_hold_pointer(variant: Variant, opening: int) -> bool:
    """Whether brackets are as in `(*f)(` or `(WINAPI *f)[`."""
    first, at = variant.next_token(opening + 1)
    if variant.source.codebase.macros.may_decorate(first):
        first, at = variant.next_token(at + len(first))
    name, at = variant.next_token(at + len(first))
    bracket, at = variant.next_token(at + len(name))
    return (
        first == "*"
        and is_identifier(name)
        and bracket == ")"
        and variant.next_token(at + 1)[0] in ("(", "[")
    )


def for_pointer_declarators(excerpt: Excerpt, may_be_in_function: bool) -> Iterator[StandIn]:
    variant = excerpt.variant
    for _, bracket, first in excerpt.neighbours() if _MAY_HAVE_ONE.search(excerpt.text) else ():
        if bracket.text != "(" or not may_hold_pointer(variant, bracket.start):
            continue
        lead, has_convention = _type_before(excerpt, bracket.start), first.text != "*"
        is_statement = bool(lead) and _is_statement(excerpt, lead, bracket.start)
        is_declared = bool(lead) and _shows_declaration(excerpt, lead, bracket.start, is_statement)
        is_outside_code = not may_be_in_function and "=" not in variant.code[excerpt.start : bracket.start]
        if is_declared and is_statement and lead[0].text not in KEYWORDS:
            yield insertion(lead[0].start, "const ")
        if is_declared:
            yield from _after_star(variant, lead)
        takes_parameters = has_parameters(variant, _suffix_at(variant, bracket.start))
        if has_convention and (is_declared or is_outside_code or takes_parameters):
            yield overwriting(first.start, first.end)


def _after_star(variant: Variant, lead: list[Token]) -> Iterator[StandIn]:
    """As `FAR` in `char FAR * FAR (*f)(int)`, which can be neither the type nor the name."""
    words = dropwhile(lambda token: token.text != "*", lead)
    may_decorate = variant.source.codebase.macros.may_decorate
    return (overwriting(word.start, word.end) for word in words if may_decorate(word.text))


def _type_before(excerpt: Excerpt, position: int) -> list[Token]:
    """The words and marks from the start of a statement or parameter. Empty if they cannot be a type."""
    variant = excerpt.variant
    lead: list[Token] = []
    while True:
        text, position = variant.previous_token(position)
        callee, at = variant.previous_token(max(variant.opening(position), 0)) if text == ")" else ("", 0)
        if variant.source.codebase.macros.may_decorate(callee):
            text, position = callee, at
        if position < excerpt.start or not (is_word(text) or text in _MARKS):
            break
        lead.insert(0, Token(position, text))
    is_operand = text in (".", "->") or any(each.text in _BEFORE_EXPRESSION for each in lead)
    return lead if lead and is_word(lead[0].text) and not is_operand else []


def _is_statement(excerpt: Excerpt, lead: list[Token], opening: int) -> bool:
    variant = excerpt.variant
    following = excerpt.after_brackets(_suffix_at(variant, opening))
    return (
        variant.enclosing(opening) == variant.block_at(opening).open
        and excerpt.token_before(lead[0]) in ("", ";", "{", "}")
        and (following in (";", "=") or is_identifier(following))
    )


def _shows_declaration(excerpt: Excerpt, lead: list[Token], opening: int, is_statement: bool) -> bool:
    variant, macros = excerpt.variant, excerpt.variant.source.codebase.macros
    plain = [lead[0].text, *(each.text for each in lead[1:] if not macros.may_decorate(each.text))]
    if plain[-1] in TYPE_KEYWORDS or (len(plain) > 1 and all(map(is_word, plain[-2:]))):
        return True
    suffix, has_convention = _suffix_at(variant, opening), variant.next_token(opening + 1)[0] != "*"
    if plain[-1] == "*" and (is_statement or has_convention):
        return True
    if variant.code[suffix] == "[":
        return is_statement and excerpt.after_brackets(suffix) == ";"
    return has_parameters(variant, suffix)


def _suffix_at(variant: Variant, opening: int) -> int:
    return variant.next_token(variant.closing(opening) + 1)[1]


def has_parameters(variant: Variant, opening: int) -> bool:
    """Whether the first item in brackets cannot be an argument, as `int`, `T*` and `T x` cannot."""
    first, at = variant.next_token(opening + 1)
    second, at = variant.next_token(at + len(first))
    if first in _STARTS_PARAMETER:
        return second not in ("(", "{")
    ends_in_mark = second in ("*", "&") and variant.next_token(at + 1)[0] in (",", ")")
    return is_identifier(first) and (is_identifier(second) or ends_in_mark)
