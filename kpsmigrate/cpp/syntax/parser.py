"""The tree-sitter parsers. The CUDA grammar extends the C++ one, which extends the C one."""

from enum import Enum
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

_TO_ASCII = bytes(range(128)) + b"_" * 128


class Grammar(Enum):
    C = "tree_sitter_c"
    CPP = "tree_sitter_cpp"
    CUDA = "tree_sitter_cuda"


@cache
def _parser(grammar: Grammar) -> Parser:
    return Parser(Language(import_module(grammar.value).language()))


def parse(code: str, grammar: Grammar = Grammar.CUDA) -> Node:
    """The syntax tree of source text. Byte offsets in it are positions in `code`."""
    # Bytes above ASCII occur only in identifiers here, and need not be UTF-8.
    return _parser(grammar).parse(code.encode("latin-1").translate(_TO_ASCII)).root_node


def flaws_in(root: Node) -> list[Node]:
    """What the parser had to skip or make up. It also makes up names that C++ allows to be left out."""
    flaws = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.is_error or (node.is_missing and not _may_be_absent(node)):
            flaws.append(node)
        else:
            pending += (child for child in node.children if child.has_error)
    return flaws


def _may_be_absent(missing: Node) -> bool:
    """As in `void f(T = {})`, `int : 3;` and `template class A<int>;`."""
    holders = ("compound_literal_expression", "field_declaration", "template_instantiation")
    return missing.is_named and missing.parent is not None and missing.parent.type in holders
