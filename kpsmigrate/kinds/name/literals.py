"""Literals that depend on an old name: the program or its tools read them as that name."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import Span, whole_word
from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.macro_arguments import ArgumentRole, Use, call_around
from kpsmigrate.cpp.syntax.names import name_ending_at
from kpsmigrate.kinds.name.moves import filled_in
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.workspace.parallel import parallel_map

_TAKES_SYMBOL = re.compile(
    spaced(r"\b(?:dlv?sym|GetProcAddress|(?:cu|hip)(?:Module|Library)Get\w+|alias|ifunc|weakref) \([^;]*\Z")
)
_TAKES_CODE = re.compile(r"_Pragma|_*(?:asm|volatile)_*|goto")
_SYMBOL_PRAGMA = re.compile(spaced(r" (?:weak|redefine_extname|comment \( linker)\b"))
_LITERAL_BEFORE = re.compile(spaced(r'"([^"\n]*)" # \Z'))
_LITERAL_AFTER = re.compile(spaced(r'\w+ "([^"\n]*)"'))
_REST_OF_ARGUMENT = re.compile(spaced(r"((?: :: \w+)*+) [,)]"))
_REACH = 200  # characters read on either side of a word


def in_literals(code: Codebase, rule: NameRule, paths: Sequence[str], jobs: int) -> Iterator[Diagnostic]:
    word, literals = rule.old[-1], _Literals(code, rule)

    def uses_in(path: str) -> list[tuple[int, str]]:
        offsets = list(_candidates(code.tree.read(path).decode("latin-1"), word))
        return code.visit(path, partial(literals.uses_at, offsets)) if offsets else []

    holders = code.files_holding(word, paths)
    for path, uses in zip(holders, parallel_map(uses_in, holders, jobs), strict=True):
        for offset, use in uses:
            message = filled_in(rule, f"{use}. Change it by hand, or add a skip comment.")
            yield Diagnostic(rule.id, path, offset, "spelled-elsewhere", message)


def _candidates(text: str, word: str) -> Iterator[int]:
    """Most files have none, and so need not be lexed."""
    for match in re.finditer(re.escape(word), text):
        line = text[max(0, match.start() - _REACH) : match.start()].rpartition("\n")[2]
        if line.startswith("#include"):
            continue
        may_be_operand = "pragma" in line or _REST_OF_ARGUMENT.match(text, match.end())
        if '"' in line or (may_be_operand and whole_word(word).match(text, match.start())):
            yield match.start()


class _Literals:
    def __init__(self, code: Codebase, rule: NameRule) -> None:
        self._code, self._rule, self._word = code, rule, rule.old[-1]

    def uses_at(self, offsets: list[int], source: SourceFile) -> list[tuple[int, str]]:
        return [(offset, use) for offset in offsets if (use := self._use_at(source, offset))]

    def _use_at(self, source: SourceFile, offset: int) -> str | None:
        text = source.text
        directive = source.directive_at(offset)
        if source.comment_at(offset) or (directive and directive.keyword == "include"):
            return None
        is_whole = bool(whole_word(self._word).match(text, offset))
        if directive and directive.keyword == "pragma":
            is_symbol = is_whole and _SYMBOL_PRAGMA.match(text, directive.operand)
            return "This may name the symbol {old}" if is_symbol else None
        for variant in source.variants_at(offset)[:1] or _variants_around(source, offset):
            position = offset - variant.base
            if not variant.code.startswith(self._word, position):
                return self._in_literal(variant, offset, is_whole)
            span = None if self._word in self._code.macros else _argument(variant, position, self._word)
            if span and self._code.arguments.is_only_spelled(variant, *span):
                return self._as_string(variant.code[span[0] : span[1]])
        return None

    def _in_literal(self, variant: Variant, offset: int, is_whole: bool) -> str | None:
        text, start = variant.source.text, max(0, offset - _REACH)
        call = call_around(variant, offset - variant.base) if is_whole else None
        if call and _TAKES_CODE.fullmatch(call.name) and (call.name == "_Pragma" or not self._rule.old[:-1]):
            return "The compiler reads this as code, so it may name {old}"
        opening, closing = text.rfind('"', start, offset), text.find('"', offset, offset + _REACH)
        literal = text[opening + 1 : closing] if opening >= 0 and closing >= 0 else ""
        if literal == self._word and _TAKES_SYMBOL.search(text, start, opening):
            return "This may name the symbol {old}"
        return self._as_string(literal)

    def _as_string(self, literal: str) -> str | None:
        is_same = literal and " " not in literal and literal in self._stringified
        return "A macro makes this same string of {old} with #" if is_same else None

    @cached_property
    def _stringified(self) -> set[str]:
        """The strings that `#` makes of the old name, or made before it was renamed."""
        code, strings = self._code, set[str]()
        for word, paths in code.files_naming({self._word, self._rule.new[-1]}).items():
            for path in paths:
                matches = whole_word(word).finditer(text := code.tree.read(path).decode("latin-1"))
                if offsets := [each.start() for each in matches if _REST_OF_ARGUMENT.match(text, each.end())]:
                    strings |= code.visit(path, partial(self._strings_in, word, offsets))
        return strings

    def _strings_in(self, word: str, offsets: list[int], source: SourceFile) -> set[str]:
        places = (
            (variant, offset - variant.base)
            for offset in offsets
            for variant in source.variants_at(offset)[:1]
        )
        return {
            string for variant, position in places for string in self._strings_at(variant, position, word)
        }

    def _strings_at(self, variant: Variant, position: int, word: str) -> Iterator[str]:
        if not (span := _argument(variant, position, word)):
            return
        (start, end), word_end = span, position + len(word)
        roles, call = self._code.arguments.roles(variant, start, end), call_around(variant, start)
        quoting = [role for role in roles if role.use is Use.STRING]
        # Any macro may be passed to a list such as `#define OPS(X) X(add)`.
        is_listed = call and variant.macro and variant.macro.has_parameter(call.name)
        if is_listed or 0 < len(quoting) < len(roles):
            spelling = name_ending_at(variant, position, word).spelling
            bindings = self._code.lookup.resolve(variant, start, spelling, end > word_end)
            if any(self._rule.old in each.names or self._rule.new in each.names for each in bindings):
                spelled = variant.code[start:position] + self._word + variant.code[word_end:end]
                yield spelled
                yield from (_with_neighbours(role, spelled) for role in quoting)


def _variants_around(source: SourceFile, offset: int) -> list[Variant]:
    """For a place in a literal, which is blank in all of them."""
    if macro := source.macro_at(offset):
        return [macro.body] if offset >= macro.body_start else []
    return [] if source.directive_at(offset) else source.variants[:1]


def _argument(variant: Variant, position: int, word: str) -> Span | None:
    """The qualified name around a word, if that is all of an argument."""
    rest = _REST_OF_ARGUMENT.match(variant.code, position + len(word))
    if not rest or not whole_word(word).match(variant.code, position):
        return None
    name = name_ending_at(variant, position, word)
    return (name.start, rest.end(1)) if name.before in ("(", ",") else None


def _with_neighbours(role: ArgumentRole, spelled: str) -> str:
    """As `"op." #name` joins them."""
    assert role.body
    text, offset = role.body.source.text, role.body.base + role.position
    before = _LITERAL_BEFORE.search(text, max(0, offset - _REACH), offset)
    after = _LITERAL_AFTER.match(text, offset)
    return (before[1] if before else "") + spelled + (after[1] if after else "")
