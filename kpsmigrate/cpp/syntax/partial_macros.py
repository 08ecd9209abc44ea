"""Stand-ins for macros that hold a piece of grammar, such as `state->`, `(void)` or `typedef`.

The grammar would take such a macro for a type, and the word after it for a new variable.
"""

from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word, tokens
from kpsmigrate.cpp.preprocess.open_macros import OPEN_KEYWORDS, OpenUse, open_use_ending_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND, Excerpt, StandIn, insertion
from kpsmigrate.cpp.syntax.macro_uses import Use
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS

_SHAPING = CLASS_KEYS | {"typedef", "using", "template", "(", ":", ",", ".", "->", "::"}


def with_partial_macros(excerpt: Excerpt, others: list[StandIn]) -> list[StandIn]:
    """These take the place of other stand-ins for the same macros."""
    if not excerpt.variant.source.codebase.macros.has_any(excerpt.words):
        return others
    own: list[StandIn] = []
    for before, token, after in excerpt.neighbours():
        own += _before_word(excerpt, token, after)
        if is_identifier(before.text) and _is_parameter_list(excerpt, before, token):
            own += (insertion(token.start, "("), insertion(token.end, ")"))
    spans = {each[:2] for each in own}
    return [*(each for each in others if each[:2] not in spans), *own]


def has_class_key_macro(variant: Variant, words: set[str]) -> bool:
    """As after `#define interface struct`."""
    table = variant.source.codebase.macros
    bodies = (macro.body for word in words if table.count(word) for macro in table.definitions(word))
    return any(body.next_token(0)[0] in CLASS_KEYS and _is_grammar(body) for body in bodies)


def _before_word(excerpt: Excerpt, token: Token, after: Token) -> Iterator[StandIn]:
    variant = excerpt.variant
    if is_word(after.text) and (text := _fixed_grammar(variant, token)):
        yield StandIn(token.start, token.end, f" {text}")
    elif is_word(after.text) or after.text == "(":
        use = open_use_ending_in(variant, token.text, token.start)
        if use and use.name.start >= excerpt.start and (after.text != "(" or use.ending in OPEN_KEYWORDS):
            yield from _completed(variant, use)


def _is_parameter_list(excerpt: Excerpt, name: Token, word: Token) -> bool:
    """As in `int size SIGNATURE {`, after `#define SIGNATURE (int axis) const`."""
    macros = excerpt.variant.source.codebase.macros.definitions(word.text)
    if not macros or any(each.parameters is not None or each.body.next_token(0)[0] != "(" for each in macros):
        return False
    result = excerpt.token_before(name)
    has_result = is_word(result) and result not in BEFORE_OPERAND
    return has_result and excerpt.variant.next_token(word.end)[0] in ("{", "const", "override", "final")


def _fixed_grammar(variant: Variant, word: Token) -> str:
    """What a macro stands for, if that is always the same keywords and punctuation."""
    table = variant.source.codebase.macros
    if not any(_is_grammar(macro.body) for macro in table.definitions(word.text) if macro.parameters is None):
        return ""
    macros = table.active(word.text, variant.source, variant.base + word.start)
    bodies = {" ".join(macro.body.code.split()) for macro in macros}
    return bodies.pop() if len(bodies) == 1 and _is_grammar(macros[0].body) else ""


def _is_grammar(body: Variant) -> bool:
    if body.next_token(0)[0] not in _SHAPING:
        return False
    return not any(is_identifier(text) or text[0] in '0123456789";{}' for _, text in tokens(body.code))


def _completed(variant: Variant, use: OpenUse) -> Iterator[StandIn]:
    """The use stays as the left operand."""
    if use.ending == "::" and use.end > use.name.end:
        yield from Use(use.name, use.end, variant.next_token(use.name.end)[1], "", "").as_word()
    if use.ending in ("!", "~", "++", "--", *OPEN_KEYWORDS):
        yield StandIn(use.name.start, use.end, f" {use.ending}")
    else:
        yield insertion(use.end, f" {use.ending} ")
