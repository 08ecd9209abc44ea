"""What the grammar cannot know: where the same tokens read two ways, what the names mean decides.

Each repair is a stand-in that leaves the parser only the right reading.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import is_identifier, positions_of
from kpsmigrate.cpp.syntax.declarators import (
    CLASSES,
    PARAMETERS,
    TYPE_PARAMETERS,
    Declarator,
    declarator_of,
    declarators_in,
    last_word,
    may_be_declared,
    whole_name,
)
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.parsing import Setting
from kpsmigrate.cpp.syntax.stand_ins import StandIn

if TYPE_CHECKING:
    from kpsmigrate.cpp.syntax.tree import Run

_NAMES = ("identifier", "type_identifier", "qualified_identifier", "template_type", "template_function")
_TYPE_NAMERS = (*CLASSES, *TYPE_PARAMETERS, "alias_declaration")
_DECLARATION_HOLDERS = frozenset(
    (
        "template_declaration",
        "friend_declaration",
        "linkage_specification",
        "namespace_definition",
        "declaration_list",
    )
)
_HOLDERS = _DECLARATION_HOLDERS | frozenset(
    """compound_statement if_statement else_clause for_statement for_range_loop while_statement do_statement
    case_statement labeled_statement init_statement condition_clause attributed_statement""".split()  # noqa: SIM905
)
_LONGEST_ARGUMENTS = 2000  # characters between the brackets of a doubtful `a < b && c > d`
_BEFORE_SIGN = re.compile(r"\)\s*[-+*&(]")
_CANDIDATES: Memo[str, list[int]] = Memo()


class Sort(Enum):
    TYPE = auto()
    VALUE = auto()
    CALLABLE = auto()  # a function or a variable template, which template arguments may follow
    UNKNOWN = auto()


def repairs_for(run: Run, unrepaired_around: Callable[[int], Run]) -> list[StandIn]:
    return list(_Repairs(run, unrepaired_around).find()) if run.is_readable else []


class _Repairs:
    def __init__(self, run: Run, unrepaired_around: Callable[[int], Run]) -> None:
        self._run = run
        self._variant = run.variant
        self._unrepaired_around = unrepaired_around

    def find(self) -> Iterator[StandIn]:
        setting = self._run.setting
        if setting in (Setting.FUNCTION, Setting.NAMESPACE, Setting.CLASS):
            pending = [(node, setting is Setting.FUNCTION) for node in self._run.nodes]
            for node, is_local in pending:
                yield from self._of_statement(node, is_local)
                if node.type in _HOLDERS and node.start not in self._run.parse.hidden:
                    is_local = is_local or node.type not in _DECLARATION_HOLDERS
                    pending += ((child, is_local) for child in node.children)
        elif setting is Setting.ARGUMENTS:
            yield from (
                StandIn(each.start, each.start, "const ")
                for each in self._run.nodes
                if self._is_parameter(each)
            )
        yield from self._comparisons()
        yield from self._casts()

    def _of_statement(self, node: Node, is_local: bool) -> Iterator[StandIn]:
        if node.type in ("declaration", "field_declaration"):
            for number, declarator in enumerate(declarators_in(node)):
                if declarator.function and (body := declarator.value) and body.type == "initializer_list":
                    yield StandIn(body.end - 1, body.end - 1, ";")  # `void f() {};` has a body
                elif node.type == "field_declaration":
                    break
                elif is_local and number == 0 and self._is_expression(declarator):
                    yield StandIn(node.start, node.start, "return ")
                elif (parameters := _parameters_of(declarator)) and self._are_arguments(declarator, is_local):
                    is_indirect = declarator.has_layer("pointer_declarator", "reference_declarator")
                    at, text = (parameters.start, "=") if is_indirect else (parameters.end - 1, ",0")
                    yield StandIn(at, at, text)
        elif node.type == "function_definition" and is_local:
            yield from self._loop_macro(node)
        elif node.type == "expression_statement" and node.children:
            yield from self._parenthesised_declarator(node.children[0])
            yield from self._initialised_pointer(node.children[0])
            arguments = node.children[0].field("arguments")
            if (
                arguments
                and arguments.start not in self._run.parse.hidden
                and any(map(self._is_parameter, arguments.children))
            ):
                yield StandIn(arguments.start + 1, arguments.end - 1, "_", hides=True)

    def _is_parameter(self, argument: Node) -> bool:
        """Whether `A& b` or `A* b = c`, as the argument of a macro, declares `b`."""
        if not (operands := _binary_parts(argument)):
            return False
        variant, (left, operator, right) = self._variant, operands
        if operator.text not in ("*", "&", "&&") or left.type not in _NAMES:
            return False
        opening, macros = variant.enclosing(argument.start), variant.source.codebase.macros
        callee = variant.previous_token(max(opening, 0))[0]
        if not (callee in macros or macros.may_decorate(callee)) or self._sort_of(left) is Sort.VALUE:
            return False
        if right.type != "identifier":
            return right.type == "assignment_expression"
        if variant.next_token(variant.closing(opening) + 1)[0] == "{":
            return True
        outer = self._unrepaired_around(opening)
        is_statement = (
            outer.opening == variant.block_at(opening).open
            and variant.code.find("=", outer.start, opening) < 0
        )
        return is_statement and outer.setting is not Setting.FUNCTION

    def _is_expression(self, declarator: Declarator) -> bool:
        """As are `archive & x;`, `ok && f(x);`, `f(*p)(1);`, and `a * b;` where `a` is a variable."""
        kind, layers = declarator.type, declarator.layers
        if not kind or kind.type not in _NAMES or kind.start != declarator.owner.start or not layers:
            return False
        if declarator.value:
            return False
        if layers[-1].type == "reference_declarator":
            if not declarator.function or _has_sure_parameter(layers):
                return not _has_sure_parameter(layers)
            sort = self._sort_of(kind)
            return sort is not Sort.TYPE if layers[-1].text.startswith("&&") else sort is Sort.VALUE
        if layers[-1].type == "pointer_declarator":
            is_whole_macro = self._variant.macro is not None and ";" not in self._variant.code
            return self._sort_of(kind) is Sort.VALUE or (is_whole_macro and not self._names_type(kind))
        is_bracketed = declarator.has_layer("parenthesized_declarator")
        return is_bracketed and not _has_sure_parameter(layers) and not self._names_type(kind)

    def _are_arguments(self, declarator: Declarator, is_local: bool) -> bool:
        """`T x(y);` declares a function only if `y` is a type. In a function, that is the rare case."""
        parameters = _parameters_of(declarator)
        if not parameters or not parameters.children or _has_sure_parameter(declarator.layers):
            return False
        kind = declarator.type
        if not kind or (kind.text == "void" and not declarator.has_layer("pointer_declarator")):
            return False
        sorts = {self._sort_of(name) for each in parameters.children if (name := each.field("type"))}
        if Sort.VALUE in sorts or not is_local:
            return Sort.VALUE in sorts
        is_plain = all(not each.field("declarator") for each in parameters.children)
        return not (sorts == {Sort.TYPE} and (is_plain or "(" not in parameters.text[1:]))

    def _loop_macro(self, definition: Node) -> Iterator[StandIn]:
        """A function holds no function, so `FOR_EACH(a, b) {` is a macro before a block."""
        declarator = next(declarators_in(definition), None)
        is_macro_top = self._variant.macro is not None and self._run.opening < 0
        if declarator and not declarator.type and not is_macro_top and (inside := _parameters_of(declarator)):
            yield StandIn(declarator.name.start, inside.start + 1, " ")
            yield StandIn(inside.start + 1, inside.end - 1, "", hides=True)
            yield StandIn(inside.end - 1, inside.end, " ")

    def _parenthesised_declarator(self, node: Node) -> Iterator[StandIn]:
        """`T (x);`, `T (x) = 1;` and `T (&x)[2] = y;` declare `x`."""
        for kind, field in (("assignment_expression", "left"), ("subscript_expression", "argument")):
            node = (node.field(field) or node) if node.type == kind else node
        callee, arguments = node.field("function"), node.field("arguments")
        if not callee or not arguments or callee.type not in (*_NAMES, "primitive_type"):
            return
        word = arguments.text[1:-1].strip().lstrip("*& ")
        if (
            is_identifier(word)
            and not self._is_declared_beside(word, node.start)
            and self._names_type(callee)
        ):
            yield StandIn(node.start, node.start, "const ")

    def _initialised_pointer(self, node: Node) -> Iterator[StandIn]:
        """Nobody throws a product away, so `T* p(q);` declares `p` unless `T` is a variable."""
        if operands := _binary_parts(node):
            left, operator, right = operands
            name = right.field("function")
            is_declarator = operator.text in ("*", "&") and name is not None and name.type == "identifier"
            if name and is_declarator and left.type in _NAMES and self._sort_of(left) is not Sort.VALUE:
                yield StandIn(name.end, name.end, "=")

    def _comparisons(self) -> Iterator[StandIn]:
        """`a < b && c > ::d` and `f(a < b, c > (d))` have no template, where `a` is a variable."""
        run, code = self._run, self._variant.code
        last = code.rfind(">", run.start, run.end)
        for position, stop in self._shown():
            while 0 <= (position := code.find("<", position, stop)) < last:
                if self._compares(position):
                    yield StandIn(position, position + 1, "<=")
                position += 1

    def _compares(self, position: int) -> bool:
        variant = self._variant
        word, start = variant.previous_token(position)
        if not is_identifier(word) or variant.code[position + 1] in "<=":
            return False
        before = variant.previous_token(start)[0]
        sort = Sort.UNKNOWN if before in (".", "->", "::", "template") else self._nearest(word, start)[0]
        rest = variant.code[position : min(self._run.end, position + _LONGEST_ARGUMENTS)]
        marks = ("&&", "||", "?", " and ", " or ", ">>", *((",",) if before in (".", "->") else ()))
        may_compare = sort is Sort.UNKNOWN and before != "template" and any(mark in rest for mark in marks)
        if sort is not Sort.VALUE and not may_compare:
            return False
        angle = self._run.node_at(position)
        arguments = angle and angle.parent
        if not arguments or arguments.type != "template_argument_list":
            return False
        if sort is Sort.VALUE or self._splits_shift(arguments):
            return True
        if before in (".", "->"):
            return any(_is_logical(each) or self._is_no_constant(each) for each in arguments.children)
        if not any(map(_is_logical, arguments.children)):
            return False
        name = self._run.node_at(start)
        is_called = variant.next_token(arguments.end)[0] in ("::", "(")
        return is_called and name is not None and variant.source.codebase.lookup.names_variable(name)

    def _splits_shift(self, arguments: Node) -> bool:
        """The `>>` of `f(a < 1, b >> 2)` is one token, unless it closes two lists."""
        is_doubled = self._variant.code.startswith(">", arguments.end)
        following = self._run.node_at(arguments.end) if is_doubled else None
        holder = following and following.parent
        return holder is not None and holder.type == "binary_expression"

    def _is_no_constant(self, argument: Node) -> bool:
        """A local variable cannot be a template argument, unless it is a constant."""
        sort, at = self._nearest(argument.text, argument.start) if is_identifier(argument.text) else (None, 0)
        word = self._unrepaired_around(at).node_at(at) if sort is Sort.VALUE else None
        declarator = word and declarator_of(word)
        if not declarator or not declarator.specifiers.isdisjoint(("const", "constexpr", "static")):
            return False
        holder = None if declarator.owner.is_top else declarator.owner.parent
        return holder is None or holder.type != "template_parameter_list"

    def _casts(self) -> Iterator[StandIn]:
        """`(T) - x` negates and `(a) - x` subtracts. `(T)(x)` casts and `(f)(x)` calls."""
        variant = self._variant
        marks = (mark for span in self._shown() for mark in _BEFORE_SIGN.finditer(variant.code, *span))
        for close in (mark.start() for mark in marks):
            before = variant.previous_token(max(variant.opening(close), 0))[0]
            if not is_identifier(before) and before not in ("sizeof", "switch", "while"):
                closer = self._run.node_at(close)
                yield from self._cast(closer.parent, close) if closer and closer.parent else ()

    def _cast(self, holder: Node, close: int) -> Iterator[StandIn]:
        following = self._variant.next_token(close + 1)[0]
        if holder.type == "parenthesized_expression" and (name := holder.child(*_NAMES)):
            yield from (
                [StandIn(name.start, name.start, "const ")] if self._is_cast_to(name, following) else ()
            )
        elif holder.type == "cast_expression" and (kind := holder.field("type")):
            name, suffix = kind.field("type"), kind.field("declarator")
            if not name or name.type not in _NAMES or name.start != kind.start:
                return
            # Nothing is cast to a function or an array, so `(f(a)) - x` and `(a[i]) * x` have no cast.
            is_operand = suffix is not None and suffix.text[0] in "([" and not _points(suffix)
            if is_operand or (name.end == kind.end and not self._is_cast_to(name, following)):
                yield from (StandIn(kind.start, kind.start, "("), StandIn(kind.end, kind.end, ")"))

    def _is_cast_to(self, name: Node, following: str) -> bool:
        """With no declaration in sight, `(size_t) - x` and `(Kind)(x)` cast, and `(max)(a)` calls."""
        word, macro = last_word(name).text, self._variant.macro
        if (sort := self._sort_of(name)) is not Sort.UNKNOWN:
            return sort is Sort.TYPE
        if word.endswith("_t") or (following == "(" and word.lstrip("$")[:1].isupper()):
            return True
        return not (macro and macro.has_parameter(word)) and self._names_type(name)

    def _shown(self) -> Iterator[Span]:
        """The parts of the run that are in its tree."""
        start = self._run.start
        for opening, close in self._run.parse.hidden.items():
            yield start, opening + 1
            start = close
        yield start, self._run.end

    def _names_type(self, name: Node) -> bool:
        if name.type == "primitive_type":
            return True
        macros = self._variant.source.codebase.macros
        if name.text in macros or (sort := self._sort_of(name)) in (Sort.VALUE, Sort.CALLABLE):
            return False
        return sort is Sort.TYPE or self._variant.source.codebase.lookup.names_type(last_word(name))

    def _sort_of(self, name: Node) -> Sort:
        """Going by this file alone, which settles nearly all cases and cannot lead in a circle."""
        word = name.field("name") if name.type in ("template_type", "template_function") else name
        return self._nearest(word.text, word.start)[0] if word and is_identifier(word.text) else Sort.UNKNOWN

    def _is_declared_beside(self, word: str, position: int) -> bool:
        """A scope cannot declare a name twice. That of a function's body holds its parameters too."""
        variant, (sort, at) = self._variant, self._nearest(word, position)
        block = variant.block_at(position)
        is_parameter = variant.statement_start(max(block.open, 0)) <= at < block.open
        return sort is Sort.VALUE and (is_parameter or variant.block_at(at) is block)

    def _nearest(self, word: str, position: int) -> tuple[Sort, int]:
        """What the innermost declaration of a word above a position makes it, and where that stands."""
        variant, known = self._variant, self._variant.memos[_CANDIDATES]
        if word not in known:
            found = positions_of(variant.code, word)
            known[word] = [
                at
                for at in found
                if not variant.code.startswith(("<", ".", "::", "->"), at + len(word))
                and variant.previous_token(at)[0] != "("
                and may_be_declared(variant, at, word)
            ]
        for index in reversed(range(bisect_left(known[word], position))):
            at = known[word][index]
            if variant.block_at(at).close < position:
                continue
            run = self._unrepaired_around(at)
            node = run.node_at(at)
            if node and (sort := _sort_declared(node, run.end > position)) is not Sort.UNKNOWN:
                return sort, at
        return Sort.UNKNOWN, -1


def _sort_declared(word: Node, is_in_same_run: bool) -> Sort:
    name = whole_name(word)
    parent = None if name.is_top else name.parent
    if parent and parent.type in _TYPE_NAMERS and name in (parent.field("name"), parent.children[0]):
        return Sort.TYPE if is_in_same_run or parent.type not in TYPE_PARAMETERS else Sort.UNKNOWN
    declarator = declarator_of(word)
    if declarator is None or (declarator.owner.type in PARAMETERS and not is_in_same_run):
        return Sort.UNKNOWN
    if declarator.owner.type == "type_definition" or not declarator.type:
        return Sort.TYPE
    outer = None if declarator.owner.is_top else declarator.owner.parent
    is_template = outer is not None and outer.type == "template_declaration"
    is_function = declarator.function is not None and word.run.setting is not Setting.FUNCTION
    return Sort.CALLABLE if is_template or is_function else Sort.VALUE


def _parameters_of(declarator: Declarator) -> Node | None:
    function = declarator.function
    return function and function.field("parameters")


def _has_sure_parameter(layers: list[Node]) -> bool:
    lists = (layer.field("parameters") for layer in layers if layer.type == "function_declarator")
    return any(_is_sure_parameter(each) for listed in lists if listed for each in listed.children)


def _is_sure_parameter(parameter: Node) -> bool:
    """Whether it cannot be an expression, as `int`, `const T&`, `T*` and `T x` cannot."""
    kind, declarator = parameter.field("type"), parameter.field("declarator")
    is_call = declarator is not None and declarator.type == "abstract_function_declarator"
    if not kind or kind.start != parameter.start or (kind.type not in _NAMES and not is_call):
        return True
    sure = ("identifier", "abstract_pointer_declarator", "abstract_reference_declarator")
    return declarator is not None and declarator.type in sure


def _points(declarator: Node) -> bool:
    """Whether an abstract declarator is that of a pointer or a reference, as `(*)(int)` is."""
    while inner := declarator.field("declarator"):
        declarator = inner
    return declarator.type == "abstract_parenthesized_declarator"


def _is_logical(item: Node) -> bool:
    operator = item.field("operator")
    return item.type == "conditional_expression" or (
        operator is not None and operator.text in ("&&", "||", "and", "or")
    )


def _binary_parts(node: Node) -> tuple[Node, Node, Node] | None:
    left, operator, right = map(node.field, ("left", "operator", "right"))
    return (
        (left, operator, right) if node.type == "binary_expression" and left and operator and right else None
    )
