"""A source file cut into its functions, other declarations and directives, by braces alone.

The cuts only say which changes count as covered. No comparison of code depends on them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.directives import macro_name, read_directives
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD, Span, lex, lex_directive
from kpsmigrate.cpp.syntax.flatten import flatten

_BRACKET_OR_END = re.compile(r"[{}();]")
_BRACE = re.compile(r"[{}]")
_WORD = re.compile(WORD)
_LEAD = re.compile(r"(?:\s|(?:public|protected|private)\s*:)*+")
_NO_PARAMETERS = re.compile(
    r"\b(?:__attribute__|alignas|__align__|__declspec|decltype|__launch_bounds__)\s*\( *\)"
)
_OPERATOR = re.compile(r"\boperator\b\s*(?:\(\s*\))?[^(]*")
_SCOPE = re.compile(r'\b(?:(namespace)|class|struct|union)\b[^()=]*$|\b(extern)\s*" *"\s*$')
_ENDS_IN_MEMBER = re.compile(r"\)[^:]*:(?!:).*[\w>]\s*$", re.S)  # as in `A() : size{`
_DECLARED = re.compile(rf"({WORD})\s*(?:< *>\s*)?(?=[=(\[{{,;]|:(?!:)|final\b|$)")
_LAMBDA = re.compile(r"=\s*\[ *\].*\}$", re.S)  # and not one that is called at once
_MACRO_CALL = re.compile(rf"{WORD}\s*\(")
_LAYOUT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|//.*|/\*(?s:.*?)\*/|\s+|\\(?=\r?\n)""")


class Kind(Enum):
    FUNCTION = auto()  # is covered by the instructions made from it
    NAMED = auto()  # a type, constant or macro: may leave none, and is covered through what uses it
    INERT = auto()  # a prototype, an include or the like: holds no code, so its arm speaks for it


class Declaration(NamedTuple):
    kind: Kind
    span: Span
    line: int
    column: int
    last_line: int
    names: tuple[str, ...]  # by which other code uses it
    words: frozenset[str]
    identity: tuple[str, ...]  # the scopes around it and its own text, without layout


def without_layout(text: str) -> str:
    return _LAYOUT.sub(r"\1", text)


@lru_cache(maxsize=4096)
def read_declarations(data: bytes) -> list[Declaration]:
    return _Reader(data.decode("latin-1")).read()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._lexed = text, lex(text)
        self._code = self._lexed.code
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._scopes: list[tuple[str, tuple[str, ...]]] = []  # each head, and the name if it is a class's

    def read(self) -> list[Declaration]:
        return [*self._directives(), *self._statements()]

    def _directives(self) -> Iterator[Declaration]:
        for directive in read_directives(self._text, self._lexed.directives):
            span = directive.start, directive.end
            code = lex_directive(self._text[directive.operand : directive.end]).code
            if directive.keyword == "define":
                yield self._declaration(Kind.NAMED, span, (macro_name(self._text, directive),), code)
            else:
                yield self._declaration(Kind.INERT, span, (), code)

    def _statements(self) -> Iterator[Declaration]:
        code = self._code
        start = position = depth = 0
        while mark := _BRACKET_OR_END.search(code, position):
            position = mark.end()
            if mark[0] in "()":
                depth = depth + 1 if mark[0] == "(" else max(depth - 1, 0)
            if depth or mark[0] == ")":
                continue
            lead = _LEAD.match(code, start)
            start = lead.end() if lead else start
            head = _top_level(code[start : mark.start()])
            if mark[0] == "}":
                del self._scopes[-1:]
            elif mark[0] == ";":
                if head:
                    yield self._statement((start, position), head)
            elif scope := _SCOPE.search(head):
                names = () if scope[1] or scope[2] else tuple(_DECLARED.findall(scope[0])[:1])
                if names:
                    yield self._declaration(Kind.NAMED, (start, position), names)
                self._scopes.append((without_layout(head), names))
            else:
                position = self._closing(position)
                if not _has_parameters(head) or _ENDS_IN_MEMBER.search(head):
                    continue
                # What is evaluated while compiling leaves no instructions.
                kind = Kind.NAMED if re.search(r"\bconst(?:expr|eval)\b", head) else Kind.FUNCTION
                yield self._declaration(kind, (start, position), _function_name(head))
            start = position

    def _closing(self, position: int) -> int:
        depth = 1
        for brace in _BRACE.finditer(self._code, position):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                return brace.end()
        return len(self._code)

    def _statement(self, span: Span, head: str) -> Declaration:
        code = self._code[span[0] : span[1]]
        if re.match(r"static_assert\b|using\s+namespace\b|(?:__)?asm|template\b(?!\s*<)", head):
            return self._declaration(Kind.INERT, span, ())
        if _MACRO_CALL.match(head) or re.search(r"\benum\b|\btypedef\b.*\(", head):
            return self._declaration(Kind.NAMED, span, _names(_WORD.findall(code)))
        if _has_parameters(head):
            # A default argument is code, and so is what follows the name in `Limit limit(3);`.
            holds_code = re.search(r'\(\s*[\d"]|\([^)]*=', code)
            return self._declaration(Kind.NAMED if holds_code else Kind.INERT, span, _function_name(head))
        if _LAMBDA.search(head) and "constexpr" not in head:
            return self._declaration(Kind.FUNCTION, span, _function_name(head.partition("=")[0]))
        if re.search(r"\b(?:class|struct|union)\s+[\w:]+\s*$", head):
            return self._declaration(Kind.INERT, span, tuple(_WORD.findall(head)[-1:]))
        # A field that nothing names still takes room in its class.
        is_field = self._scopes and not re.search(r"\b(?:static|using|typedef)\b", head)
        names = _names(_DECLARED.findall(head.partition("=")[0]))
        return self._declaration(Kind.NAMED, span, names + self._scopes[-1][1] if is_field else names)

    def _declaration(self, kind: Kind, span: Span, names: tuple[str, ...], code: str = "") -> Declaration:
        start, end = span
        line, last_line = (bisect_right(self._line_starts, offset) for offset in (start, end - 1))
        return Declaration(
            kind,
            span,
            line,
            start - self._line_starts[line - 1] + 1,
            last_line,
            names,
            frozenset(_WORD.findall(code or self._code[start:end])),
            (*(head for head, _ in self._scopes), without_layout(self._text[start:end])),
        )


def _top_level(head: str) -> str:
    return _NO_PARAMETERS.sub(" ", flatten(_OPERATOR.sub("operator", head))).strip()


def _has_parameters(head: str) -> bool:
    return "(" in head.partition("=")[0]


def _function_name(head: str) -> tuple[str, ...]:
    return tuple(_DECLARED.findall(head.partition("(")[0])[-1:])


def _names(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in KEYWORDS)
