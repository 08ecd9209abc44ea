"""The tree-sitter parser."""

from functools import cache

from tree_sitter import Language, Node, Parser

_TO_ASCII = bytes(range(128)) + b"_" * 128


@cache
def _parser() -> Parser:
    import tree_sitter_cuda  # extends tree-sitter-cpp's grammar, so it reads plain C++ too

    return Parser(Language(tree_sitter_cuda.language()))


def parse(code: str) -> Node:
    """The syntax tree of source text. Byte offsets in it are positions in `code`."""
    # Bytes above ASCII occur only in identifiers here, and need not be UTF-8.
    return _parser().parse(code.encode("latin-1").translate(_TO_ASCII)).root_node
