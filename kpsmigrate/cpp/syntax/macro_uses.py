"""The macros of an excerpt, which the grammar knows nothing of, and the stand-ins for them that are sure."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word, word_set
from kpsmigrate.cpp.syntax.excerpts import Excerpt, StandIn, overwriting
from kpsmigrate.cpp.syntax.pointer_declarators import has_parameters, may_hold_pointer
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS, has_statements

TYPEOF = ("typeof", "__typeof", "__typeof__")
_EXTENSIONS = frozenset(
    """asm __asm __asm__ alignas _Alignas _Pragma _Noreturn _Complex complex restrict
    register""".split()  # noqa: SIM905
)
_AFTER_PARAMETERS = ("const", "volatile", "noexcept", "throw", "override", "final", "requires", "try")
_PRAGMAS = ("_Pragma", "__pragma")


def ends_in_capitals(word: str) -> bool:
    """As `PyObject_HEAD` does."""
    _, separator, last = word.rpartition("_")
    return bool(separator) and len(last) > 2 and last.isupper()


class Use(NamedTuple):
    name: Token
    end: int  # after its arguments, if it has any
    opening: int | None
    before: str
    after: str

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
            is_parameter or word in self._macros or self._macros.may_decorate(word) or ends_in_capitals(word)
        )

    def sure(self) -> Iterator[StandIn]:
        """For code that would parse without a flaw, and wrongly."""
        macros, words = self._macros, self._excerpt.words
        first, at = self._variant.next_token(self._excerpt.start)
        for use in self.all[:1] if first in macros and macros.starts_statement(first) else ():
            if use.name.start == at and use.after in ("(", "*", "++", "--"):
                yield from use.blanked()
        for use in self.all if "namespace" in words and "(" in self._excerpt.text else ():
            if (use.before, use.after) == ("namespace", "{") and not self.is_decoration(use.name.text):
                yield from use.as_word()  # `inline namespace CAT(v, 1) {`
        for use in () if words.isdisjoint(_PRAGMAS) else self.all:
            yield from use.blanked() if use.name.text in _PRAGMAS else ()
        if macros.may_decorate(first):
            yield from self._before_another_call(at)
        may_mark_class = not words.isdisjoint(CLASS_KEYS) and any(map(macros.may_decorate, words))
        yield from self._around_names() if macros.has_wrapper(words) else ()
        if (
            may_mark_class
            or not words.isdisjoint(("typedef", "__attribute__"))
            or macros.has_decoration(words)
        ):
            for use in filter(self._surely_decorates, self.all):
                yield from use.blanked(";" if self._is_whole_body(use) else "")

    def _before_another_call(self, start: int) -> Iterator[StandIn]:
        """C's grammar takes `USE(a) USE(b) T x;` for a function `USE` with two attributes."""
        calls: list[Use] = []
        for use in self.all:
            if use.opening is None or use.name.start != start:
                break
            calls.append(use)
            start = self._variant.next_token(use.end)[1]
        following = calls[-1].after if calls else ""
        if is_word(following) and not self.may_be_macro(following) and following not in _AFTER_PARAMETERS:
            yield from (part for use in calls[:-1] for part in use.blanked())

    def _around_names(self) -> Iterator[StandIn]:
        """`int UNUSED(x)` is shown as `int x`."""
        for use in self.all:
            if use.opening is not None and self._macros.has_wrapper({use.name.text}):
                yield from (overwriting(use.name.start, use.opening + 1), overwriting(use.end - 1, use.end))

    def operator_for(self, word: Token) -> str:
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

    @cached_property
    def all(self) -> list[Use]:
        variant, limit = self._variant, self._excerpt.end
        uses: list[Use] = []
        for before, token, after in self._excerpt.neighbours():
            is_nested = uses and token.start < uses[-1].end
            if is_nested or before.text in (".", "->", "::", "##") or after.text == "##":
                continue
            if self.may_be_macro(token.text):
                opening = (
                    after.start
                    if after.text == "(" and self._takes_arguments(token.text, after.start)
                    else None
                )
                end = token.end if opening is None else min(variant.closing(opening) + 1, limit)
                following, at = variant.next_token(end)
                uses.append(Use(token, end, opening, before.text, following if at < limit else ""))
        return uses

    def _takes_arguments(self, word: str, opening: int) -> bool:
        if definitions := self._macros.definitions(word):
            return any(macro.parameters is not None for macro in definitions)
        return not may_hold_pointer(self._variant, opening)  # `BOOL (*f)(int)`

    def is_decoration(self, word: str) -> bool:
        return word in _EXTENSIONS or self._macros.is_decoration(word)

    def _is_whole_body(self, use: Use) -> bool:
        """As in `if (a) LEAVE int b;`, where the macro has the `;`."""
        bodies = (macro.body.code.rstrip() for macro in self._macros.definitions(use.name.text))
        return self._excerpt.is_unbraced_body(use.name) and any(body.endswith((";", "}")) for body in bodies)

    def _surely_decorates(self, use: Use) -> bool:
        """As in `class API Widget FINAL {` and `BEGIN_TRACE x = 1;`."""
        macros = self._macros
        if self.operator_for(use.name):
            return False
        if (use.before, use.after) == ("(", "*") and use.opening is None:  # `typedef int (STDCALL *F)();`
            return "typedef" in self._excerpt.words or macros.is_decoration(use.name.text)
        if macros.is_decoration(use.name.text) or use.name.text == "__attribute__":
            follows_name = (
                use.opening is None and is_identifier(use.before) and use.after in ("{", ":", ",", ")")
            )
            follows_star = use.opening is None and (use.before, use.after) == ("*", "(")
            return follows_name or follows_star or (is_word(use.after) and use.after not in ("else", "while"))
        if not macros.may_decorate(use.name.text):
            return False
        if use.before not in CLASS_KEYS:
            return self._follows_class_name(use)
        if use.opening is not None:
            return True
        at = self._variant.next_token(use.end)[1]
        following = self._variant.next_token(at + len(use.after))[0]
        is_name = is_identifier(use.after) and use.after != "final" and not macros.is_decoration(use.after)
        return is_name and (following in ("{", ":", "::", "<", ";") or is_identifier(following))

    def _follows_class_name(self, use: Use) -> bool:
        """As in `class Widget DECL_FINAL {`. `struct Point ORIGIN {1, 2};` declares a variable."""
        variant = self._variant
        if use.after not in ("{", ":") or not is_identifier(use.before) or self.may_be_macro(use.before):
            return False
        if use.opening is not None and (
            has_parameters(variant, use.opening) or variant.next_token(use.opening + 1)[0] == ")"
        ):
            return False  # `struct Point LERP(struct Point a) {` is a function
        key, at = variant.previous_token(variant.previous_token(use.name.start)[1])
        while self.may_be_macro(key):
            key, at = variant.previous_token(at)
        if key not in CLASS_KEYS - {"enum"}:
            return False
        body = variant.block_at(variant.next_token(use.end)[1] + 1)
        return use.after == ":" or has_statements(variant, body) or "FINAL" in use.name.text
