"""Stand-ins for C++ that tree-sitter's grammar lacks or misreads. Each leaves the tree its shape."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word, word_set
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND, Excerpt, StandIn, insertion, overwriting
from kpsmigrate.cpp.syntax.macro_uses import TYPEOF, MacroUses
from kpsmigrate.cpp.syntax.member_gaps import (
    end_of_type,
    for_destructor_names,
    for_member_pointers,
    for_operator_names,
)
from kpsmigrate.cpp.syntax.old_style import for_implicit_int, for_old_style_result
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS, simple_statement_end

_OPEN_ENDS = ("+", "-", "/", "|", "&&", "||", "=", "==", "!=")
_AFTER_CAPTURES = ("(", "{", "<", "mutable")
_MARKS = ("*", "&", "&&")
_FUNCTION_QUALIFIERS = ("const", "volatile", "&", "&&", "noexcept", "throw")
_NO_STATEMENTS = ("using", "typedef", "namespace")
_ACCESS = ("public", "protected", "private")
_SPELLED_OUT = {"and": "&&", "compl": "~", "and_eq": "&=", "or_eq": "|=", "xor_eq": "^="}


def for_misreadings(excerpt: Excerpt) -> Iterator[StandIn]:
    """These cannot wait for a flaw, since the parser may see none."""
    text, words = excerpt.text, excerpt.words
    if (unclosed := text.count("{") - text.count("}")) > 0:  # a macro or a fragment may leave blocks open
        yield insertion(excerpt.end, "}" * unclosed)
    if "else" in words and (first := excerpt.tokens[0]).text == "else":  # it would pass for a type
        yield overwriting(first.start, first.end)
    if excerpt.blocks and excerpt.variant.source.path.endswith(".c") and ";" in text.partition("{")[0]:
        yield from for_old_style_result(excerpt)
    if ":" in text and not words.isdisjoint(_NO_STATEMENTS):
        yield from _labelled_declaration(excerpt)
    if "#" in text:
        yield from _pastes(excerpt)
    if "*" in text:
        yield from for_member_pointers(excerpt)
    if ".*" in text or "->*" in text:
        yield from _applied_member_pointers(excerpt)
    if "bitand" in words:  # `T bitand a = b;` would pass for an expression
        yield from (StandIn(each.start, each.end, "&") for each in excerpt.tokens if each.text == "bitand")
    if "operator" in words:  # `operator<(a)` would pass for a comparison
        yield from for_operator_names(excerpt)
    if "->" in text and not words.isdisjoint(CLASS_KEYS):
        for before, token in pairwise(excerpt.tokens):
            if before.text == "->" and token.text in CLASS_KEYS:  # `[]() -> struct S {` defines no class
                yield overwriting(token.start, token.end)


def _labelled_declaration(excerpt: Excerpt) -> Iterator[StandIn]:
    """The grammar has no `again: using namespace n;`, so the label gets an empty statement."""
    variant = excerpt.variant
    label, at = variant.next_token(excerpt.start)
    colon, at = variant.next_token(at + len(label))
    if colon == ":" and is_identifier(label) and variant.next_token(at + 1)[0] in _NO_STATEMENTS:
        yield insertion(at + 1, ";")


def for_gaps(excerpt: Excerpt, macros: MacroUses) -> Iterator[StandIn]:
    first = excerpt.tokens[0].text if excerpt.tokens else ""
    is_using_list = first == "using" and "=" not in excerpt.text and "<" not in excerpt.text
    yield from for_destructor_names(excerpt)
    if "template" in excerpt.words:
        yield from _default_types(excerpt.tokens)
    if excerpt.variant.source.path.endswith(".c"):
        yield from for_implicit_int(excerpt, macros)
    if "typedef" in excerpt.words:
        yield from _function_qualifiers(excerpt)
    for before, token, after in excerpt.neighbours():
        if token.text == "," and is_using_list:
            yield StandIn(token.start, token.end, ";using ")
        elif token.text == "..." and (before.text == "}" or (first == "using" and after.text == ";")):
            yield overwriting(token.start, token.end)
        elif not is_word(token.text):
            yield from _for_punctuation(excerpt, before, token, after)
        elif token.text == "throw" and before.text in ("?", ":") and "?" in excerpt.text:
            # An assignment has the precedence of the `throw` in `a ? b : throw c`.
            yield overwriting(token.start, token.end, "_____")
            yield from () if after.text in (":", ";", ")") else [insertion(token.end, "=")]
        elif stand_in := _for_word(excerpt, before, token, after):
            yield stand_in
        elif is_word(after.text) and _is_bare_declaration(excerpt, token, macros):
            close = simple_statement_end(excerpt.variant, token.start) + 1
            yield from (insertion(token.start, "{"), insertion(close, "}")) if close <= excerpt.end else ()


def for_initialised_pointers(excerpt: Excerpt) -> Iterator[StandIn]:
    """The grammar takes `T* p = (a.b);` and not `T* p(a.b);`."""
    for before, token, after in excerpt.neighbours():
        is_top = after.text == "(" and excerpt.variant.enclosing(token.start) < excerpt.start
        if is_top and before.text in (*_MARKS, "const") and is_identifier(token.text):
            is_whole = excerpt.after_brackets(after.start) in (";", ",", "")  # `(int) OVERRIDE` is no cast
            yield from [insertion(token.end, "=")] if is_whole else ()


def for_access_macro(excerpt: Excerpt) -> list[StandIn]:
    """As in `PRIVATE_UNLESS_TESTED: int a;` and `signals: void f();`. In a function, that is a label."""
    words = list(takewhile(lambda token: is_identifier(token.text), excerpt.tokens))
    is_label = words and excerpt.variant.next_token(words[-1].end)[0] == ":"
    return [StandIn(words[0].start, words[-1].end, "public")] if is_label else []


def _applied_member_pointers(excerpt: Excerpt) -> Iterator[StandIn]:
    """Only `.*` before a word is known, and `a.*b[i]` would pass for `(a.*b)[i]`."""
    for before, token, after in excerpt.neighbours():
        if token.text in (".*", "->*") and before.text != "operator":
            goes_on = excerpt.variant.next_token(max(after.end, 0))[0] in ("[", "(", ".", "->", "::")
            yield overwriting(
                token.start, token.end, ".*" if is_identifier(after.text) and not goes_on else "%"
            )


def _for_punctuation(excerpt: Excerpt, before: Token, token: Token, after: Token) -> Iterator[StandIn]:
    text, start, end = token.text, token.start, token.end
    if _lacks_operand(excerpt, token):
        yield insertion(start if text == "," else end, "_")
    elif (text, after.text) == ("*", "="):  # `void f(T* = 0)`
        yield insertion(end, "_")
    elif (text, after.text) == ("=", "delete") and excerpt.variant.next_token(after.end)[0] == ";":
        yield overwriting(start, after.end)  # it is known only in a class
    elif text == ">=" and before.text != "operator":  # in template arguments, it would close them
        yield overwriting(start, end, "<=")
    elif (before.text, text) == ("delete", "[") and excerpt.token_before(before) != "operator":
        yield overwriting(start, after.end)
    elif text == "=" and before.text.isdigit() and excerpt.token_before(before) == ":":
        yield overwriting(start, end, "+")  # `int a : 1 = 0;`
    elif text == "...":
        yield from _for_ellipsis(excerpt, before, token, after)
    elif _ends_new_type(excerpt, token, after):
        yield overwriting(start, end)
    elif (text, after.text) == ("[", "["):
        yield StandIn(start, excerpt.variant.closing(start) + 1, " ")


def _for_ellipsis(excerpt: Excerpt, before: Token, token: Token, after: Token) -> Iterator[StandIn]:
    """As in `template <...>`, `int (&...a)[N]` and `void f(const char* format...)`."""
    earlier, at = excerpt.variant.previous_token(max(before.start, 0))
    if (before.text, after.text) == ("<", ">") or (before.text in _MARKS and earlier in ("(", "::")):
        yield overwriting(token.start, token.end)
    elif is_identifier(before.text) and after.text == ")":
        kind = excerpt.variant.previous_token(at)[0] if earlier in _MARKS else earlier
        is_type = is_word(kind) and kind not in BEFORE_OPERAND
        if is_type and not (earlier in _MARKS and is_identifier(kind)):  # `a * b...` is a pack
            yield insertion(token.start, ",")


def _function_qualifiers(excerpt: Excerpt) -> Iterator[StandIn]:
    """The grammar takes none after the parameters of a typedef, as in `typedef int (A::*F)() const;`."""
    variant = excerpt.variant
    for close in (token for token in excerpt.tokens if token.text == ")"):
        end = close.end
        while (following := variant.next_token(end))[0] in _FUNCTION_QUALIFIERS:
            word, end = following[0], following[1] + len(following[0])
            if word in ("throw", "noexcept") and (opening := variant.next_token(end))[0] == "(":
                end = variant.closing(opening[1]) + 1
        # What a condition names must stay in the tree.
        is_bare = not any(map(is_identifier, word_set(variant.code[close.end : end])))
        if end > close.end and is_bare and following[0] in (";", ",", ")", ""):
            yield overwriting(close.end, end)


def _default_types(tokens: list[Token]) -> Iterator[StandIn]:
    """The grammar takes only a name there, so `class T = U*` is shown as `class T = _<U*>`."""
    for index, token in enumerate(tokens):
        if token.text == "=" and {"class", "typename"} & {each.text for each in tokens[index - 2 : index]}:
            last = tokens[end_of_type(tokens, index, (",", ">", ";"))]
            if last.text in (*_MARKS, ")", "]", "const"):
                yield from (insertion(tokens[index + 1].start, " _<"), insertion(last.end, ">"))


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
    if text in TYPEOF:
        return StandIn(start, end, "decltype")
    if (text, after.text) == ("enum", ":"):
        return insertion(end, " _")
    if text == "consteval" and before.text in ("if", "!"):
        return overwriting(start if before.text == "if" else before.start, end, "(_)")
    if text in _SPELLED_OUT:
        return StandIn(start, end, _SPELLED_OUT[text])
    if text in ("unsigned", "signed", "long", "short") and after.text in ("(", "{"):
        return overwriting(start, end, "int")
    if (text, after.text) == ("_Atomic", "("):  # the grammar for C knows a macro that makes a type
        return overwriting(start, end, "_______")
    if (text, after.text) == ("switch", "(") and excerpt.after_brackets(after.start) != "{":
        return overwriting(start, end, "while")
    if (text, after.text) == ("decltype", "(") and _needs_name(excerpt, before, after):
        return insertion(excerpt.variant.closing(after.start) + 1, "::_")
    if _is_dispensable(excerpt, before, token, after):
        return overwriting(start, end)
    return _for_name(excerpt, before, token, after) if is_identifier(text) else None


def _for_name(excerpt: Excerpt, before: Token, token: Token, after: Token) -> StandIn | None:
    if after.text in ("{", "(") and _lacks_equals(excerpt, before, token, after):
        return insertion(token.end, "=")
    if (before.text, after.text) == ("if", "(") or (before.text in _ACCESS and after.text == ":"):
        return overwriting(token.start, token.end)  # as in `if CONSTEXPR (a)` and `public slots:`
    is_in_string = _is_part_of_string(excerpt, before, after)
    return StandIn(token.start, token.end, '""') if is_in_string else None


def _needs_name(excerpt: Excerpt, before: Token, opening: Token) -> bool:
    """The grammar takes a `decltype` neither as a base nor as the type of `decltype(a){b}`."""
    following = excerpt.after_brackets(opening.start)
    is_operand = before.text == "return" or not (is_word(before.text) or before.text in ("", "->", ">"))
    if is_operand and following in ("(", "{"):
        return True
    is_item = before.text in (":", ",", "virtual", *_ACCESS) and following in (",", "{")
    is_outermost = excerpt.variant.enclosing(opening.start) < excerpt.start
    return is_item and is_outermost and not excerpt.words.isdisjoint(CLASS_KEYS)


def _is_bare_declaration(excerpt: Excerpt, first: Token, macros: MacroUses) -> bool:
    """As in `if (a) int b;`, which needs braces. Another word follows the first."""
    is_other = first.text in BEFORE_OPERAND or first.text in ("goto", "if") or macros.may_be_macro(first.text)
    return not is_other and excerpt.is_unbraced_body(first)


def _lacks_equals(excerpt: Excerpt, before: Token, word: Token, after: Token) -> bool:
    """As in `{.x{1}}` and `[x{1}] {}`."""
    variant = excerpt.variant
    if before.text == ".":
        return after.text == "{" and excerpt.token_before(before) in ("{", ",")
    opening = variant.enclosing(word.start) if before.text in ("[", ",", "&") else -1
    return (
        opening >= 0 and variant.code[opening] == "[" and excerpt.after_brackets(opening) in _AFTER_CAPTURES
    )


def _is_dispensable(excerpt: Excerpt, before: Token, token: Token, after: Token) -> bool:
    if token.text == "typename":  # it stays in `template <typename T>`, and goes in `typename T::type()`
        return after.text == "::" or excerpt.variant.next_token(after.end)[0] in ("::", "<")
    if token.text in ("const", "volatile"):
        return before.text in ("new", "=")
    if token.text == "inline":
        return after.text == "friend"
    return token.text in ("export", "__extension__") or (token.text, after.text) == ("extern", "template")


def _is_part_of_string(excerpt: Excerpt, before: Token, after: Token) -> bool:
    """Of the word between two tokens, as in `"%" PRIu64` and `R"(a)"`, and not in `extern "C" T f();`."""
    if after.text.startswith('"'):
        return True
    return before.text.endswith('"') and excerpt.token_before(before) not in ("extern", "operator")


def _pastes(excerpt: Excerpt) -> Iterator[StandIn]:
    """`a ## b` is one word, and `#a` a string."""
    for before, token, after in excerpt.neighbours():
        if token.text == "##" and is_word(before.text) and is_word(f"_{after.text}") and after.text:
            yield StandIn(before.end, after.start, "_" * (after.start - before.end))
        elif token.text == "##":
            yield overwriting(token.start, token.end)
        elif token.text == "#" and after.text:
            yield StandIn(token.start, after.end, '"'.ljust(after.end - token.start - 1) + '"')
