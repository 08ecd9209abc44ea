"""Stand-ins for macros, which the grammar knows nothing of."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word, word_set
from kpsmigrate.cpp.preprocess.macro_table import TYPE_KEYWORDS
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND, Excerpt, StandIn, overwriting
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS

TYPEOF = ("typeof", "__typeof", "__typeof__")
_EXTENSIONS = frozenset(
    [
        "asm",
        "__asm",
        "__asm__",
        "alignas",
        "_Alignas",
        "_Pragma",
        "_Noreturn",
        "_Complex",
        "complex",
        "restrict",
        "register",
    ]
)
_AFTER_OPERAND = ("and", "or", "xor", "bitand", "bitor", "not_eq", "requires")
_BEFORE_PARAMETER = ("(", ",", "const")
_AFTER_PARAMETER = (",", ")", "=")
_MAX_GUESSES = 4


def _ends_in_capitals(word: str) -> bool:
    """As `PyObject_HEAD` does."""
    _, separator, last = word.rpartition("_")
    return bool(separator) and len(last) > 2 and last.isupper()


class _Use(NamedTuple):
    name: Token
    end: int  # after its arguments, if it has any
    opening: int | None
    before: str
    after: str

    @property
    def is_no_operand(self) -> bool:
        """Two operands never stand side by side, so next to a word it is a type, a name or an attribute."""
        before, after = self.before, self.after
        follows = before in (")", "]") or (is_word(before) and before not in BEFORE_OPERAND)
        precedes = after in ("{", "~", "[") or (is_word(after) and after not in _AFTER_OPERAND)
        may_be_statement = self.opening is not None and after in ("}", "(", "*", "::", "++", "--")
        return follows or precedes or may_be_statement

    @property
    def follows_type(self) -> bool:
        is_in_head = self.after in ("{", ":") or is_word(self.after)
        ends_type = self.before in ("*", "&", "&&", ">") or (
            is_word(self.before) and self.before not in BEFORE_OPERAND
        )
        return is_in_head and ends_type

    @property
    def may_be_reserved_name(self) -> bool:
        """Standard libraries spell all their names as `__first` is."""
        word = self.name.text
        is_name = word.startswith("__") and word.islower() and not word.endswith("__")
        return (
            is_name and self.before not in ("", ")") and (self.opening is not None or not is_word(self.after))
        )

    def blanked(self, text: str = "") -> list[StandIn]:
        """The text goes in the place of its last token."""
        *parts, last = overwriting(self.name.start, self.name.end), *self.as_word()
        return [*parts, overwriting(last.start, last.end, text)]

    def as_word(self) -> list[StandIn]:
        """Leaves its name, and has its arguments parsed apart."""
        if self.opening is None:
            return []
        inside = StandIn(self.opening + 1, self.end - 1, hides=True)
        return [overwriting(self.opening, inside.start), inside, overwriting(inside.end, self.end)]


class MacroUses:
    """The words of an excerpt that are or may be macros, other than those in the arguments of another."""

    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt, self._variant = excerpt, excerpt.variant
        self._macros = excerpt.variant.source.codebase.macros

    def may_be_macro(self, word: str) -> bool:
        if word in _EXTENSIONS or word in TYPEOF:
            return word in _EXTENSIONS
        own = self._variant.macro
        is_parameter = own is not None and own.has_parameter(word)
        return is_identifier(word) and (
            is_parameter or word in self._macros or self._macros.may_decorate(word) or _ends_in_capitals(word)
        )

    def sure(self) -> Iterator[StandIn]:
        """For code that would parse without a flaw, and wrongly."""
        macros, words = self._macros, self._excerpt.words
        first, at = self._variant.next_token(self._excerpt.start)
        if first in macros and self._starts_statement(first):
            for use in self._uses[:1]:
                yield from (
                    use.blanked() if use.name.start == at and use.after in ("(", "*", "++", "--") else ()
                )
        if "namespace" in words and "(" in self._excerpt.text:  # `inline namespace CAT(v, 1) {`
            names = (use for use in self._uses if (use.before, use.after) == ("namespace", "{"))
            yield from (
                part for use in names if not self._is_decoration(use.name.text) for part in use.as_word()
            )
        may_mark_class = not words.isdisjoint(CLASS_KEYS) and any(map(macros.may_decorate, words))
        yield from self._around_names() if macros.has_wrapper(words) else ()
        if (
            may_mark_class
            or not words.isdisjoint(("typedef", "__attribute__"))
            or macros.has_decoration(words)
        ):
            for use in filter(self._surely_decorates, self._uses):
                yield from use.blanked(";" if self._is_whole_body(use) else "")

    def _around_names(self) -> Iterator[StandIn]:
        """`int UNUSED(x)` is shown as `int x`."""
        for use in self._uses:
            if use.opening is not None and self._macros.has_wrapper({use.name.text}):
                yield from (overwriting(use.name.start, use.opening + 1), overwriting(use.end - 1, use.end))

    def as_types(self) -> list[StandIn]:
        """As in `CAT(a, b)<T> x`, `void f(ELEMENT(T)* p)` and `ElfW(Addr) a;`."""
        uses = [use for use in self._uses if use.after in ("<", "::", "*", "&", "&&")]
        return [part for use in (*uses, *self._calls_before_names()) for part in use.as_word()]

    def _calls_before_names(self) -> Iterator[_Use]:
        """Not that of `EACH(a) b = c;`, which may be the head of a loop."""
        variant = self._variant
        for before, token, after in self._excerpt.neighbours():
            if after.text != "(" or not is_identifier(token.text) or self._is_decoration(token.text):
                continue
            end = variant.closing(after.start) + 1
            name, at = variant.next_token(min(end, self._excerpt.end))
            is_name = (
                is_identifier(name) and name not in ("final", "override") and not self.may_be_macro(name)
            )
            ends = _AFTER_PARAMETER if before.text in _BEFORE_PARAMETER else (";",)
            if is_name and at < self._excerpt.end and variant.next_token(at + len(name))[0] in ends:
                yield _Use(token, end, after.start, before.text, name)

    def as_operators(self) -> list[StandIn]:
        """As in `#define APPLY(op) return a op b;` and `2 TIMES a`."""
        symbols = ((use.name, self._operator_for(use.name)) for use in self._uses)
        return [StandIn(word.start, word.end, f" {symbol} ") for word, symbol in symbols if symbol]

    def _operator_for(self, word: Token) -> str:
        """Empty unless a word stands for one. Any will do for a parameter."""
        variant = self._variant
        if bodies := [macro.body.code.strip() for macro in self._macros.definitions(word.text)]:
            return "" if bodies[0].strip("+-*/%&|^<>=!") or not self._joins(word) else bodies[0]
        if not variant.macro or not variant.macro.has_parameter(word.text) or not self._joins(word):
            return ""
        earlier = variant.code[self._excerpt.start : word.start]
        return "%" if "=" in earlier or "return" in word_set(earlier) else ""

    def _joins(self, word: Token) -> bool:
        """Whether it stands between two operands."""
        before, after = self._variant.previous_token(word.start)[0], self._variant.next_token(word.end)[0]
        ends_operand = before in (")", "]") or is_identifier(before) or before[:1].isdigit()
        return ends_operand and (after == "(" or is_word(after) or after.isdigit())

    def arguments(self) -> list[StandIn]:
        """But for those that follow a type, as the parameters of `void GEMM(Matrix& a)` do."""
        calls = (use for use in self._uses if use.name.text in self._macros or not use.follows_type)
        return [StandIn(use.opening + 1, use.end - 1, "_", hides=True) for use in calls if use.opening]

    def attribute_guesses(self) -> Iterator[list[StandIn]]:
        """Of `API RESULT f() UNUSED`, at most one of the macro-like words is the type or the name."""
        yield []
        uses = [use for use in self._uses if use.is_no_operand and not self._is_type_or_name(use)]
        doubtful = [use for use in uses if not self._is_decoration(use.name.text)]
        leading = [use for use in doubtful if is_word(use.after)]
        likeliest = [*reversed(leading), *(use for use in doubtful if not is_word(use.after))]
        likeliest.sort(key=lambda use: use.name.text.startswith("__"))
        singles = [{use} for use in likeliest[:_MAX_GUESSES]]
        reserved = {use for use in doubtful if use.may_be_reserved_name}
        beside_reserved = [*(reserved | single for single in singles), reserved] if reserved else []
        for kept in (set(doubtful), *beside_reserved, *singles, set()):
            blanked = [part for use in uses if use not in kept for part in use.blanked()]
            yield blanked
            # A macro of the root that decorates nothing may make a type, as in `POINTER_TO(int) p;`.
            types = (use for use in leading if use in kept and use.name.text in self._macros)
            yield blanked + [part for use in types for part in use.as_word()]

    @cached_property
    def _uses(self) -> list[_Use]:
        variant, limit = self._variant, self._excerpt.end
        uses: list[_Use] = []
        for before, token, after in self._excerpt.neighbours():
            is_nested = uses and token.start < uses[-1].end
            if is_nested or before.text in (".", "->", "::", "##") or after.text == "##":
                continue
            if self.may_be_macro(token.text):
                opening = after.start if after.text == "(" and self._takes_arguments(token.text) else None
                end = token.end if opening is None else min(variant.closing(opening) + 1, limit)
                following, at = variant.next_token(end)
                uses.append(_Use(token, end, opening, before.text, following if at < limit else ""))
        return uses

    def _is_type_or_name(self, use: _Use) -> bool:
        """As both words of `void f(INDEX SIZE)` are, since the parameter has no others."""
        if use.opening is not None or self._is_decoration(use.name.text):
            return False
        variant = self._variant
        if use.before in _BEFORE_PARAMETER and is_identifier(use.after):
            name_end = variant.next_token(use.end)[1] + len(use.after)
            return variant.next_token(name_end)[0] in _AFTER_PARAMETER
        earlier = variant.previous_token(variant.previous_token(use.name.start)[1])[0]
        follows_type = is_identifier(use.before) and earlier in (*_BEFORE_PARAMETER, "::")
        follows_keyword = use.before in TYPE_KEYWORDS or use.before in ("typename", "class")
        return (follows_type or follows_keyword) and use.after in (*_AFTER_PARAMETER, ">", "")

    def _takes_arguments(self, word: str) -> bool:
        definitions = self._macros.definitions(word)
        return not definitions or any(macro.parameters is not None for macro in definitions)

    def _is_decoration(self, word: str) -> bool:
        return word in _EXTENSIONS or self._macros.is_decoration(word)

    def _starts_statement(self, name: str, callers: tuple[str, ...] = ()) -> bool:
        """Whether a macro is a loop's head or a statement, so that `EACH(p) *p = 0;` has no product."""
        for body in (macro.body for macro in self._macros.definitions(name) if name not in callers):
            first = body.next_token(0)[0]
            if first in ("", "for", "while", "if", "_Pragma", "__pragma") or body.code.rstrip().endswith(";"):
                return True
            if self._starts_statement(first, (*callers, name)):
                return True
        return False

    def _is_whole_body(self, use: _Use) -> bool:
        """As in `if (a) LEAVE int b;`, where the macro has the `;`."""
        bodies = (macro.body.code.rstrip() for macro in self._macros.definitions(use.name.text))
        return self._excerpt.is_unbraced_body(use.name) and any(body.endswith((";", "}")) for body in bodies)

    def _surely_decorates(self, use: _Use) -> bool:
        """As in `class API Widget FINAL {` and `BEGIN_TRACE x = 1;`."""
        macros = self._macros
        if self._operator_for(use.name):
            return False
        if (use.before, use.after) == ("(", "*") and use.opening is None:  # `typedef int (STDCALL *F)();`
            return "typedef" in self._excerpt.words or macros.is_decoration(use.name.text)
        if macros.is_decoration(use.name.text) or use.name.text == "__attribute__":
            follows_name = (
                use.opening is None and is_identifier(use.before) and use.after in ("{", ":", ",", ")")
            )
            return follows_name or (is_word(use.after) and use.after not in ("else", "while"))
        if use.before not in CLASS_KEYS or not macros.may_decorate(use.name.text):
            return False
        if use.opening is not None:
            return True
        at = self._variant.next_token(use.end)[1]
        following = self._variant.next_token(at + len(use.after))[0]
        is_name = is_identifier(use.after) and use.after != "final" and not macros.is_decoration(use.after)
        return is_name and (following in ("{", ":", "::", "<", ";") or is_identifier(following))
