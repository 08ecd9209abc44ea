"""Compiled code as a graph, in which references are edges and so names are not part of any content."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import NamedTuple

DEVICE = "device "  # heads the names of device symbols, which do not clash with the host's
_LENGTH = re.compile(r"\d{1,4}")
# As in `Li4E`, `S1_`, a constructor's `C1`, and the value of an enumerator.
_NO_LENGTH = re.compile(r"(?:L[a-z]n?\d+.|[AST]\d+_|[CD][12]\D|E\d+E|Ut\d_)$")


class Role(Flag):
    """What a name means to the other objects of a program."""

    NONE = 0
    REFERENCE = auto()
    DEFINITION = auto()
    SOLE = auto()  # no other object may define it
    SHARED_STATE = auto()  # a variable that every object which uses it defines, and the linker merges


class Extent(NamedTuple):
    start: int
    size: int
    symbol: str


class LineTable(NamedTuple):
    data: bytes
    order: str  # of its bytes, as `struct` spells it
    functions: dict[int, str]  # by the offset that holds the address


@dataclass(eq=False, slots=True)
class Node:
    """Two nodes are the same code if `shape` and `content` are equal and their edges correspond in order."""

    part: str  # what it is, for people
    shape: Hashable = ()
    content: bytes = b""
    edges: list["Node"] = field(default_factory=list)
    name: str = ""  # where other code can ask for it by name
    role: Role = Role.NONE
    target: str = "host"
    extents: Sequence[Extent] = ()  # the symbols that it holds or belongs to
    spelling: str = ""  # the type name that it holds in place of content

    def symbol_at(self, offset: int = 0) -> str:
        holding = [extent for extent in self.extents if extent.start <= offset < extent.start + extent.size]
        # A callee's extent lies inside its kernel's.
        return max(holding or self.extents, key=lambda extent: extent.size).symbol if self.extents else ""


class Graph:
    def __init__(self) -> None:
        self.root = Node("layout")
        self.nodes = [self.root]
        self.names: dict[str, Node] = {}
        self.kernels: dict[str, Node] = {}
        self.resources: dict[tuple[str, str], dict[str, int]] = {}  # by target and function
        self.line_tables: list[LineTable] = []
        self.ptx: list[str] = []

    def add(self, node: Node) -> Node:
        self.nodes.append(node)
        if node.name:
            self.names[node.name] = node
        return node

    def device_name(self, symbol: str, role: Role = Role.NONE) -> Node:
        """The one node for a name that every architecture's code and the host's registration share."""
        node = self.names.get(DEVICE + symbol) or self.add(
            Node("name", name=DEVICE + symbol, extents=owned_by(symbol))
        )
        node.role |= role
        return node


def reachable(starts: Iterable[Node]) -> set[Node]:
    reached: set[Node] = set()
    frontier = set(starts)
    while frontier:
        reached |= frontier
        frontier = {edge for node in frontier for edge in node.edges} - reached
    return reached


def owned_by(symbol: str) -> list[Extent]:
    return [Extent(0, 0, symbol)]


def source_words(symbol: str) -> list[str]:
    """The identifiers in a mangled name: `_ZN3phi3AddEv` holds phi and Add."""
    if "_Z" not in symbol:
        return [symbol.removeprefix(DEVICE)]
    words = []
    position = 0
    while length := _LENGTH.search(symbol, position):
        lead = symbol[position : length.start()]
        position = length.end()
        word = symbol[position : position + int(length[0])]
        if word.isidentifier() and not _NO_LENGTH.search(lead + length[0] + word[0]):
            words.append(word)
            position += len(word)
    return words
