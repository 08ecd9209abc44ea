"""What the parser is shown in place of macros, and of the few things that its grammar lacks."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, Token, is_identifier, is_word, tokens, word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS, inner_blocks, simple_statement_end

_NONE = Token(-1, "")
_TYPEOF = ("typeof", "__typeof", "__typeof__")
_EXTENSIONS = (
    "asm",
    "__asm",
    "__asm__",
    "alignas",
    "_Alignas",
    "_Pragma",
    "_Noreturn",
    "restrict",
    "register",
)
_BEFORE_OPERAND = frozenset(
    "return case throw new delete sizeof else do and or not xor co_return co_yield co_await operator".split()  # noqa: SIM905
)
_AFTER_OPERAND = ("and", "or", "xor", "bitand", "bitor", "not_eq", "requires")
_MAX_GUESSES = 4


class StandIn(NamedTuple):
    """Text in place of a span of code. Where the span is the inside of brackets, that is parsed apart."""

    start: int
    end: int
    text: str = ""
    hides: bool = False


class MacroUse(NamedTuple):
    name: Token
    end: int  # after its arguments, if it has any
    opening: int | None
    before: str
    after: str

    @property
    def is_no_operand(self) -> bool:
        """Two operands never stand side by side, so next to a word it is a type, a name or an attribute."""
        before, after = self.before, self.after
        follows = before in (")", "]") or (is_word(before) and before not in _BEFORE_OPERAND)
        precedes = after in ("{", "~", "[") or (is_word(after) and after not in _AFTER_OPERAND)
        return (
            follows or precedes or (self.opening is not None and after in ("}", "(", "*", "::", "++", "--"))
        )


class Preparation:
    """The stand-ins for one run of statements, from the sure ones to guesses."""

    def __init__(self, variant: Variant, start: int, end: int) -> None:
        self._variant = variant
        self._macros = variant.source.codebase.macros
        blocks = inner_blocks(variant, start, end)
        self._blocks = [StandIn(block.open + 1, min(block.close, end), ";", True) for block in blocks]
        edges = [start, *(edge for block in self._blocks for edge in block[:2]), end]
        self._shown: list[Span] = list(zip(edges[::2], edges[1::2], strict=True))
        self.text = "".join(variant.code[first:last] for first, last in self._shown)

    def attempts(self) -> Iterator[list[StandIn]]:
        """Each is tried only if the one before leaves a flaw."""
        sure = self._sure()
        yield self._blocks + sure
        sure += self._grammar_gaps()
        yield self._blocks + sure
        # A list has statements too, where it holds a lambda.
        sure += (block._replace(text="") for block in self._blocks)
        yield sure
        yield sure
        yield sure + list(self._initialised_pointers())
        names = (
            use for use in self._macro_uses if use.after in ("<", "::") or _is_pointee(use)
        )  # `CAT(a, b)<T>`
        yield sure + [part for use in names for part in _blank(use)[1:]]
        for hidden in (self._macro_arguments(), self._brackets()):
            for attributes in self._attribute_guesses():
                yield sure + hidden + attributes

    @cached_property
    def _tokens(self) -> list[Token]:
        return [token for span in self._shown for token in tokens(self._variant.code, *span)]

    def _neighbours(self) -> Iterator[tuple[Token, Token, Token]]:
        padded = [_NONE, *self._tokens, _NONE]
        return zip(padded, padded[1:], padded[2:], strict=False)

    @cached_property
    def _macro_uses(self) -> list[MacroUse]:
        """The words that are or may be macros, other than those in the arguments of another."""
        variant, limit = self._variant, self._shown[-1][1]
        uses: list[MacroUse] = []
        for before, token, after in self._neighbours():
            is_nested = uses and token.start < uses[-1].end
            if is_nested or before.text in (".", "->", "::", "##") or after.text == "##":
                continue
            if self._is_macro_like(token.text):
                is_call = after.text == "(" and self._takes_arguments(token.text)
                end = min(variant.closing(after.start) + 1, limit) if is_call else token.end
                following, at = variant.next_token(end)
                opening = after.start if is_call else None
                uses.append(MacroUse(token, end, opening, before.text, following if at < limit else ""))
        return uses

    def _is_macro_like(self, word: str) -> bool:
        if word in _EXTENSIONS or word in _TYPEOF:
            return word not in _TYPEOF
        own = self._variant.macro
        is_parameter = own is not None and own.has_parameter(word)
        return is_identifier(word) and (
            is_parameter or word in self._macros or self._macros.may_decorate(word)
        )

    def _takes_arguments(self, word: str) -> bool:
        definitions = self._macros.definitions(word)
        return not definitions or any(macro.parameters is not None for macro in definitions)

    def _sure(self) -> list[StandIn]:
        """For code that would parse without a flaw, and wrongly."""
        text, words = self.text, word_set(self.text)
        found: list[StandIn] = []
        if (unclosed := text.count("{") - text.count("}")) > 0:  # a macro or a fragment may leave blocks open
            found.append(StandIn(self._shown[-1][1], self._shown[-1][1], "}" * unclosed))
        if "#" in text:
            found += self._pastes()
        if "::*" in text.replace(" ", ""):
            found += self._member_pointers()
        if "operator" in words and (macro := self._variant.macro):  # `operator OP(`, given `#define M(OP)`
            symbols = (
                b for a, b in pairwise(self._tokens) if a.text == "operator" and macro.has_parameter(b.text)
            )
            found += (StandIn(each.start, each.end, "+".ljust(len(each.text))) for each in symbols)
        if "->" in text and not words.isdisjoint(CLASS_KEYS):  # `[]() -> struct S {` defines no class
            keys = (
                key for arrow, key in pairwise(self._tokens) if arrow.text == "->" and key.text in CLASS_KEYS
            )
            found += (StandIn(key.start, key.end, " " * len(key.text)) for key in keys)
        has_class_key = not words.isdisjoint(CLASS_KEYS) and any(map(self._macros.may_decorate, words))
        first, at = self._variant.next_token(self._shown[0][0])
        if first in self._macros and self._starts_statement(first):
            use = self._macro_uses[0] if self._macro_uses else None
            found += (
                _blank(use) if use and use.name.start == at and use.after in ("(", "*", "++", "--") else ()
            )
        if has_class_key or "typedef" in words or self._macros.has_decoration(words):
            for use in filter(self._surely_decorates, self._macro_uses):
                found += _blank(use, ";" if self._is_unbraced_body(use) else "")
        return found

    def _starts_statement(self, name: str, callers: tuple[str, ...] = ()) -> bool:
        """Whether a macro is a loop's head or a statement, so that `EACH(p) *p = 0;` has no product."""
        for body in (macro.body for macro in self._macros.definitions(name) if name not in callers):
            first = body.next_token(0)[0]
            if first in ("for", "while", "if") or body.code.rstrip().endswith(";"):
                return True
            if self._starts_statement(first, (*callers, name)):
                return True
        return False

    def _is_unbraced_body(self, use: MacroUse) -> bool:
        """As in `if (a) LEAVE int b;`, where the macro has the `;`."""
        bodies = (macro.body.code.rstrip() for macro in self._macros.definitions(use.name.text))
        return self._follows_control(use.name) and any(body.endswith((";", "}")) for body in bodies)

    def _follows_control(self, token: Token) -> bool:
        variant = self._variant
        before, at = variant.previous_token(token.start)
        if before == ")":
            return variant.previous_token(max(variant.opening(at), 0))[0] in (
                "if",
                "for",
                "while",
                "constexpr",
            )
        return before in ("else", "do")

    def _surely_decorates(self, use: MacroUse) -> bool:
        """As in `class API Widget FINAL {` and `BEGIN_TRACE x = 1;`."""
        if (use.before, use.after) == ("(", "*") and use.opening is None:  # `typedef int (STDCALL *F)();`
            return "typedef" in self.text or self._macros.is_decoration(use.name.text)
        if self._macros.is_decoration(use.name.text):
            ends_head = use.opening is None and is_identifier(use.before) and use.after in ("{", ":")
            return ends_head or (is_word(use.after) and use.after not in ("else", "while"))
        if use.before not in CLASS_KEYS or not self._macros.may_decorate(use.name.text):
            return False
        if use.opening is not None:
            return True
        at = self._variant.next_token(use.end)[1]
        following = self._variant.next_token(at + len(use.after))[0]
        is_name = (
            is_identifier(use.after) and use.after != "final" and not self._macros.is_decoration(use.after)
        )
        return is_name and (following in ("{", ":", "::", "<", ";") or is_identifier(following))

    def _pastes(self) -> Iterator[StandIn]:
        """`a ## b` is one word, and `#a` a string."""
        for before, token, after in self._neighbours():
            if token.text == "##" and is_word(before.text) and after.text[:1].replace("_", "a").isalnum():
                yield StandIn(before.end, after.start, "_" * (after.start - before.end))
            elif token.text == "##":
                yield StandIn(token.start, token.end, "  ")
            elif token.text == "#" and after.text:
                yield StandIn(token.start, after.end, '"'.ljust(after.end - token.start - 1) + '"')

    def _member_pointers(self) -> Iterator[StandIn]:
        """`int A<T>::*p` is shown as `int *p`."""
        all_tokens = self._tokens
        for index, (colons, star) in enumerate(pairwise(all_tokens)):
            if (colons.text, star.text) == ("::", "*"):
                first = _start_of_qualifier(all_tokens, index)
                yield StandIn(
                    all_tokens[first].start, colons.end, " " * (colons.end - all_tokens[first].start)
                )

    def _grammar_gaps(self) -> Iterator[StandIn]:
        variant = self._variant
        is_using = self.text.split()[:1] == ["using"] and "=" not in self.text
        for before, token, after in self._neighbours():
            text, start, end = token.text, token.start, token.end
            if text in (".*", "->*") and before.text != "operator" and not is_identifier(after.text):
                yield StandIn(start, end, "%".ljust(len(text)))  # the grammar takes only a word after it
            elif text == "->*" and before.text != "operator":
                yield StandIn(start, end, ".* ")
            elif text == "operator" and before.text in (".", "->") and not is_word(after.text):
                arguments = variant.code.find("(", after.end)
                yield StandIn(start, max(arguments, end), "_" * (max(arguments, end) - start))
            elif text == "*" and after.text == "=":  # `void f(T* = 0)`
                yield StandIn(end, end, "_")
            elif (before.text, text, after.text) == ("<", "...", ">"):  # in arms that only Doxygen reads
                yield StandIn(start, end, "   ")
            elif text in _TYPEOF:
                yield StandIn(start, end, "decltype")
            elif text in ("unsigned", "signed", "long", "short") and after.text in ("(", "{"):
                yield StandIn(start, end, "int")
            elif text == "[" and after.text == "[":
                yield StandIn(start, variant.closing(start) + 1, " ")
            elif (
                is_word(after.text)
                and text not in _BEFORE_OPERAND
                and is_word(text)
                and self._follows_control(token)
            ):
                close = simple_statement_end(variant, start) + 1  # `if (a) int b;` needs braces
                if (
                    close <= self._shown[-1][1]
                    and not self._is_macro_like(text)
                    and text not in ("goto", "if")
                ):
                    yield from (StandIn(start, start, "{"), StandIn(close, close, "}"))
            elif text == "," and is_using and "<" not in self.text:
                yield StandIn(start, end, ";using ")
            elif (
                after.text in ("{", "(") and is_identifier(text) and self._lacks_equals(before, token, after)
            ):
                yield StandIn(end, end, "=")
            elif _is_part_of_string(before.text, text, after.text):
                yield StandIn(start, end, '""')
            elif text == "*" and after.text == "[" and "new" in self.text:  # as in `new char*[n]`
                yield StandIn(start, end, " ")
            elif _is_dispensable(before.text, text, after.text) and not self._opens_parameter(token):
                yield StandIn(start, end, " " * len(text))

    def _lacks_equals(self, before: Token, word: Token, after: Token) -> bool:
        """As in `{.x{1}}` and `[x{1}] {}`."""
        variant = self._variant
        if before.text == ".":
            return after.text == "{" and variant.previous_token(before.start)[0] in ("{", ",")
        opening = variant.enclosing(word.start) if before.text in ("[", ",", "&") else -1
        introduces = opening >= 0 and variant.code[opening] == "["
        return introduces and variant.next_token(variant.closing(opening) + 1)[0] in (
            "(",
            "{",
            "<",
            "mutable",
        )

    def _opens_parameter(self, token: Token) -> bool:
        """`typename` stays in `template <typename T>`, and goes in `typename T::type()`."""
        if token.text != "typename":
            return False
        word, at = self._variant.next_token(token.end)
        return word != "::" and self._variant.next_token(at + len(word))[0] not in ("::", "<")

    def _initialised_pointers(self) -> Iterator[StandIn]:
        """The grammar takes `T* p = (a.b);` and not `T* p(a.b);`."""
        for before, token, after in self._neighbours():
            is_top = after.text == "(" and self._variant.enclosing(token.start) < self._shown[0][0]
            if is_top and before.text in ("*", "&", "&&", "const") and is_identifier(token.text):
                yield StandIn(token.end, token.end, "=")

    def _macro_arguments(self) -> list[StandIn]:
        return [StandIn(use.opening + 1, use.end - 1, "_", True) for use in self._macro_uses if use.opening]

    def _brackets(self) -> list[StandIn]:
        """The insides of all outermost brackets, so that a flaw in one spoils no more than that."""
        variant = self._variant
        hidden: list[StandIn] = []
        for before, token, after in self._neighbours():
            is_declarator = after.text in ("*", "&") and self._is_followed_by_list(token)
            if token.text in "({" and before.text not in ("for", "operator") and not is_declarator:
                close = min(variant.closing(token.start), self._shown[-1][1])
                if after.start < close and not (hidden and token.start < hidden[-1].end):
                    hidden.append(StandIn(token.end, close, "_" if token.text == "(" else "", True))
        return hidden

    def _is_followed_by_list(self, token: Token) -> bool:
        variant = self._variant
        return token.text == "(" and variant.next_token(variant.closing(token.start) + 1)[0] in ("(", "[")

    def _attribute_guesses(self) -> Iterator[list[StandIn]]:
        """Of `API RESULT f() UNUSED`, at most one of the macro-like words is the type or the name."""
        yield []
        macros = self._macros
        uses = [use for use in self._macro_uses if use.is_no_operand]
        sure = [use for use in uses if macros.is_decoration(use.name.text) or use.name.text in _EXTENSIONS]
        others = [use for use in uses if use not in sure]
        leading = [use for use in others if is_word(use.after)]
        ranked = sorted(
            [*reversed(leading), *(use for use in others if use not in leading)], key=_is_reserved
        )
        for kept in (others, *([use] for use in ranked[:_MAX_GUESSES]), []):
            blanked = [part for use in uses if use not in kept for part in _blank(use)]
            yield blanked
            # A macro of the root that decorates nothing may make a type, as in `POINTER_TO(int) p;`.
            if types := [
                use for use in kept if use.opening and use.name.text in macros and is_word(use.after)
            ]:
                yield blanked + [part for use in types for part in _blank(use)[1:]]


def _blank(use: MacroUse, text: str = "") -> list[StandIn]:
    name, opening, end = use.name, use.opening, use.end
    word = StandIn(name.start, name.end, text.ljust(len(name.text)))
    if opening is None:
        return [word]
    return [
        word,
        StandIn(opening, opening + 1, " "),
        StandIn(opening + 1, end - 1, "", True),
        StandIn(end - 1, end, " "),
    ]


def _is_pointee(use: MacroUse) -> bool:
    """As in `void f(const ELEMENT(T)* p)`."""
    return use.after in ("*", "&", "&&") and use.before in (
        "const",
        "volatile",
        "static",
        "typedef",
        "inline",
    )


def _is_reserved(use: MacroUse) -> bool:
    return use.name.text.startswith("__")


def _is_dispensable(before: str, word: str, after: str) -> bool:
    """Whether the tree has the same shape without a word that the grammar does not take there."""
    if word in ("typename", "export", "__extension__") or (word, after) == ("extern", "template"):
        return True
    return word == "else" and not before


def _is_part_of_string(before: str, word: str, after: str) -> bool:
    """As in `"%" PRIu64` and `R"(a)"`."""
    is_beside_string = before.endswith('"') or after.startswith('"')
    is_declared = before == '" "' and not after.startswith('"') and after not in (",", ")", ";")
    return is_beside_string and is_identifier(word) and not is_declared and word not in KEYWORDS


def _start_of_qualifier(all_tokens: list[Token], colons: int) -> int:
    """Which token starts the qualifier that ends with a `::`."""
    index = colons
    while index and all_tokens[index].text == "::":
        before, depth = index - 1, 0
        while before and (depth or all_tokens[before].text == ">"):
            depth += {">": 1, "<": -1}.get(all_tokens[before].text, 0)
            before -= 1
        if not is_identifier(all_tokens[before].text):
            break
        index = before - 1 if before and all_tokens[before - 1].text == "::" else before
    return index
