"""Stand-ins for C++ that tree-sitter's grammar lacks or misreads. Each leaves the tree its shape."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND, Excerpt, StandIn, insertion, overwriting
from kpsmigrate.cpp.syntax.macro_uses import TYPEOF, MacroUses
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS, simple_statement_end

_OPEN_ENDS = ("+", "-", "/", "|", "&&", "||", "=", "==", "!=")
_AFTER_CAPTURES = ("(", "{", "<", "mutable")


def for_misreadings(excerpt: Excerpt) -> Iterator[StandIn]:
    """These cannot wait for a flaw, since the parser may see none."""
    text, words, macro = excerpt.text, excerpt.words, excerpt.variant.macro
    if (unclosed := text.count("{") - text.count("}")) > 0:  # a macro or a fragment may leave blocks open
        yield insertion(excerpt.end, "}" * unclosed)
    if "else" in words and (first := excerpt.tokens[0]).text == "else":  # it would pass for a type
        yield overwriting(first.start, first.end)
    if excerpt.blocks and excerpt.variant.source.path.endswith(".c") and ";" in text.partition("{")[0]:
        yield from _old_style_result(excerpt)
    if "#" in text:
        yield from _pastes(excerpt)
    if "::*" in "".join(text.split()):
        yield from _member_pointers(excerpt.tokens)
    if (macro and "operator" in words) or ("->" in text and not words.isdisjoint(CLASS_KEYS)):
        for before, token in pairwise(excerpt.tokens):
            if before.text == "operator" and macro and macro.has_parameter(token.text):
                yield overwriting(token.start, token.end, "+")
            elif before.text == "->" and token.text in CLASS_KEYS:  # `[]() -> struct S {` defines no class
                yield overwriting(token.start, token.end)


def for_gaps(excerpt: Excerpt, macros: MacroUses) -> Iterator[StandIn]:
    first = excerpt.tokens[0].text if excerpt.tokens else ""
    is_using_list = first == "using" and "=" not in excerpt.text and "<" not in excerpt.text
    for before, token, after in excerpt.neighbours():
        if token.text == "," and is_using_list:
            yield StandIn(token.start, token.end, ";using ")
        elif not is_word(token.text):
            yield from _for_punctuation(excerpt, before, token, after)
        elif stand_in := _for_word(excerpt, before, token, after):
            yield stand_in
        elif is_word(after.text) and _is_bare_declaration(excerpt, token, macros):
            close = simple_statement_end(excerpt.variant, token.start) + 1
            yield from (insertion(token.start, "{"), insertion(close, "}")) if close <= excerpt.end else ()


def for_initialised_pointers(excerpt: Excerpt) -> Iterator[StandIn]:
    """The grammar takes `T* p = (a.b);` and not `T* p(a.b);`."""
    for before, token, after in excerpt.neighbours():
        is_top = after.text == "(" and excerpt.variant.enclosing(token.start) < excerpt.start
        if is_top and before.text in ("*", "&", "&&", "const") and is_identifier(token.text):
            yield insertion(token.end, "=")


def _for_punctuation(excerpt: Excerpt, before: Token, token: Token, after: Token) -> Iterator[StandIn]:
    text, start, end = token.text, token.start, token.end
    if text in (".*", "->*") and before.text != "operator":  # only `.*` before a word is known
        yield overwriting(start, end, ".*" if is_identifier(after.text) else "%")
    elif _lacks_operand(excerpt, token):
        yield insertion(start if text == "," else end, "_")
    elif (text, after.text) == ("*", "="):  # `void f(T* = 0)`
        yield insertion(end, "_")
    elif (before.text, text, after.text) == ("<", "...", ">") or _ends_new_type(excerpt, token, after):
        yield overwriting(start, end)
    elif (text, after.text) == ("[", "["):
        yield StandIn(start, excerpt.variant.closing(start) + 1, " ")


def _lacks_operand(excerpt: Excerpt, token: Token) -> bool:
    """As in `#define MORE , a` and `#define PLUS a +`."""
    variant = excerpt.variant
    if variant.macro and token.text == ",":
        return not variant.previous_token(token.start)[0]
    return variant.macro is not None and token.text in _OPEN_ENDS and not variant.next_token(token.end)[0]


def _ends_new_type(excerpt: Excerpt, token: Token, after: Token) -> bool:
    """As the star does in `new char*[n]` and `new T*()`."""
    if token.text != "*" or after.text not in ("[", "(", "{", ")", ";", "*") or "new" not in excerpt.words:
        return False
    earlier = (each.text for each in reversed(excerpt.tokens) if each.start < token.start)
    return next((text for text in earlier if text in ("new", "(", ")", "[", "]", "=")), "") == "new"


def _for_word(excerpt: Excerpt, before: Token, token: Token, after: Token) -> StandIn | None:
    text, start, end = token.text, token.start, token.end
    if text == "operator" and before.text in (".", "->", "return", "=") and not is_word(after.text):
        arguments = max(excerpt.variant.code.find("(", after.end), end)
        return StandIn(start, arguments, "_" * (arguments - start))
    if text in TYPEOF:
        return StandIn(start, end, "decltype")
    if text in ("unsigned", "signed", "long", "short") and after.text in ("(", "{"):
        return overwriting(start, end, "int")
    if after.text in ("{", "(") and is_identifier(text) and _lacks_equals(excerpt, before, token, after):
        return insertion(end, "=")
    if _is_part_of_string(before.text, text, after.text):
        return StandIn(start, end, '""')
    return overwriting(start, end) if _is_dispensable(excerpt, token, after) else None


def _is_bare_declaration(excerpt: Excerpt, first: Token, macros: MacroUses) -> bool:
    """As in `if (a) int b;`, which needs braces. Another word follows the first."""
    is_other = first.text in BEFORE_OPERAND or first.text in ("goto", "if") or macros.may_be_macro(first.text)
    return not is_other and excerpt.is_unbraced_body(first)


def _lacks_equals(excerpt: Excerpt, before: Token, word: Token, after: Token) -> bool:
    """As in `{.x{1}}` and `[x{1}] {}`."""
    variant = excerpt.variant
    if before.text == ".":
        return after.text == "{" and variant.previous_token(before.start)[0] in ("{", ",")
    opening = variant.enclosing(word.start) if before.text in ("[", ",", "&") else -1
    return (
        opening >= 0 and variant.code[opening] == "[" and excerpt.after_brackets(opening) in _AFTER_CAPTURES
    )


def _is_dispensable(excerpt: Excerpt, token: Token, after: Token) -> bool:
    if token.text == "typename":  # it stays in `template <typename T>`, and goes in `typename T::type()`
        return after.text == "::" or excerpt.variant.next_token(after.end)[0] in ("::", "<")
    return token.text in ("export", "__extension__") or (token.text, after.text) == ("extern", "template")


def _is_part_of_string(before: str, word: str, after: str) -> bool:
    """As in `"%" PRIu64` and `R"(a)"`, and not in `extern "C" T f();`."""
    is_beside_string = before.endswith('"') or after.startswith('"')
    is_declared = before == '" "' and not after.startswith('"') and after not in (",", ")", ";")
    return is_beside_string and is_identifier(word) and not is_declared


def _old_style_result(excerpt: Excerpt) -> Iterator[StandIn]:
    """`char *f(a) int a; {` is shown as `char f(a) int a; {`."""
    variant = excerpt.variant
    if (
        variant.previous_token(excerpt.blocks[0][0] - 1)[0] == ";"
        and not variant.block_at(excerpt.start).parent
    ):
        head = takewhile(lambda token: token.text != "(", excerpt.tokens)
        yield from (overwriting(token.start, token.end) for token in head if token.text == "*")


def _pastes(excerpt: Excerpt) -> Iterator[StandIn]:
    """`a ## b` is one word, and `#a` a string."""
    for before, token, after in excerpt.neighbours():
        if token.text == "##" and is_word(before.text) and is_word(f"_{after.text}") and after.text:
            yield StandIn(before.end, after.start, "_" * (after.start - before.end))
        elif token.text == "##":
            yield overwriting(token.start, token.end)
        elif token.text == "#" and after.text:
            yield StandIn(token.start, after.end, '"'.ljust(after.end - token.start - 1) + '"')


def _member_pointers(tokens: list[Token]) -> Iterator[StandIn]:
    """`int A<T>::*p` is shown as `int *p`."""
    for index, (colons, star) in enumerate(pairwise(tokens)):
        if (colons.text, star.text) == ("::", "*"):
            yield overwriting(tokens[_start_of_qualifier(tokens, index)].start, colons.end)


def _start_of_qualifier(tokens: list[Token], colons: int) -> int:
    """Which token starts the qualifier that ends with a `::`."""
    index = colons
    while index and tokens[index].text == "::":
        before, depth = index - 1, 0
        while before and (depth or tokens[before].text == ">"):
            depth += {">": 1, "<": -1}.get(tokens[before].text, 0)
            before -= 1
        if not is_identifier(tokens[before].text):
            break
        index = before - 1 if before and tokens[before - 1].text == "::" else before
    return index
