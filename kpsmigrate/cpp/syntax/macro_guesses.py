"""Guesses at what the macros of an excerpt stand for, where it cannot be parsed as it is."""

from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.lexer import is_identifier, is_word, word_set
from kpsmigrate.cpp.preprocess.macro_table import TYPE_KEYWORDS
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND, Excerpt, StandIn
from kpsmigrate.cpp.syntax.macro_uses import MacroUses, Use
from kpsmigrate.cpp.syntax.skeleton import text_before

_AFTER_OPERAND = ("and", "or", "xor", "bitand", "bitor", "not_eq", "requires")
_BEFORE_PARAMETER = ("(", ",", "const")
_AFTER_PARAMETER = (",", ")", "=")
_MAX_GUESSES = 4


class MacroGuesses:
    def __init__(self, excerpt: Excerpt, uses: MacroUses, may_be_in_function: bool) -> None:
        self._may_be_in_function = may_be_in_function
        self._excerpt, self._variant, self._uses = excerpt, excerpt.variant, uses
        self._defined = excerpt.variant.source.codebase.macros

    def as_types(self) -> list[StandIn]:
        """As in `CAT(a, b)<T> x`, `void f(ELEMENT(T)* p)` and `ElfW(Addr) a;`."""
        uses = [
            use for use in self._uses.all if use.after in ("<", "::", "*", "&", "&&") or self._is_result(use)
        ]
        return [part for use in (*uses, *self._calls_before_names()) for part in use.as_word()]

    def as_operators(self) -> list[StandIn]:
        """As in `#define APPLY(op) return a op b;` and `2 TIMES a`."""
        symbols = ((use.name, self._uses.operator_for(use.name)) for use in self._uses.all)
        return [StandIn(word.start, word.end, f" {symbol} ") for word, symbol in symbols if symbol]

    def arguments(self) -> list[StandIn]:
        """Hides them, but not the parameters of `void GEMM(Matrix& a) {`."""
        calls = (use for use in self._uses.all if use.name.text in self._defined or not _heads_function(use))
        return [StandIn(use.opening + 1, use.end - 1, "_", hides=True) for use in calls if use.opening]

    def as_attributes(self) -> Iterator[list[StandIn]]:
        """Of `API RESULT f() UNUSED`, at most one of the macro-like words is the type or the name."""
        yield []
        uses = [use for use in self._uses.all if _is_no_operand(use) and not self._is_type_or_name(use)]
        # Before `int`, a word can be neither the type nor the name.
        doubtful = [
            use for use in uses if not (self._uses.is_decoration(use.name.text) or use.after in TYPE_KEYWORDS)
        ]
        leading = [use for use in doubtful if is_word(use.after)]
        likeliest = [*reversed(leading), *(use for use in doubtful if not is_word(use.after))]
        # A word that the root defines as no attribute is likelier to matter than one that it does not define.
        likeliest.sort(key=lambda use: (use.name.text.startswith("__"), use.name.text not in self._defined))
        singles = [{use} for use in likeliest[:_MAX_GUESSES]]
        reserved = set(filter(_may_be_reserved_name, doubtful))
        beside_reserved = [*(reserved | single for single in singles), reserved] if reserved else []
        for kept in (set(doubtful), *beside_reserved, *singles, set()):
            blanked = [part for use in uses if use not in kept for part in use.blanked()]
            yield blanked
            # A macro of the root that decorates nothing may make a type, as in `POINTER_TO(int) p;`.
            types = (
                use
                for use in leading
                if use in kept and (use.name.text in self._defined or self._is_result(use))
            )
            yield blanked + [part for use in types for part in use.as_word()]

    def _is_result(self, use: Use) -> bool:
        """As in `EXPORTED(int) f();`. Only a constructor could do without it."""
        variant, name = self._variant, use.after
        if self._may_be_in_function or use.opening is None or not is_identifier(name):
            return False
        if self._uses.is_decoration(use.name.text) or self._uses.may_be_macro(name):
            return False
        following = variant.next_token(variant.next_token(use.end)[1] + len(name))[0]
        return following == "(" and name not in word_set(text_before(variant, variant.block_at(use.end)))

    def _calls_before_names(self) -> Iterator[Use]:
        """Not that of `EACH(a) b = c;`, which may be the head of a loop."""
        variant = self._variant
        for before, token, after in self._excerpt.neighbours():
            if after.text != "(" or not is_identifier(token.text) or self._uses.is_decoration(token.text):
                continue
            end = variant.closing(after.start) + 1
            name, at = variant.next_token(min(end, self._excerpt.end))
            if not is_identifier(name) or name in ("final", "override") or self._uses.may_be_macro(name):
                continue
            ends = (*_AFTER_PARAMETER, "[") if before.text in _BEFORE_PARAMETER else (";", ",")
            if at < self._excerpt.end and variant.next_token(at + len(name))[0] in ends:
                yield Use(token, end, after.start, before.text, name)

    def _is_type_or_name(self, use: Use) -> bool:
        """As both words of `void f(INDEX SIZE)` are, since the parameter has no others."""
        if use.opening is not None:
            return use.before in TYPE_KEYWORDS and use.after in (";", "{")
        if self._uses.is_decoration(use.name.text):
            return False
        variant = self._variant
        if use.before in _BEFORE_PARAMETER and is_identifier(use.after):
            name_end = variant.next_token(use.end)[1] + len(use.after)
            return variant.next_token(name_end)[0] in _AFTER_PARAMETER
        earlier = variant.previous_token(variant.previous_token(use.name.start)[1])[0]
        is_in_statement = variant.enclosing(use.end) == variant.block_at(use.end).open
        if earlier == "," and is_in_statement and not variant.macro and "template" not in self._excerpt.words:
            return False  # `int a, b UNUSED = 0;`
        follows_type = is_identifier(use.before) and earlier in (*_BEFORE_PARAMETER, "::")
        follows_keyword = use.before in TYPE_KEYWORDS or use.before in ("typename", "class")
        return (follows_type or follows_keyword) and use.after in (*_AFTER_PARAMETER, ">", "")


def _follows_word(use: Use) -> bool:
    return is_word(use.before) and use.before not in BEFORE_OPERAND


def _is_no_operand(use: Use) -> bool:
    """Two operands never stand side by side, so next to a word it is a type, a name or an attribute."""
    follows = use.before in (")", "]") or _follows_word(use)
    precedes = use.after in ("{", "~", "[") or (is_word(use.after) and use.after not in _AFTER_OPERAND)
    may_be_statement = use.opening is not None and use.after in ("}", "(", "*", "::", "++", "--")
    return follows or precedes or (may_be_statement and use.before not in ("return", "="))


def _heads_function(use: Use) -> bool:
    follows_type = use.before in ("*", "&", "&&", ">") or _follows_word(use)
    return follows_type and (use.after in ("{", ":") or is_word(use.after))


def _may_be_reserved_name(use: Use) -> bool:
    """Standard libraries spell all their names as `__first` is."""
    word = use.name.text
    if not word.startswith("__") or not word.islower() or word.endswith("__") or use.before in ("", ")"):
        return False
    return use.opening is not None or not is_word(use.after)
