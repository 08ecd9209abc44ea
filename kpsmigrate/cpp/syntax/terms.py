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

from collections.abc import Callable, Iterator
from enum import Enum, auto

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import Run


class Form(Enum):
    TOKEN = auto()  # punctuation, or a keyword that is no operand and no type
    WORD = auto()  # or a literal
    NAME = auto()  # with a qualifier or template arguments
    BRACKETS = auto()
    EXPRESSION = auto()
    DECLARATION = auto()  # or a type with a qualifier or a declarator
    SEQUENCE = auto()  # of terms that make no node together
    OTHER = auto()  # such as a statement or a class


_STANDARD_MACROS = ("assert", "offsetof", "va_arg", "va_start", "va_copy", "va_end", "setjmp")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
ANGLES = {"template_argument_list": "<", "template_parameter_list": "<", "kernel_call_syntax": "<<<"}


class Term:
    """`read` gives its parts when they are first asked for.

    `node` is the nearest node. `type` is that node's if the term is all of it, and else empty.
    """

    def __init__(
        self,
        form: Form,
        run: Run,
        span: Span,
        node: Node | None,
        read: Callable[[Term], list[Term]] | None = None,
    ) -> None:
        self.form = form
        self.run = run
        self.start, self.end = span
        self.node = node
        self.type = node.type if node and span_of(node) == span else ""
        self.parent: Term | None = None
        self.brackets: Term | None = None  # the innermost around it
        self.first = self.stop = 0  # the indexes in its parent's parts that it covers
        self._read = read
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
    def code(self) -> str:
        """Comments and the insides of literals are blank in it."""
        return self.run.variant.code[self.start : self.end]

    @property
    def opener(self) -> str:
        return ANGLES.get(self.type, self.variant.code[self.start]) if self.form is Form.BRACKETS else ""

    @property
    def parts(self) -> list[Term]:
        if self._parts is None:
            self._parts = self._read(self) if self._read else []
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

    @property
    def words(self) -> list[str]:
        """Those outside its brackets."""
        return [each.text for each in self.descendants(in_brackets=False) if each.form is Form.WORD]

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


def plain_spelling(term: Term) -> Spelling | None:
    """None unless a term is a name with no template arguments."""
    if term.form is Form.WORD:
        return Spelling((term.text,)) if is_identifier(term.text) else None
    if term.form is not Form.NAME or term.parts[-2].text != "::" or not is_identifier(term.parts[-1].text):
        return None
    scope = plain_spelling(term.parts[0]) if len(term.parts) == 3 else Spelling((), True)
    return scope and scope._replace(words=(*scope.words, term.parts[-1].text))


def may_be_macro(variant: Variant, word: str) -> bool:
    """Going by its spelling where the root does not define it."""
    return (
        word in variant.source.codebase.macros
        or word in _STANDARD_MACROS
        or (len(word) > 2 and word.isupper())
    )


def span_of(node: Node) -> Span:
    """A node that ends in a stand-in has the white space before that too."""
    variant, end = node.variant, node.end
    if variant.code[end - 1].isspace():
        token, start = variant.previous_token(end)
        end = max(start + len(token), node.start)
    return node.start, end
