"""Stand-ins for the ways to name a member that the grammar lacks. The types in them stay in the tree."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word
from kpsmigrate.cpp.syntax.excerpts import Excerpt, StandIn, insertion, overwriting

_PAIRS = {"(": "()", "[": "[]"}
_MEMBER_POINTER = re.compile(r"::\s*\*")  # spares most statements the cutting into tokens
_BEFORE_DECLARATOR = ("", ";", "{", "}", ":", ")", "]", ">", "*", "&", "&&", "...")
_DEPTH = {"<": 1, "(": 1, ">": -1, ")": -1}


def for_member_pointers(excerpt: Excerpt) -> Iterator[StandIn]:
    """`int A<T>::*p` is shown as `int *alignas(A<T>) p`."""
    tokens = excerpt.tokens if _MEMBER_POINTER.search(excerpt.text) else []
    for index, (colons, star) in enumerate(pairwise(tokens)):
        if (colons.text, star.text) == ("::", "*"):
            first = _start_of_qualifier(tokens, index)
            if first == index:
                yield overwriting(colons.start, colons.end)
            else:
                yield insertion(tokens[first].start, "*alignas(")
                yield overwriting(colons.start, star.end, ")".rjust(star.end - colons.start))


def for_destructor_names(excerpt: Excerpt) -> Iterator[StandIn]:
    """`a.~T<U>` is shown as a member template."""
    for index, (before, token, after) in enumerate(excerpt.neighbours()):
        if (
            token.text == "~"
            and before.text in (".", "->")
            and excerpt.variant.next_token(after.end)[0] == "<"
        ):
            yield from _as_member_template(excerpt.tokens, index)


def for_operator_names(excerpt: Excerpt) -> Iterator[StandIn]:
    """`a.operator+` is shown as `a._`, and `a.operator T` as a member template."""
    tokens, macro = excerpt.tokens, excerpt.variant.macro
    for index, (token, after) in enumerate(pairwise(tokens)):
        if token.text != "operator":
            continue
        following = excerpt.variant.next_token(after.end)[0]
        if macro and macro.has_parameter(after.text) and following in ("(", "##"):
            last = tokens[end_of_type(tokens, index, ("(",))]
            yield overwriting(after.start, last.end, "+")
        elif not _is_operand(excerpt, index):
            if after.text in ("(", "["):  # the grammar takes `()` and `[]` for one token
                end = _end_of_symbol(tokens[index + 1 : index + 4])
                yield from [StandIn(after.start, end, _PAIRS[after.text])] if end > after.end + 1 else ()
            last = tokens[end_of_type(tokens, index, ("(", ";"))]
            is_defined = (
                excerpt.token_before(token) == "::" and excerpt.variant.next_token(last.end)[0] == "("
            )
            if is_defined and _is_conversion(after) and last.text not in ("*", "&", "&&"):
                yield insertion(last.end, "*")  # `inline A::operator B()` would pass for a function `B`
        elif _is_conversion(after):
            yield from _as_member_template(tokens, index)
        else:
            end = _end_of_symbol(tokens[index + 1 : index + 4])
            yield overwriting(token.start, end, "_" * (end - token.start))


def _is_conversion(after_keyword: Token) -> bool:
    return is_word(after_keyword.text) and after_keyword.text not in ("new", "delete", "co_await")


def _end_of_symbol(tokens: Sequence[Token]) -> int:
    """Of the operator that some tokens start with. `()`, `<<=` and `new[]` are several."""
    texts = [token.text for token in tokens]
    if texts[1:] == ["[", "]"]:
        return tokens[2].end
    is_shift = (
        texts[:2] in (["<", "<"], ["<", "<="], [">", ">"], [">", ">="]) and tokens[0].end == tokens[1].start
    )
    return tokens[1].end if len(tokens) > 1 and (is_shift or texts[0][0] in '(["') else tokens[0].end


def end_of_type(tokens: Sequence[Token], before: int, stops: tuple[str, ...]) -> int:
    """Which token ends the type that follows another."""
    last, depth = before, 0
    while last + 1 < len(tokens) and (depth or tokens[last + 1].text not in stops):
        last += 1
        depth += _DEPTH.get(tokens[last].text, 0)
    return last


def _is_operand(excerpt: Excerpt, keyword: int) -> bool:
    """Whether an `operator` starts a use of the function, and not its declaration."""
    tokens, variant = excerpt.tokens, excerpt.variant
    is_qualified = keyword > 0 and tokens[keyword - 1].text == "::"
    first = tokens[_start_of_qualifier(tokens, keyword - 1) if is_qualified else keyword]
    before, at = variant.previous_token(first.start)
    if before in ("&", "&&", "*"):  # these may end the type of its result, which a conversion lacks
        if _is_conversion(tokens[keyword + 1]) and not variant.macro:
            return True
        before = variant.previous_token(at)[0]
    if before == "return" or not (is_word(before) or before in _BEFORE_DECLARATOR):
        return True
    arguments = variant.code.find("(", variant.next_token(tokens[keyword].end)[1] + 1, excerpt.end)
    return before in ("", ";", "{", "}") and arguments >= 0 and excerpt.after_brackets(arguments) == "."


def _as_member_template(tokens: Sequence[Token], keyword: int) -> Iterator[StandIn]:
    """Its argument is the type after the keyword."""
    token = tokens[keyword]
    yield StandIn(token.start, token.end, "_" * len(token.text))
    yield insertion(token.end, "<")
    yield insertion(tokens[end_of_type(tokens, keyword, ("(", ")", ",", ";"))].end, ">")


def _start_of_qualifier(tokens: Sequence[Token], colons: int) -> int:
    """Which token starts the qualifier that ends with a `::`."""
    index = colons
    while index and tokens[index].text == "::":
        before, depth = index - 1, 0
        while before and (depth or tokens[before].text == ">"):
            depth -= _DEPTH.get(tokens[before].text, 0)
            before -= 1
        if not is_identifier(tokens[before].text):
            break
        index = before - 1 if before and tokens[before - 1].text == "::" else before
    return index
