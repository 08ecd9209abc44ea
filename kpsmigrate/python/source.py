"""A parsed Python file: libcst's tree, where its nodes stand, and outcomes at those places."""

import codecs
import io
import re
import tokenize
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar

import libcst as cst
from libcst._nodes.internal import CodegenState

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import AtomicGroup, Change, Diagnostic
from kpsmigrate.core.reasons import Reason
from kpsmigrate.python.depth import is_too_deep

Span = tuple[int, int]
Node = TypeVar("Node", bound=cst.CSTNode)

_BLANK = " \t\f\r\n\\"
_UNMEASURED = frozenset((cst.Comment, cst.FormattedStringExpression))  # by libcst itself
_STRIDE = 1024  # characters between the byte offsets that are kept
_NEWLINE = re.compile(r"\r\n?|\n")


class UnparsableError(Exception):
    def __init__(self, cause: str, offset: int = 0) -> None:
        super().__init__(cause)
        self.offset = offset


class _Survey(CodegenState):
    """Notes places and parents while libcst prints the tree.

    That is several times faster than its metadata providers. Tokens are looked up in the real text,
    because printing does not restore every odd space.
    """

    def __init__(self, module: cst.Module, text: str) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.text = text
        self.starts: list[int] = []
        self.ends = [0]
        self.extents: dict[int, Span] = {}  # in tokens
        self.parents: dict[int, cst.CSTNode] = {}
        self.nodes: dict[type, list[Any]] = defaultdict(list)
        self._open: list[cst.CSTNode] = [module]
        self._measuring: list[tuple[int, int]] = []
        module._codegen_impl(self)

    def add_token(self, value: str) -> None:
        if value := value.strip(_BLANK):
            start = self.text.index(value, self.ends[-1])
            self.starts.append(start)
            self.ends.append(start + len(value))

    def before_codegen(self, node: cst.CSTNode) -> None:
        self.parents[id(node)] = self._open[-1]
        self.nodes[type(node)].append(node)
        self._open.append(node)
        if type(node) in _UNMEASURED:
            self.record_syntactic_position(node)

    def after_codegen(self, node: cst.CSTNode) -> None:
        if type(self._open.pop()) in _UNMEASURED:
            self.__exit__()

    def record_syntactic_position(self, node: cst.CSTNode, **_: Any) -> Any:
        self._measuring.append((id(node), len(self.starts)))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        key, first = self._measuring.pop()
        self.extents[key] = first, len(self.starts)


class Source:
    """Positions count the characters of `text`. Only edits and outcomes have byte offsets."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._origin = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        try:
            self.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
            self.text = data[self._origin :].decode(self.encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise UnparsableError(f"its encoding is not the one that it declares ({error})") from error
        if is_too_deep(self.text):
            raise RecursionError
        try:
            self.module = cst.parse_module(self.text)
        except cst.ParserSyntaxError as error:
            lines = data.splitlines(keepends=True)
            offset = sum(map(len, lines[: min(error.raw_line, len(lines)) - 1]))
            raise UnparsableError("there is a syntax error on this line or just before it", offset) from error
        except cst.CSTValidationError as error:
            raise UnparsableError(f"there is a syntax error ({error})") from error
        self._survey = _Survey(self.module, self.text)

    def all(self, *kinds: type[Node]) -> list[Node]:
        return [node for kind in kinds for node in self._survey.nodes.get(kind, ())]

    @property
    def import_statements(self) -> list[cst.Import | cst.ImportFrom]:
        return [*self.all(cst.Import), *self.all(cst.ImportFrom)]

    def named(self, word: str) -> list[cst.Name]:
        """Every name with this spelling, be it a variable, an attribute or a keyword."""
        return self._names.get(word, [])

    @cached_property
    def _names(self) -> dict[str, list[cst.Name]]:
        names = defaultdict(list)
        for name in self.all(cst.Name):
            names[name.value].append(name)
        return names

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._survey.parents.get(id(node), self.module)

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node is not self.module:
            node = self.parent(node)
            yield node

    def enclosing(self, node: cst.CSTNode, *kinds: type[Node]) -> Node | None:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, kinds)), None)

    def span(self, node: cst.CSTNode) -> Span:
        """Where an expression or a small statement stands, without the parentheses around it."""
        first, end = self._survey.extents[id(node)]
        return self._survey.starts[first], self._survey.ends[end]

    def start(self, node: cst.CSTNode) -> int:
        return self.span(node)[0]

    def line_around(self, position: int) -> Span:
        """The line without its line end."""
        start = self.text.rfind("\n", 0, position) + 1
        end = _NEWLINE.search(self.text, position)
        return max(start, self.text.rfind("\r", start, position) + 1), end.start() if end else len(self.text)

    @property
    def newline(self) -> str:
        return self.module.default_newline

    @cached_property
    def _strides(self) -> list[int]:
        chunks = (self.text[start : start + _STRIDE] for start in range(0, len(self.text), _STRIDE))
        return list(accumulate((len(chunk.encode(self.encoding)) for chunk in chunks), initial=self._origin))

    def offset(self, position: int) -> int:
        stride, rest = divmod(position, _STRIDE)
        return self._strides[stride] + len(self.text[position - rest : position].encode(self.encoding))

    def edit(self, span: Span, text: str) -> Edit:
        return Edit(self.offset(span[0]), self.offset(span[1]), (text.encode(self.encoding),))

    def change(
        self, rule: str, position: int, edits: Iterable[Edit], atomic_groups: Iterable[AtomicGroup] = ()
    ) -> Change:
        return Change(rule, self.path, self.offset(position), tuple(edits), tuple(atomic_groups))

    def diagnostic(
        self, rule: str, position: int, code: Reason, message: str, atomic_groups: Iterable[AtomicGroup] = ()
    ) -> Diagnostic:
        return Diagnostic(rule, self.path, self.offset(position), code, message, tuple(atomic_groups))
