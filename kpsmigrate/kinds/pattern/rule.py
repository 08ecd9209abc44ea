"""The `pattern` rule as a rule file gives it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

from kpsmigrate.core.outcomes import Need
from kpsmigrate.core.tables import Table
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.terms import Form, Term
from kpsmigrate.cpp.types.type_pattern import TypePattern
from kpsmigrate.editing.headers import read_declared_by, read_include_key
from kpsmigrate.editing.type_patterns import read_type_pattern
from kpsmigrate.kinds.base import Matcher, Rule
from kpsmigrate.kinds.include.rule import added_header_feeds
from kpsmigrate.kinds.pattern.feeding import could_match, could_mean
from kpsmigrate.kinds.pattern.fitting import Shape, shape_of
from kpsmigrate.kinds.pattern.pattern import ANONYMOUS, Pattern, is_capture, is_list_capture

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context

_CPP_ONLY = frozenset(
    """:: const_cast dynamic_cast reinterpret_cast static_cast new delete nullptr template decltype
    throw""".split()  # noqa: SIM905
)
_GROUPING = ("template", "(", ")")
_OPERATOR_STARTS = "+-*/%^&|~!=<>["


class PatternRule(Rule):
    keys = ("message", "include", "declared-by", "types")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.old = Pattern(table, "from")
        if not self.old.anchor:
            self.old.fail("would match everything. Give it a name or an operator besides its captures.")
        self.message = table.text("message", "")
        if ("to" in table) == bool(self.message):
            table.fail('give either to = "..." to rewrite the matches, or message = "..." to report them.')
        self.new = Pattern(table, "to", not self.old.is_statement) if "to" in table else None
        kept = {token.text for token in self.old.tokens}
        written = (text for _, text in (self.new.tokens if self.new else ()) if text not in kept)
        self.cpp_only = next(filter(_CPP_ONLY.__contains__, written), None)  # a token that it brings in
        self.include = read_include_key(table)
        self.declared_by = read_declared_by(table)
        self.types = self._read_types(table.table("types"))
        if self.new:
            self._check_replacement(self.new)
        elif self.include:
            table.fail("`include` has no effect in a rule that only reports. Remove it.")

    def _read_types(self, table: Table) -> dict[str, list[TypePattern]]:
        """By capture."""
        singles = [term.text for term in self.old.terms if is_capture(term) and not is_list_capture(term)]
        types = {}
        for key in table.values:
            if f"${key}" not in singles or f"${key}" in ANONYMOUS or not table.texts(key):
                table.fail(
                    f'`{key}` must be a single capture of `from` with its types. For $X, write X = ["T"].'
                )
            types[f"${key}"] = [read_type_pattern(self.table, text) for text in table.texts(key)]
        return types

    def _check_replacement(self, new: Pattern) -> None:
        known = [name for name in self.old.uses if name not in ANONYMOUS]
        for name in new.uses:
            if name not in known:
                new.fail(f"uses {name}, but `from` captures: {', '.join(known) or 'nothing'}.")
            if name in new.suffixes and name not in self.old.suffixes:
                new.fail(f"ends a word in {name}, which is no capture of a word's end in `from`.")
            if name in self.old.suffixes and any(text == name for _, text in new.tokens):
                new.fail(f"uses {name} by itself, but it is the end of a word. Put a prefix before it.")
        if self.old.is_base or new.is_base:
            if new.tokens or self.old.root.form not in (Form.WORD, Form.NAME) or not self.old.words:
                new.fail(
                    'must be "" to drop a base class, which `from` names. To replace one, leave out the `:`.'
                )
        elif new.text == self.old.text:
            new.fail("repeats `from`. To only report the matches, give `message` in its place.")
        elif not self.old.is_statement and (not new.tokens or new.ends_in_semicolon):
            new.fail("is empty or a statement, but `from` is an expression. End both in `;`, or neither.")
        elif self.old.ends_in_semicolon and not new.is_statement:
            new.fail("is an expression, but `from` is a statement. End both in `;`, or neither.")

    @cached_property
    def new_shape(self) -> Shape:
        assert self.new
        return shape_of(self.new.root)

    @cached_property
    def new_names(self) -> dict[Term, Spelling]:
        """Those that the replacement brings in, and takes from around it."""
        if self.new is None:
            return {}
        known = {*self.old.names.values(), *(Spelling((word.text,)) for word in self.new.declared)}
        return {name: spelling for name, spelling in self.new.names.items() if spelling not in known}

    @cached_property
    def new_operations(self) -> list[tuple[str, str]]:
        """The members and operators that the replacement brings in, each after its first operand's end."""
        kept = {token.text for token in self.old.tokens}
        texts = [text for _, text in (self.new.tokens if self.new else ()) if text not in _GROUPING]
        found = []
        for before, text, after in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
            if text in (".", "->") and after not in kept:
                found.append((before, after))
            elif text not in kept and text[0] in _OPERATOR_STARTS:
                found.append((before or after, text))
        return found

    def needs(self, rooted: Collection[int]) -> tuple[Need, ...]:
        """Those of the names at `rooted` get a leading `::`."""
        replaced = tuple(spelling.words for spelling in self.old.names.values())
        return tuple(
            Need(spelling.words, spelling.rooted or name.start in rooted, replaced, is_assumed=True)
            for name, spelling in self.new_names.items()
        )

    @property
    def cpp_names(self) -> list[tuple[str, ...]]:
        types = (entry.globs for entries in self.types.values() for entry in entries)
        names = (*(words for words, _ in self.old.names.values()), *types)
        return [words for words in names if len(words) > 1 and all(map(is_identifier, words))]

    @property
    def replaced_names(self) -> list[tuple[str, ...]]:
        kept = {words for words, _ in self.new.names.values()} if self.new else set()
        return [words for words, _ in self.old.names.values() if words not in kept]

    def feeds(self, other: Rule) -> bool:
        if self.new is None:
            return False
        if isinstance(other, PatternRule):
            return other.new is not None and could_match(self.new, other.old)
        if other.kind == "name":
            moved = tuple(other.table.text("from").removeprefix("::").split("::"))
            names = (words for words, _ in self.new.names.values())
            return any(
                could_mean(words[:size], moved) for words in names for size in range(1, len(words) + 1)
            )
        return added_header_feeds(self, other)

    @classmethod
    def matcher(cls, rules: Sequence[Self], context: Context) -> Matcher:
        from kpsmigrate.kinds.pattern.matcher import PatternMatcher

        return PatternMatcher(rules)
