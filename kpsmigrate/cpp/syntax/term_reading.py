"""Reading the terms of a variant from its syntax tree."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import first_token, is_identifier, is_word
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import OWNERS
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.skeleton import run_at, statement_block
from kpsmigrate.cpp.syntax.terms import ANGLES, CLOSERS, Form, Term, may_be_macro, span_of
from kpsmigrate.cpp.syntax.tree import Run, run_around, runs_of

_BRACKETED = frozenset(
    """argument_list parameter_list initializer_list subscript_argument_list compound_statement
    field_declaration_list declaration_list enumerator_list condition_clause
    lambda_capture_specifier fold_expression""".split()  # noqa: SIM905
)
_NAMES = frozenset(
    """qualified_identifier template_function template_type template_method dependent_name destructor_name
    nested_namespace_specifier""".split()  # noqa: SIM905
)
_DISSOLVED = frozenset(
    """type_qualifier storage_class_specifier access_specifier case_statement labeled_statement
    bitfield_clause""".split()  # noqa: SIM905
)
_WORD_ENDINGS = ("identifier", "_literal", "_string", "operator_name", "primitive_type")
_KEYWORD_OPERANDS = ("this", "true", "false", "null", "nullptr", "auto")
_TOPS: Memo[Span, Term] = Memo()
_LAST_FOUND: Memo[Term, Term] = Memo()


def term_of(runs: Sequence[Run]) -> Term:
    """A sequence of all that some neighbouring runs hold."""
    return Term(Form.SEQUENCE, runs[0], (runs[0].start, runs[-1].end), None, lambda _: _in_runs(runs))


def body_term(macro: Macro) -> Term:
    """All of a macro's body."""
    top = term_of(list(runs_of(macro.body, macro.body.block_at(0))) or [run_around(macro.body, 0)])
    return top.slice(0, len(top.parts))


def term_at(variant: Variant, position: int, whole_block: bool = False) -> Term:
    """The smallest term around a token. Its lineage ends at its run of statements, or its whole block."""
    block, tops = statement_block(variant, position), variant.memos[_TOPS]
    span = (block.open, block.close) if whole_block else run_at(variant, block, position)
    if span not in tops:
        tops[span] = term_of(list(runs_of(variant, block)) if whole_block else [run_around(variant, span[0])])
    # Going on from the last answer keeps many questions about one deep expression linear.
    top, last_found = tops[span], variant.memos[_LAST_FOUND]
    around = (each for each in last_found.get(top, top).lineage() if each.start <= position < each.end)
    term = next(around, top)
    while (index := bisect_right(term.parts, position, key=lambda part: part.start)) > 0:
        if term.parts[index - 1].end <= position:
            break
        term = term.parts[index - 1]
    last_found[top] = term
    return term


def _in_runs(runs: Sequence[Run]) -> list[Term]:
    """One that cannot be read has only its tokens and brackets."""
    cuts = (_cut(run, (run.start, run.end), None, run.nodes if run.is_readable else ()) for run in runs)
    return _with_macro_calls(part for parts in cuts for part in parts)


def _node_parts(term: Term) -> list[Term]:
    assert term.node
    parts = list(_cut(term.run, (term.start, term.end), term.node, term.node.children))
    return parts if term.form is Form.EXPRESSION else _with_macro_calls(parts)


def _joined(form: Form, parts: list[Term], node: Node | None = None) -> Term:
    return Term(form, parts[0].run, (parts[0].start, parts[-1].end), node, lambda _: parts)


def _cut(
    run: Run, span: Span, owner: Node | None, nodes: Sequence[Node], in_name: bool = False
) -> Iterator[Term]:
    """The terms of some nodes, and of the tokens between them. A name `in_name` falls into its pieces."""
    variant, (position, end), pending = run.variant, span, deque(nodes)
    while token := first_token(variant.code, position, end):
        position = token.end
        if pending and pending[0].start <= token.start:
            node = pending.popleft()
            yield from _terms_of(node, token.start, in_name)
            position = max(node.end, token.start)
        elif token.text in CLOSERS:
            position = min(variant.closing(token.start) + 1, end)
            inside = []
            while pending and pending[0].start < position:
                inside.append(pending.popleft())
            yield Term(Form.BRACKETS, run, (token.start, position), owner, partial(_items, nodes=inside))
        elif token.text == "typename" and pending and pending[0].type.endswith("_expression"):
            node = pending.popleft()  # the parser was not shown the keyword of `typename T::U(a)`
            yield Term(Form.EXPRESSION, run, (token.start, node.end), node, _node_parts)
            position = node.end
        elif token.text != "template" or variant.previous_token(token.start)[0] not in (".", "->", "::"):
            form = Form.WORD if is_identifier(token.text) else Form.TOKEN
            yield Term(form, run, (token.start, token.end), None)


def _terms_of(node: Node, start: int, in_name: bool) -> Iterable[Term]:
    run, kind, span = node.run, node.type, (start, span_of(node)[1])
    if _is_made_up(node):
        return [Term(Form.OTHER, run, span, node, _node_parts)]
    if kind in _NAMES and not in_name and kind != "dependent_name":
        return [Term(Form.NAME, run, span, node, lambda _: _name_parts(node))]
    if kind in _NAMES:
        return _cut(run, span, node, node.children, in_name)
    if (
        kind.endswith(_WORD_ENDINGS)
        or kind in _KEYWORD_OPERANDS
        or (kind == "sized_type_specifier" and is_word(node.text))
    ):
        return [Term(Form.WORD, run, span, node)]
    if kind in ANGLES or kind in _BRACKETED:
        return [Term(Form.BRACKETS, run, span, node, _items)]
    if kind in _DISSOLVED or kind.endswith("_declarator"):
        return _cut(run, span, node, node.children)
    if kind.endswith("_expression") and kind != "parenthesized_expression":
        return [Term(Form.EXPRESSION, run, span, node, _node_parts)]
    children = [] if start in run.parse.hidden else node.children
    if len(children) == 1 and span_of(children[0]) == span_of(node):
        return _terms_of(children[0], start, in_name)
    if kind == "parenthesized_expression":
        return [Term(Form.BRACKETS, run, span, node, _items)]
    is_declaration = kind in OWNERS or kind == "type_descriptor"
    return [Term(Form.DECLARATION if is_declaration else Form.OTHER, run, span, node, _node_parts)]


def _is_made_up(node: Node) -> bool:
    """Stand-ins put some types in brackets or in a name, as they do the `T` of `a.operator T()`."""
    if node.type == "template_argument_list":
        return node.variant.code[node.start] != "<"
    return node.type in ("template_type", "qualified_identifier") and not node.field("name")


def _name_parts(name: Node) -> list[Term]:
    """A qualifier has the node of its last piece."""
    parts: list[Term] = []
    for piece in _with_macro_calls(_cut(name.run, span_of(name), name, name.children, in_name=True)):
        if len(parts) > 1 and parts[-1].form is not Form.TOKEN:
            parts = [_joined(Form.NAME, parts, parts[-1].node)]
        parts.append(piece)
    return parts


def _items(brackets: Term, nodes: Sequence[Node] = ()) -> list[Term]:
    """`nodes` are those inside brackets that are no node of their own."""
    run, node, start = brackets.run, brackets.node, brackets.start + len(brackets.opener)
    if brackets.start in run.parse.hidden:
        runs = run.inside(brackets.start)
        parts = _in_runs(runs)
        edges = [start, *(edge for each in runs for edge in (each.start, each.end)), brackets.end - 1]
        for gap in zip(edges[::2], edges[1::2], strict=True):  # the commas of a macro's arguments
            parts += _cut(run, gap, None, ())
        parts.sort(key=lambda part: part.start)
    else:
        span = start, brackets.end - len(brackets.opener)
        parts = list(_cut(run, span, node, node.children if node and brackets.type else nodes))
    commas = [index for index, part in enumerate(parts) if part.form is Form.TOKEN and part.text == ","]
    if not parts or (brackets.opener == "{" and not commas and brackets.type != "initializer_list"):
        return parts
    items = [
        parts[left + 1 : right] for left, right in zip([-1, *commas], [*commas, len(parts)], strict=True)
    ]
    if brackets.opener == "{" and not items[-1]:
        items.pop()
    return [_item(brackets, item) for item in items]


def _item(brackets: Term, parts: list[Term]) -> Term:
    if len(parts) == 1:
        return parts[0]
    if not parts:
        return Term(Form.SEQUENCE, brackets.run, (brackets.start + 1, brackets.start + 1), None)
    is_declaration = brackets.node is not None and brackets.node.type == "for_range_loop"
    return _joined(Form.DECLARATION if is_declaration else Form.SEQUENCE, parts)


def _with_macro_calls(terms: Iterable[Term]) -> list[Term]:
    """The parser is not shown the call in `FOR_EACH(x) f(x);`, and takes `TEST(a) {}` for a function."""
    parts: list[Term] = []
    for term in terms:
        if term.opener == "(" and parts and _is_macro_call(parts, term):
            term = _joined(Form.EXPRESSION, [parts.pop(), term])
        parts.append(term)
    return parts


def _is_macro_call(before: list[Term], arguments: Term) -> bool:
    word, variant = before[-1], arguments.variant
    if word.form is not Form.WORD or not word.node:
        return word.form is Form.WORD
    if not may_be_macro(variant, word.text):
        return False
    if arguments.type != "parameter_list":
        return arguments.type != "argument_list"
    if any(part.form is not Form.EXPRESSION for part in before[:-1]):
        is_defined = word.text in variant.source.codebase.macros
        return is_defined and all(part.form is not Form.DECLARATION for part in arguments.parts)
    return all(name.text != word.text for name in head_of(variant, variant.block_at(word.start)).names)
