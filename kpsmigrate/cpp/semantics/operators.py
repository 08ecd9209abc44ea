"""The operator functions of namespaces, and the code that names them or may call them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier, tokens, whole_word
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.associated import own_types
from kpsmigrate.cpp.syntax.declarators import declarator_of
from kpsmigrate.cpp.syntax.heads import namespace_at, namespace_block
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.tree import node_at, run_around

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

# Those that a namespace can declare, each before its prefixes.
_SYMBOLS = (
    *("<=>", "<<=", ">>=", "->*", "<<", ">>", "++", "--", "&&", "||"),
    *(f"{sign}=" for sign in "+-*/%^&|=!<>"),
    *"+-*/%^&|~!<>,",
)
# The compiler may rewrite `a != b` to `==`, and `a < b` to `<=>`.
_REWRITTEN = {"==": ("!=",), "<=>": ("<", ">", "<=", ">=")}
_BEFORE_OPERAND = frozenset(("=", "(", ",", "{", "}", ";", "<", "?", ":", "!", "&&", "|", "return", "else"))
_SUFFIX = '""'


class Operator(NamedTuple):
    """A place that spells `operator` and a symbol."""

    variant: Variant
    position: int
    symbol: str  # for a literal, `""` and the suffix

    @property
    def name(self) -> str:
        return f"operator{self.symbol}"

    @property
    def namespace(self) -> FullName:
        return namespace_at(self.variant, self.position)

    @property
    def end(self) -> int:
        start = self.variant.code.index(
            last := self.symbol.removeprefix(_SUFFIX), self.position + len("operator")
        )
        return start + len(last)

    @property
    def parameters(self) -> Span:
        opening = self.variant.code.find("(", self.end)
        return opening, self.variant.closing(opening)

    @property
    def is_declared(self) -> bool:
        keyword = node_at(self.variant, self.position)
        name = keyword and keyword.parent
        return name is not None and name.type == "operator_name" and declarator_of(name) is not None

    @property
    def is_imported(self) -> bool:
        """As in `using other::operator-;`."""
        variant = self.variant
        return (
            variant.next_token(self.end)[0] in (";", ",")
            and variant.next_token(variant.statement_start(self.position))[0] == "using"
        )

    @property
    def is_operand(self) -> bool:
        """As in `&operator+` and `return operator+(a, b)`, which the grammar lacks."""
        before, at = self.variant.previous_token(self.position)
        before = self.variant.previous_token(at)[0] if before == "&" else before
        return before in _BEFORE_OPERAND or (before == ")" and not self.is_declared)

    @property
    def operand_types(self) -> list[FullName]:
        """Those of its own namespace, through which calls find it."""
        known = self.variant.memos[_OPERAND_TYPES]
        if self.position not in known:
            known[self.position] = own_types(self.variant, self.position, self.namespace)
        return known[self.position]


_OPERAND_TYPES: Memo[int, list[FullName]] = Memo()
_CHOSEN: Memo[Callable[[Operator], bool], list[Operator]] = Memo()


def operators_in(variant: Variant, start: int, end: int) -> Iterator[Operator]:
    for keyword in whole_word("operator").finditer(variant.code, start, end):
        token, at = variant.next_token(keyword.end())
        if token == '"':
            suffix = variant.next_token(variant.next_token(at + 1)[1] + 1)[0]
            yield Operator(variant, keyword.start(), _SUFFIX + suffix)
        elif token != "->" or variant.code.startswith("->*", at):
            symbols = (symbol for symbol in _SYMBOLS if variant.code.startswith(symbol, at))
            if symbol := next(symbols, None):
                yield Operator(variant, keyword.start(), symbol)


def operators_of(code: Codebase, namespace: FullName, files: FileSet) -> Iterator[Operator]:
    """The declarations in a namespace's own blocks."""
    return _in_namespace(code, namespace, files, is_free)


def imported_operators(code: Codebase, namespace: FullName, files: FileSet) -> Iterator[Operator]:
    """The using-declarations in a namespace's own blocks."""
    return _in_namespace(code, namespace, files, _is_imported_by_namespace)


def free_operators(code: Codebase, files: FileSet) -> Iterator[Operator]:
    return _in_files(code, files, is_free)


def _in_namespace(
    code: Codebase, namespace: FullName, files: FileSet, choose: Callable[[Operator], bool]
) -> Iterator[Operator]:
    openers = code.index(namespace[-1]).openers(namespace[:-1], files) if namespace else files
    return (each for each in _in_files(code, openers, choose) if each.namespace == namespace)


def _in_files(code: Codebase, files: FileSet, choose: Callable[[Operator], bool]) -> Iterator[Operator]:
    for source in map(code.source_file, code.files_holding("operator", list(code.visibility.paths(files)))):
        known = source.memos[_CHOSEN]
        if choose not in known:
            found = (each for v in source.variants[:1] for each in operators_in(v, 0, len(v.code)))
            known[choose] = list(filter(choose, found))
        yield from known[choose]


def is_free(operator: Operator) -> bool:
    """Whether it is declared there as a member of the namespace around it."""
    is_qualified = operator.variant.previous_token(operator.position)[0] == "::"
    return not is_qualified and _is_at_namespace_scope(operator) and operator.is_declared


def _is_imported_by_namespace(operator: Operator) -> bool:
    return operator.is_imported and _is_at_namespace_scope(operator)


def _is_at_namespace_scope(operator: Operator) -> bool:
    block = operator.variant.block_at(operator.position)
    return namespace_block(operator.variant, block) is block


def first_use(variant: Variant, symbol: str, start: int, end: int) -> int | None:
    """Where some code has an expression that may call an operator."""
    if symbol.startswith(_SUFFIX):
        return _first_literal(variant, symbol.removeprefix(_SUFFIX), start, end)
    uses = (_first_expression(variant, each, start, end) for each in (symbol, *_REWRITTEN.get(symbol, ())))
    return min((use for use in uses if use is not None), default=None)


def _first_expression(variant: Variant, symbol: str, position: int, end: int) -> int | None:
    while (position := variant.code.find(symbol, position, end)) >= 0:
        run = run_around(variant, position)
        token = run.node_at(position)
        holder = token and token.parent
        if not run.is_readable or (token and token.text == symbol and holder and _may_call(holder.type)):
            return position
        position += len(symbol)
    return None


def _may_call(node_type: str) -> bool:
    return node_type.endswith("_expression") and node_type != "lambda_expression"


def _first_literal(variant: Variant, suffix: str, start: int, end: int) -> int | None:
    if variant.code.find(suffix, start, end) < 0:
        return None
    for token, following in pairwise([*tokens(variant.code, start, end), None]):
        assert token
        is_number = token.text.lstrip(".")[:1].isdigit() and token.text.endswith(suffix)
        is_text = token.text[-1] in "\"'" and not is_identifier(token.text)
        if is_number or (is_text and following == (token.end, suffix)):
            return token.start
    return None
