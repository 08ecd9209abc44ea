"""What a header does to later ones that never spell a word of its own."""

import re
from functools import cached_property
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.exports import Export, Statement, export_of, final_macros, statements_of
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import Kind

_OPERATOR = re.compile(r'(?<!::)\boperator\s*(""|[^\w\s(]+)[^(]*\(')
_SPECIALISATION = re.compile(rf"template\s*<[^;{{]*?>\s*(?:struct|class)\s+{WORD}\s*<|template\s*<\s*>")
_USING = re.compile(r"using\b[^=]*$")
_IS_CONSTANT = re.compile(r"\b(?:constexpr|constinit|template|using|typedef|operator)\b")
_MAY_BE_VARIABLE = re.compile(r"[^(]*=|[^()]*$")
_IS_CONSTRUCTED = re.compile(r'[^(]*\w[\s>*&]+\w+\s*\(\s*["\d]')
_DEFINES_VARIABLE = re.compile(r"(?:^|[;}])\s*static\b(?![^;]*constexpr)[^;{]*\([^;{]*(?:;|$)")
_STREAMS = frozenset(("std", "istream", "ostream"))


class Overload(NamedTuple):
    """An operator or a specialisation."""

    symbol: str  # empty for a specialisation
    words: frozenset[str]


class SideEffects:
    """Of one header. Only the statements that look like one of these are read in full."""

    def __init__(self, code: Codebase, path: str) -> None:
        self._code, self._path = code, path
        self.usings: list[Export] = []
        self.overloads: list[Overload] = []
        self.initialisers: set[str] = set()  # the words of the variables that are set up at run time
        for statement in statements_of(code.source_file(path)):
            self._sort_in(statement)

    @cached_property
    def contested_macros(self) -> dict[str, str | None]:
        """As `final_macros`, for those that another file may leave otherwise."""
        macros = final_macros(self._code.source_file(self._path))
        return {
            name: body for name, body in macros.items() if body is None or self._code.macros.count(name) > 1
        }

    def _sort_in(self, statement: Statement) -> None:
        variant, _, start, end, body = statement
        head = variant.code[start : body.open if body else end]
        if _USING.match(head):
            self.usings.append(export_of(statement))
        elif operator := _OPERATOR.search(head):
            self.overloads.append(Overload(operator[1], _names_in(head[operator.end() :]) - _STREAMS))
        elif _SPECIALISATION.match(head):
            self.overloads.append(Overload("", _names_in(head)))
        elif not _IS_CONSTANT.search(head) and self._is_initialised(statement, head):
            self.initialisers |= _names_in(variant.code[start:end])

    def _is_initialised(self, statement: Statement, head: str) -> bool:
        macros = self._code.macros.definitions(head.partition("(")[0].strip())
        if macros:
            return any(_DEFINES_VARIABLE.search(macro.body.code) for macro in macros)
        if _IS_CONSTRUCTED.match(head) and not statement.body:
            return True
        if head.startswith(("class", "struct", "enum", "extern")) or not _MAY_BE_VARIABLE.match(head):
            return False
        return any(each.kind is Kind.FIELD for each in export_of(statement).declarations)


def inherits_macro(source: SourceFile, name: str) -> bool:
    """Whether a file spells a macro before it defines or undefines it."""
    settings = {each.operand for each in source.directives if each.keyword in ("define", "undef")}
    first = next((offset for offset in source.offsets_of(name) if not source.comment_at(offset)), None)
    return first is not None and first not in settings


def _names_in(code: str) -> frozenset[str]:
    return frozenset(re.findall(rf"\b{WORD}", code)) - KEYWORDS
