"""The syntax tree in a form in which the same tokens have the same shape wherever they stand.

tree-sitter has several nodes for one spelling: `a<b>` is a type, a function or a method, and the `*` of
`T* p` belongs to `p`. Terms differ from its nodes in these ways:

- Every token is in a term, also one that the parser was not shown.
- A declaration is flat: `const T* p = f();` has the parts `const`, `T`, `*`, `p`, `=`, `f()` and `;`.
- A name nests to the left, so that `a::b` and `a::b<T>` are terms of `a::b<T>::c`.
- A pair of brackets is one term, whose parts are the items or the statements between them.
- Layout, comments and the keyword of `a.template f<T>()` leave no trace.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import first_token, is_identifier
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import OWNERS
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.skeleton import run_at, statement_block
from kpsmigrate.cpp.syntax.tree import Run, run_around, runs_of


class Form(Enum):
    TOKEN = auto()  # punctuation, or a keyword that is no operand and no type
    WORD = auto()  # or a literal
    NAME = auto()  # with a qualifier or template arguments
    BRACKETS = auto()
    EXPRESSION = auto()
    DECLARATION = auto()  # or a type with a qualifier or a declarator
    SEQUENCE = auto()  # of terms that make no node together
    OTHER = auto()  # such as a statement or a class


CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ANGLES = {"template_argument_list": "<", "template_parameter_list": "<", "kernel_call_syntax": "<<<"}
_BRACKETED = frozenset(
    """argument_list parameter_list initializer_list subscript_argument_list compound_statement
    field_declaration_list declaration_list enumerator_list parenthesized_expression condition_clause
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


class Term:
    """Its parts are read when first asked for. `node` is the nearest node, and `type` that of its own."""

    def __init__(
        self, form: Form, run: Run, span: Span, node: Node | None, content: Sequence[Node | Term | Run] = ()
    ) -> None:
        self.form = form
        self.run = run
        self.start, self.end = span
        self.node = node
        self.type = node.type if node and _span_of(node) == span else ""
        self.parent: Term | None = None
        self.brackets: Term | None = None  # the innermost around it
        self.first = self.stop = 0  # the indexes in its parent's parts that it covers
        self._content = content
        self._parts: list[Term] | None = None

    def __repr__(self) -> str:
        return f"{self.form.name.lower()}{self.opener}{self.parts}" if self.parts else self.text

    @property
    def variant(self) -> Variant:
        return self.run.variant

    @property
    def text(self) -> str:
        """As the file has it."""
        variant = self.run.variant
        return variant.source.text[variant.base + self.start : variant.base + self.end]

    @property
    def opener(self) -> str:
        return _ANGLES.get(self.type, self.variant.code[self.start]) if self.form is Form.BRACKETS else ""

    @property
    def parts(self) -> list[Term]:
        if self._parts is None:
            self._parts = _parts_of(self, self._content)
            for index, part in enumerate(self._parts):
                self._adopt(part, index, index + 1)
        return self._parts

    def slice(self, first: int, stop: int) -> Term:
        """Some of its parts, as one term."""
        parts = self.parts[first:stop]
        if len(parts) == 1:
            return parts[0]
        form = Form.DECLARATION if self.form in (Form.DECLARATION, Form.EXPRESSION) else Form.SEQUENCE
        span = (parts[0].start, parts[-1].end) if parts else (self.start, self.start)
        joined = Term(form, self.run, span, self.node)
        joined._parts = parts
        self._adopt(joined, first, stop)
        return joined

    def _adopt(self, part: Term, first: int, stop: int) -> None:
        part.parent, part.first, part.stop = self, first, stop
        part.brackets = self if self.form is Form.BRACKETS else self.brackets

    @property
    def before(self) -> list[Term]:
        """The parts of its parent."""
        return self.parent.parts[: self.first] if self.parent else []

    @property
    def after(self) -> list[Term]:
        return self.parent.parts[self.stop :] if self.parent else []

    @property
    def following(self) -> Term | None:
        parts = self.parent.parts if self.parent else []
        return parts[self.stop] if self.stop < len(parts) else None

    @property
    def token_before(self) -> str:
        return self.variant.previous_token(self.start)[0]

    @property
    def token_after(self) -> str:
        return self.variant.next_token(self.end)[0]

    def lineage(self) -> Iterator[Term]:
        """Itself and the terms around it."""
        term: Term | None = self
        while term:
            yield term
            term = term.parent

    def descendants(self, in_brackets: bool = True) -> Iterator[Term]:
        """Itself and the terms below it, in the order of the code."""
        pending = [self]
        while pending:
            yield (term := pending.pop())
            if in_brackets or term.form is not Form.BRACKETS:
                pending += reversed(term.parts)


def term_of(runs: Sequence[Run]) -> Term:
    """A sequence of all that some neighbouring runs hold."""
    return Term(Form.SEQUENCE, runs[0], (runs[0].start, runs[-1].end), None, runs)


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
    term = next(
        (each for each in last_found.get(top, top).lineage() if each.start <= position < each.end), top
    )
    while (index := bisect_right(term.parts, position, key=lambda part: part.start)) > 0:
        if term.parts[index - 1].end <= position:
            break
        term = term.parts[index - 1]
    last_found[top] = term
    return term


def plain_spelling(term: Term) -> Spelling | None:
    """None unless a term is a name with no template arguments."""
    if term.form is Form.WORD:
        return Spelling((term.text,)) if is_identifier(term.text) else None
    if term.form is not Form.NAME or term.parts[-2].text != "::" or not is_identifier(term.parts[-1].text):
        return None
    scope = plain_spelling(term.parts[0]) if len(term.parts) == 3 else Spelling((), True)
    return scope and scope._replace(words=(*scope.words, term.parts[-1].text))


def _parts_of(term: Term, content: Sequence[Node | Term | Run]) -> list[Term]:
    run, node = term.run, term.node
    if term.form in (Form.TOKEN, Form.WORD):
        return []
    if term.form is Form.BRACKETS:
        return _items(term, [each for each in content if isinstance(each, Node)])
    if runs := [each for each in content if isinstance(each, Run)]:
        return _with_macro_calls(part for each in runs for part in _in_run(each))
    if parts := [each for each in content if isinstance(each, Term)]:
        return parts
    if node and term.form is Form.NAME:
        return _name_parts(node)
    parts = list(_cut(run, (term.start, term.end), node, node.children if node else ()))
    return parts if term.form is Form.EXPRESSION else _with_macro_calls(parts)


def _in_run(run: Run) -> Iterator[Term]:
    """One that cannot be read has only its tokens and brackets."""
    return _cut(run, (run.start, run.end), None, run.nodes if run.is_readable else ())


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
            yield Term(Form.BRACKETS, run, (token.start, position), owner, inside)
        elif token.text == "typename" and pending and pending[0].type.endswith("_expression"):
            node = pending.popleft()  # the parser was not shown the keyword of `typename T::U(a)`
            yield Term(Form.EXPRESSION, run, (token.start, node.end), node)
            position = node.end
        elif token.text != "template" or variant.previous_token(token.start)[0] not in (".", "->", "::"):
            form = Form.WORD if is_identifier(token.text) else Form.TOKEN
            yield Term(form, run, (token.start, token.end), None)


def _span_of(node: Node) -> Span:
    """A node that ends in a stand-in has the white space before that too."""
    variant, end = node.variant, node.end
    if variant.code[end - 1].isspace():
        token, start = variant.previous_token(end)
        end = max(start + len(token), node.start)
    return node.start, end


def _terms_of(node: Node, start: int, in_name: bool) -> Iterable[Term]:
    run, kind, span = node.run, node.type, (start, _span_of(node)[1])
    if kind in _NAMES and not in_name and kind != "dependent_name":
        return [Term(Form.NAME, run, span, node)]
    if kind in _NAMES:
        return _cut(run, span, node, node.children, in_name)
    if kind.endswith(_WORD_ENDINGS) or kind in _KEYWORD_OPERANDS:
        return [Term(Form.WORD, run, span, node)]
    if kind in _ANGLES or (kind in _BRACKETED and kind != "parenthesized_expression"):
        return [Term(Form.BRACKETS, run, span, node)]
    if kind in _DISSOLVED or kind.endswith("_declarator"):
        return _cut(run, span, node, node.children)
    if kind.endswith("_expression") and kind != "parenthesized_expression":
        return [Term(Form.EXPRESSION, run, span, node)]
    children = [] if start in run.parse.hidden else node.children
    if len(children) == 1 and _span_of(children[0]) == _span_of(node):
        return _terms_of(children[0], start, in_name)
    if kind == "parenthesized_expression":
        return [Term(Form.BRACKETS, run, span, node)]
    is_declaration = kind in OWNERS or kind == "type_descriptor"
    return [Term(Form.DECLARATION if is_declaration else Form.OTHER, run, span, node)]


def _name_parts(name: Node) -> list[Term]:
    """A qualifier has the node of its last piece."""
    parts: list[Term] = []
    for piece in _with_macro_calls(_cut(name.run, _span_of(name), name, name.children, in_name=True)):
        if len(parts) > 1 and parts[-1].form is not Form.TOKEN:
            parts = [Term(Form.NAME, name.run, (parts[0].start, parts[-1].end), parts[-1].node, parts)]
        parts.append(piece)
    return parts


def _items(brackets: Term, nodes: Sequence[Node]) -> list[Term]:
    run, node, start = brackets.run, brackets.node, brackets.start + len(brackets.opener)
    if brackets.start in run.parse.hidden:
        runs = run.inside(brackets.start)
        parts = _with_macro_calls(part for each in runs for part in _in_run(each))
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
    is_declaration = brackets.node is not None and brackets.node.type == "for_range_loop"
    span = (parts[0].start, parts[-1].end) if parts else (brackets.start + 1, brackets.start + 1)
    form = Form.DECLARATION if is_declaration else Form.SEQUENCE
    return Term(form, parts[0].run if parts else brackets.run, span, None, parts)


def _with_macro_calls(terms: Iterable[Term]) -> list[Term]:
    """The parser is not shown the call in `FOR_EACH(x) f(x);`, and takes `TEST(a) {}` for a function."""
    parts: list[Term] = []
    for term in terms:
        if term.opener == "(" and parts and _is_macro_call(parts, term):
            name = parts.pop()
            term = Term(Form.EXPRESSION, term.run, (name.start, term.end), None, [name, term])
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
    if len(before) > 1:
        is_defined = word.text in variant.source.codebase.macros
        return is_defined and all(part.form is not Form.DECLARATION for part in arguments.parts)
    return all(name.text != word.text for name in head_of(variant, variant.block_at(word.start)).names)


def may_be_macro(variant: Variant, word: str) -> bool:
    """Going by its spelling where the root does not define it."""
    return word in variant.source.codebase.macros or word == "assert" or (len(word) > 2 and word.isupper())
