"""What the grammar cannot know: where the same tokens read two ways, what the names mean decides.

Each repair is a stand-in that leaves the parser only the right reading.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import is_identifier, is_word
from kpsmigrate.cpp.syntax.ambiguous_expressions import ExpressionRepairs
from kpsmigrate.cpp.syntax.declarators import (
    Declarator,
    declarators_in,
    last_word,
)
from kpsmigrate.cpp.syntax.excerpts import StandIn, insertion, overwriting
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.parsing import Setting
from kpsmigrate.cpp.syntax.sorts import NAMES, Sort, Sorts
from kpsmigrate.cpp.syntax.statement_macros import macro_before
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.syntax.tree import Run

_SUFFIXED = ("call_expression", "subscript_expression")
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


def repairs_for(run: Run, unrepaired_around: Callable[[int], Run]) -> list[StandIn]:
    if not run.is_readable:
        return []
    sorts = Sorts(run.variant, unrepaired_around)
    return [*_StatementRepairs(run, sorts).find(), *ExpressionRepairs(run, sorts).find()]


class _StatementRepairs:
    """Tells declarations from expressions, and functions from variables."""

    def __init__(self, run: Run, sorts: Sorts) -> None:
        self._run, self._variant, self._sorts = run, run.variant, sorts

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
                insertion(each.start, "const ") for each in self._run.nodes if self._is_parameter(each)
            )

    def _of_statement(self, node: Node, is_local: bool) -> Iterator[StandIn]:
        if node.type in ("declaration", "field_declaration"):
            for number, declarator in enumerate(declarators_in(node)):
                if declarator.function and (body := declarator.value) and body.type == "initializer_list":
                    yield insertion(body.end - 1, ";")  # `void f() {};` has a body
                elif node.type == "field_declaration":
                    # `MACRO S(int a) : b(a) {}` is a constructor, and no bit-field.
                    if declarator.function and declarator.type and node.child("bitfield_clause"):
                        yield from self._words_before(declarator.name)
                    break
                elif is_local and number == 0 and (macro := macro_before(declarator, self._sorts)):
                    yield overwriting(macro.start, macro.end)
                    break
                elif is_local and number == 0 and self._is_expression(declarator):
                    yield insertion(node.start, "return ")
                elif (parameters := _parameters_of(declarator)) and self._are_arguments(declarator, is_local):
                    is_indirect = declarator.has_layer("pointer_declarator", "reference_declarator")
                    at, text = (parameters.start, "=") if is_indirect else (parameters.end - 1, ",0")
                    yield insertion(at, text)
        elif node.type == "for_statement" and (initialiser := node.field("initializer")):
            yield from self._initialised_pointers(initialiser)
        elif node.type == "function_definition" and is_local:
            yield from self._loop_macro(node)
        elif node.type == "function_definition" and not node.field("type"):
            yield from self._parenthesised_function(node)
        elif node.type == "expression_statement" and node.children:
            yield from self._parenthesised_declarator(node.children[0])
            yield from self._initialised_pointers(node.children[0])
            yield from self._type_macro(node.children[0])
            arguments = node.children[0].field("arguments")
            if (
                arguments
                and arguments.start not in self._run.parse.hidden
                and any(map(self._is_parameter, arguments.children))
            ):
                yield StandIn(arguments.start + 1, arguments.end - 1, "_", hides=True)

    def _words_before(self, name: Node) -> Iterator[StandIn]:
        """Blanks the macros before a constructor's name, of which each could pass for its type."""
        word, at = self._variant.previous_token(name.start)
        while is_word(word) and at >= self._run.start:
            yield from [overwriting(at, at + len(word))] if is_identifier(word) else ()
            word, at = self._variant.previous_token(at)

    def _is_parameter(self, argument: Node) -> bool:
        """Whether `A& b` or `A* b = c`, as the argument of a macro, declares `b`."""
        if not (operands := _binary_parts(argument)):
            return False
        variant, (left, operator, right) = self._variant, operands
        if operator.text not in ("*", "&", "&&") or left.type not in NAMES:
            return False
        opening, macros = variant.enclosing(argument.start), variant.source.codebase.macros
        callee = variant.previous_token(max(opening, 0))[0]
        if not (callee in macros or macros.may_decorate(callee)) or self._sorts.sort_of(left) is Sort.VALUE:
            return False
        if right.type != "identifier":
            return right.type == "assignment_expression"
        if variant.next_token(variant.closing(opening) + 1)[0] == "{":
            return True
        if operator.text != "&&" and self._sorts.names_type(left):
            return True
        outer = self._sorts.unrepaired_around(opening)
        is_statement = (
            outer.opening == variant.block_at(opening).open
            and variant.code.find("=", outer.start, opening) < 0
        )
        return is_statement and outer.setting is not Setting.FUNCTION

    def _is_expression(self, declarator: Declarator) -> bool:
        """As are `archive & x;`, `ok && f(x);`, `f(*p)(1);`, and `a * b;` where `a` is a variable."""
        kind, layers = declarator.type, declarator.layers
        if not kind or kind.type not in NAMES or kind.start != declarator.owner.start or not layers:
            return False
        if declarator.value:
            return False
        if layers[-1].type == "reference_declarator":
            if not declarator.function or _has_sure_parameter(layers):
                return not _has_sure_parameter(layers)
            return not self._is_declared_with(
                kind, "&&" if layers[-1].text.startswith(("&&", "and")) else "&"
            )
        if layers[-1].type == "pointer_declarator":
            is_whole_macro = self._variant.macro is not None and ";" not in self._variant.code
            return self._sorts.sort_of(kind) is Sort.VALUE or (
                is_whole_macro and not self._sorts.names_type(kind)
            )
        is_bracketed = declarator.has_layer("parenthesized_declarator")
        return is_bracketed and not _has_sure_parameter(layers) and not self._sorts.names_type(kind)

    def _are_arguments(self, declarator: Declarator, is_local: bool) -> bool:
        """`T x(y);` declares a function only if `y` is a type. In a function, that is the rare case."""
        parameters = _parameters_of(declarator)
        if not parameters or not parameters.children or _has_sure_parameter(declarator.layers):
            return False
        kind = declarator.type
        if not kind or (kind.text == "void" and not declarator.has_layer("pointer_declarator")):
            return False
        names = [name for each in parameters.children if (name := each.field("type"))]
        sorts = set(map(self._sorts.sort_of, names))
        if not sorts.isdisjoint((Sort.VALUE, Sort.CALLABLE)):
            return True
        if not is_local:  # a header has many prototypes, and defines few variables
            source = self._variant.source
            may_be_variable = sorts == {Sort.UNKNOWN} and not is_header(source.path)
            return may_be_variable and source.codebase.lookup.names_variable(last_word(names[0]))
        is_plain = all(not each.field("declarator") for each in parameters.children)
        return not (sorts == {Sort.TYPE} and (is_plain or "(" not in parameters.text[1:]))

    def _loop_macro(self, definition: Node) -> Iterator[StandIn]:
        """A function holds no function, so `FOR_EACH(a, b) {` is a macro before a block."""
        declarator = next(declarators_in(definition), None)
        is_macro_top = self._variant.macro is not None and self._run.opening < 0
        if declarator and not declarator.type and not is_macro_top and (inside := _parameters_of(declarator)):
            yield from _without_parentheses(inside, declarator.name.start)

    def _parenthesised_function(self, definition: Node) -> Iterator[StandIn]:
        """No function returns a function, so `T (f)(U u) {` defines `f`, unless `T` is a macro."""
        for declarator in declarators_in(definition):
            kinds = [layer.type for layer in declarator.layers]
            if kinds == ["function_declarator"] * 2 and self._sorts.names_type(declarator.name):
                opening = declarator.layers[0].children[-1].start
                yield insertion(opening, " const ")

    def _parenthesised_declarator(self, statement: Node) -> Iterator[StandIn]:
        """`T (x);`, `T (&x)[2] = y;` and `T (*x)(U) = y;` declare `x`."""
        is_assigned = statement.type == "assignment_expression"
        node = target = statement.field("left") or statement if is_assigned else statement
        while (inner := node.field("argument") or node.field("function")) and inner.type in _SUFFIXED:
            node = inner
        callee, arguments = node.field("function"), node.field("arguments")
        if target.type not in _SUFFIXED or not callee or callee.type not in (*NAMES, "primitive_type"):
            return
        name = arguments.children[0] if arguments and len(arguments.children) == 1 else None
        while name and name.type == "pointer_expression":
            name = name.field("argument")
        if name and self._run.setting is Setting.NAMESPACE and target != node:
            name = name.field("function") or name  # `T (*f(U))(U);` declares a function
        shapes = (
            ("identifier", "qualified_identifier")
            if self._run.setting is Setting.NAMESPACE
            else ("identifier",)
        )
        if not name or name.type not in shapes or self._sorts.is_declared_beside(name.text, node.start):
            return
        # Nobody assigns to the call of a call's result.
        is_function_pointer = is_assigned and target.type == "call_expression" and target != node
        listed = target.field("arguments") if target != node else None
        takes_type = listed and any(self._sorts.sort_of(each) is Sort.TYPE for each in listed.children)
        is_unused = not is_assigned and target.type == "subscript_expression"
        if is_function_pointer or takes_type or is_unused or self._sorts.names_type(callee):
            yield insertion(node.start, "const ")

    def _type_macro(self, node: Node) -> Iterator[StandIn]:
        """`STACK_OF(T)* p = q;` declares `p`, unless that is a variable already."""
        operands = _binary_parts(node)
        if not operands or operands[1].text != "*" or not (arguments := operands[0].field("arguments")):
            return
        macros, name = self._variant.source.codebase.macros, operands[2].field("left") or operands[2]
        callee = self._variant.previous_token(arguments.start)[0]
        is_new = name.type == "identifier" and self._sorts.sort_of(name) is not Sort.VALUE
        if is_new and (callee in macros or macros.may_decorate(callee)):
            yield from _without_parentheses(arguments, arguments.start)

    def _initialised_pointers(self, node: Node) -> Iterator[StandIn]:
        """Nobody throws a product away, so `T *p(q), *r(s);` declares `p` unless `T` is a variable."""
        first, *others = _listed(node)
        if not (operands := _binary_parts(first)):
            return
        left, operator, right = operands
        name = right.field("function")
        if (
            name
            and name.type == "identifier"
            and left.type in NAMES
            and self._is_declared_with(left, operator.text)
        ):
            calls = (each.field("argument") or each for each in others)
            names = (name, *filter(None, (call.field("function") for call in calls)))
            yield from (insertion(each.end, "=") for each in names)

    def _is_declared_with(self, kind: Node, mark: str) -> bool:
        """Whether `T& f(x);` is a declaration. With `&&` it is more often a condition."""
        if mark == "&&":
            return self._variant.next_token(kind.start)[0] == "std" or self._sorts.sort_of(kind) is Sort.TYPE
        return mark in ("*", "&") and self._sorts.sort_of(kind) is not Sort.VALUE


def _listed(node: Node) -> list[Node]:
    """The operands of the comma operator."""
    items = []
    while node.type == "comma_expression" and len(operands := node.children) == 2:
        items.append(operands[0])
        node = operands[1]
    return [*items, node]


def _without_parentheses(arguments: Node, start: int) -> Iterator[StandIn]:
    """Takes all from `start` to the end of a macro's arguments out, and has those parsed apart."""
    yield StandIn(start, arguments.start + 1, " ")
    yield StandIn(arguments.start + 1, arguments.end - 1, hides=True)
    yield StandIn(arguments.end - 1, arguments.end, " ")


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
    if not kind or kind.start != parameter.start or (kind.type not in NAMES and not is_call):
        return True
    sure = ("identifier", "abstract_pointer_declarator", "abstract_reference_declarator")
    return declarator is not None and declarator.type in sure


def _binary_parts(node: Node) -> tuple[Node, Node, Node] | None:
    left, operator, right = map(node.field, ("left", "operator", "right"))
    return (
        (left, operator, right) if node.type == "binary_expression" and left and operator and right else None
    )
