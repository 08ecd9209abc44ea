"""What a header does to later ones that never spell a word of its own."""

from functools import cached_property
from itertools import islice
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.exports import Export, Statement, export_of, final_macros, statements_of
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, is_word, tokens, word_set
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.declarators import declarators_in, last_word
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.sorts import NAMES
from kpsmigrate.cpp.syntax.statements import statements_between, without_prefixes

_CONSTANT = frozenset(("constexpr", "constinit", "extern"))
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
        for statement in statements_of(code.source_file(path), self._may_act):
            self._sort_in(statement)

    @cached_property
    def contested_macros(self) -> dict[str, str | None]:
        """As `final_macros`, for those that another file may leave otherwise."""
        macros = final_macros(self._code.source_file(self._path))
        return {
            name: body for name, body in macros.items() if body is None or self._code.macros.count(name) > 1
        }

    def _may_act(self, code: str) -> bool:
        """Rules out the plain functions, classes and aliases that most headers consist of."""
        head, brace, rest = code.partition("{")
        before, parenthesis, inside = head.partition("(")
        first = [token.text for token in islice(tokens(before), 3)]
        if "operator" in head or "<>" in "".join(before.split()) or "=" in before:
            return True
        if rest.rpartition("}")[2].replace(";", "").strip():  # as in `struct {...} a;`
            return True
        if not parenthesis:
            is_class = bool(first) and first[0] in CLASS_KEYS and (";" in rest[:-1] or ";" in first)
            return not is_class and first[:1] != ["typedef"]
        has_body = bool(brace) and head.count("(") == head.count(")")
        is_function = has_body or (first[:1] == ["void"] and "*" not in first) or _starts_parameters(inside)
        return self._code.macros.count(before.strip()) > 0 or not is_function

    def _sort_in(self, statement: Statement) -> None:
        if statement.node is None:
            return
        node = without_prefixes(statement.node)
        declarators = list(declarators_in(node))
        name = node.field("name") or (declarators[0].name if declarators else None)
        is_template = statement.node.type == "template_declaration"
        if node.type == "using_declaration":
            self.usings.append(export_of(statement))
        elif name and name.type == "operator_name" and (function := declarators[0].function):
            symbol = "".join(name.text.removeprefix("operator").split())
            words = _names_in(function.text.removeprefix(name.text)) - _STREAMS
            self.overloads.append(Overload('""' if symbol.startswith('"') else symbol, words))
        elif is_template and name and (name.text.endswith(">") or not statement.node.children[0].children):
            self.overloads.append(Overload("", _names_in(statement.node.text.partition("{")[0])))
        elif not is_template and (_sets_up_variable(node) or self._expands_to_variable(statement)):
            self.initialisers |= _names_in(statement.variant.code[statement.start : statement.end])

    def _expands_to_variable(self, statement: Statement) -> bool:
        macros = self._code.macros.definitions(statement.variant.next_token(statement.start)[0])
        bodies = (macro.body for macro in macros if "static" in macro.body.code)
        return any(
            node and "(" in node.text and _sets_up_variable(node)
            for body in bodies
            for _, node in statements_between(body, 0, len(body.code))
        )


def _starts_parameters(code: str) -> bool:
    """Whether the text after a `(` cannot be arguments, as `)`, `const T& a` and `T a` cannot."""
    first, second, *_ = [token.text for token in islice(tokens(code), 2)] + ["", ""]
    return first in (")", "const") or (first not in BEFORE_OPERAND and is_word(first) and is_word(second))


def _sets_up_variable(node: Node) -> bool:
    variables = (each for each in declarators_in(node) if not each.function or _has_argument(each.function))
    return node.type == "declaration" and any(_CONSTANT.isdisjoint(each.specifiers) for each in variables)


def _has_argument(function: Node) -> bool:
    """In a header, `T a(b);` is parsed as a prototype unless the same file declares `b`."""
    parameters, lookup = function.field("parameters"), function.variant.source.codebase.lookup
    bare = (each for each in (parameters.children if parameters else ()) if not each.field("declarator"))
    names = (last_word(kind) for each in bare if (kind := each.field("type")) and kind.type in NAMES)
    return any(map(lookup.names_variable, names))


def inherits_macro(source: SourceFile, name: str) -> bool:
    """Whether a file spells a macro before it defines or undefines it."""
    settings = {each.operand for each in source.directives if each.keyword in ("define", "undef")}
    first = next((offset for offset in source.offsets_of(name) if not source.comment_at(offset)), None)
    return first is not None and first not in settings


def _names_in(code: str) -> frozenset[str]:
    return frozenset(word_set(code) - KEYWORDS)
