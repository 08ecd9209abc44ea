"""The functions and variables of a PTX module as nodes."""

import re

from kpsmigrate.verify.code.cubin import ANONYMOUS
from kpsmigrate.verify.code.graph import Graph, Node, Role, owned_by

_NAME = r"[A-Za-z_$][\w$]*+"
_NOT_CODE = re.compile(
    r'("[^"\n]*")|//[^\n]*|^\s*\.(?:loc|file)\s[^\n]*|^\s*\.section\s+\.debug[^}]*\}', re.M
)
_ITEM_START = re.compile(r"^(?=\.(?:visible|weak|extern|common|entry|func|global|const|shared)\s)", re.M)
_QUALIFIERS = r"(?:\.\w++(?:\s*\([^)]*\)|\s+\d++)?\s*)"
_ITEM_NAME = re.compile(rf"{_QUALIFIERS}++({_NAME})")
_INNER_NAME = re.compile(
    rf"(?<![\w.])(?=\.(?:param|local|shared)\s){_QUALIFIERS}++({_NAME})|^\s*({_NAME})\s*:(?!:)", re.M
)
# An opcode is followed by a dot, and a register or a modifier is preceded by a sign.
_IDENTIFIER = re.compile(rf"(?<![%.\w$:]){_NAME}(?!\.)")


def add_ptx(graph: Graph, text: str, target: str) -> Node:
    """Returns the node for the module's head."""
    graph.ptx.append(text)
    head, *items = _split(_NOT_CODE.sub(lambda match: match[1] or "", text))
    named = [(item, match[1] if (match := _ITEM_NAME.match(item)) else "") for item in items]
    symbols = {name: _symbol(graph, item, name, target) for item, name in named if name}
    for item, name in named:
        _add_item(graph, Node("PTX", target=target, extents=owned_by(name)), item, symbols)
    return graph.add(Node("PTX", content=" ".join(head.split()).encode("latin-1"), target=target))


def _split(text: str) -> list[str]:
    """In a fatbin the lines are not indented, so only the braces tell what is inside of a function."""
    items: list[list[str]] = []
    depth = 0
    for piece in _ITEM_START.split(text):
        if not depth:
            items.append([])
        items[-1].append(piece)
        depth += piece.count("{") - piece.count("}")
    return ["".join(pieces) for pieces in items]


def _symbol(graph: Graph, item: str, name: str, target: str) -> Node:
    if item.startswith(".extern"):
        return graph.device_name(name, Role.NONE if ".shared" in item else Role.REFERENCE)
    if ANONYMOUS.match(name):
        return graph.add(Node("symbol", target=target, extents=owned_by(name)))
    return graph.device_name(name)


def _add_item(graph: Graph, node: Node, item: str, symbols: dict[str, Node]) -> None:
    """Parameters, labels and other inner names are numbered, since they are made from the function's."""
    declared = dict.fromkeys(match[1] or match[2] for match in _INNER_NAME.finditer(item))
    inner = {name: f"#{number}" for number, name in enumerate(declared)}

    def stand_in(match: re.Match[str]) -> str:
        if match[0] in symbols:
            node.edges.append(symbols[match[0]])
            return "#"
        return inner.get(match[0], match[0])

    node.content = " ".join(_IDENTIFIER.sub(stand_in, item).split()).encode("latin-1")
    graph.add(node)
