"""A cubin's sections, symbols and launch attributes as nodes."""

import re
import struct
from collections.abc import Hashable, Iterator

from kpsmigrate.verify.code.elf import EXECUTE, FILE, GLOBAL, LOCAL, SECTION, Elf, Section, Symbol
from kpsmigrate.verify.code.graph import Graph, Node, Role, owned_by

# Debug data, notes on the tools, and Mercury, which is a second encoding of the sections that are compared.
# In spite of its name, .nv_debug.shared holds the shared variables of relocatable code.
_IGNORED = re.compile(r"\.(?:debug|nv_debug(?!\.shared)|note\.nv\.|nv\.(?:cap)?merc)")
# These refer to symbols by index, so their records go to the symbols that they describe.
_INFO, _CALL_GRAPH, _PROTOTYPES = ".nv.info", ".nv.callgraph", ".nv.prototype"
_PARTS = {
    ".text": "code",
    _INFO: "launch attributes",
    ".nv.shared": "shared memory",
    ".nv_debug.shared": "shared memory",
    ".nv.constant0": "parameters",
    ".nv.constant": "constant data",
    ".nv.global": "device data",
}
# The compiler numbers these by itself, and nothing outside of the image can ask for them.
ANONYMOUS = re.compile(r"\$|__unnamed_\d|__const_|__constant_")

_HAS_PAYLOAD = 4
_PARAMETER_BANK, _EXTERNS, _FRAME, _MIN_STACK, _MAX_STACK, _REGISTERS = 0x0A, 0x0F, 0x11, 0x12, 0x23, 0x2F
_OF_FUNCTION = (_FRAME, _MIN_STACK, _MAX_STACK, _REGISTERS)
_RESOURCES = {_REGISTERS: "registers", _MIN_STACK: "stack bytes"}
_CALL_LISTS = (-1, -4)  # the other lists of a call graph pair a function with a prototype
_MEMORY_SPACE, _SHARED = 0xE0, 0x40
_SYMBOL_BITS = 24


def read_cubin(data: bytes, target: str) -> Graph:
    graph = Graph()
    graph.root.edges.append(add_cubin(graph, data, target))
    return graph


def add_cubin(graph: Graph, data: bytes, target: str) -> Node:
    """Returns the node for the module, which leads to the data that all of its kernels can read."""
    return _Reader(graph, Elf(data), target).read()


class _Reader:
    def __init__(self, graph: Graph, elf: Elf, target: str) -> None:
        self._graph, self._elf, self._target = graph, elf, target
        self._sections = {
            index: self._node("")
            for index, section in enumerate(elf.sections)
            if not section.is_table
            and not _IGNORED.match(section.name)
            and section.name not in (_CALL_GRAPH, _PROTOTYPES)
        }
        self._symbols = {
            index: self._symbol(symbol)
            for index, symbol in enumerate(elf.symbols)
            if symbol.name and symbol.type not in (SECTION, FILE) and not self._is_ignored(symbol)
        }

    def read(self) -> Node:
        module = self._node("module", self._elf.machine)
        self._graph.line_tables += self._elf.line_tables()
        for index in self._sections:
            self._fill(index)
        for index in sorted(self._sections, key=self._kind):
            section = self._elf.sections[index]
            if not section.flags & EXECUTE:
                self._sections.get(self._owner(index), module).edges.append(self._sections[index])
        for section in self._elf.sections:
            if section.name in (_CALL_GRAPH, _PROTOTYPES):
                self._read_calls(section)
        return module

    def _node(self, part: str, shape: Hashable = ()) -> Node:
        return self._graph.add(Node(part, shape, target=self._target))

    def _is_ignored(self, symbol: Symbol) -> bool:
        return symbol.section > 0 and symbol.section not in self._sections

    def _symbol(self, symbol: Symbol) -> Node:
        node = self._node("symbol", (*symbol[1:-1], min(symbol.section, 1)))
        node.extents = owned_by(symbol.name)
        if symbol.section > 0:
            node.edges.append(self._sections[symbol.section])
        if not (symbol.section and ANONYMOUS.match(symbol.name)):
            node.edges.append(self._graph.device_name(symbol.name, self._role(symbol)))
        self._graph.kernels[symbol.name] = node
        return node

    def _role(self, symbol: Symbol) -> Role:
        if not symbol.section:
            # The launch, and no other object, provides an `extern __shared__` array.
            return Role.NONE if symbol.other & _MEMORY_SPACE == _SHARED else Role.REFERENCE
        if symbol.binding == LOCAL or not self._elf.is_relocatable:
            return Role.NONE
        return Role.DEFINITION | Role.SOLE if symbol.binding == GLOBAL else Role.DEFINITION

    def _referent(self, index: int) -> Node:
        symbol = self._elf.symbols[index]
        found = self._sections.get(symbol.section) if symbol.type == SECTION else self._symbols.get(index)
        return found or self._node("symbol", symbol)

    def _owner(self, index: int) -> int:
        """The code section that a section belongs to, or 0."""
        section = self._elf.sections[index]
        if section.flags & EXECUTE:
            return index
        is_code = section.info in self._sections and self._elf.sections[section.info].flags & EXECUTE
        return section.info if is_code else 0

    def _function(self, index: int) -> str:
        owner = self._owner(index)
        return self._elf.sections[owner].name.removeprefix(".text.") if owner else ""

    def _kind(self, index: int) -> str:
        return self._elf.sections[index].name.removesuffix(f".{self._function(index)}")

    def _fill(self, index: int) -> None:
        section, node, kind = self._elf.sections[index], self._sections[index], self._kind(index)
        function = self._function(index)
        node.part = next((part for start, part in _PARTS.items() if kind.startswith(start)), kind)
        node.extents = owned_by(function) if function else self._elf.extents(index)
        if kind == _INFO:
            self._read_attributes(section, node)
            return
        relocations = self._elf.relocations[index]
        places = tuple((entry.offset, entry.type, entry.addend) for entry in relocations)
        layout = (kind, section.type, section.flags, section.alignment, section.size)
        node.shape = (layout, section.info >> _SYMBOL_BITS, places)
        node.content = section.data
        node.edges += (self._referent(entry.symbol) for entry in relocations)
        node.edges += map(self._referent, self._elf.members[index])
        if function and node.part in ("code", "shared memory"):
            self._resources(function)[f"{node.part} bytes"] = section.size

    def _resources(self, function: str) -> dict[str, int]:
        return self._graph.resources.setdefault((self._target, function), {})

    def _read_attributes(self, section: Section, node: Node) -> None:
        for head, attribute, payload in _records(section.data):
            holder, end = node, 0
            if attribute in _OF_FUNCTION and len(payload) == 8:
                index, value = struct.unpack("<II", payload)
                holder, payload = self._referent(index), payload[4:]
                if attribute in _RESOURCES:
                    self._resources(holder.symbol_at())[_RESOURCES[attribute]] = value
            elif attribute in (_PARAMETER_BANK, _EXTERNS):
                end = len(payload) if attribute == _EXTERNS else 4
                node.edges += (self._referent(index) for (index,) in struct.iter_unpack("<I", payload[:end]))
            holder.content += head + payload[end:]

    def _read_calls(self, section: Section) -> None:
        current_list = 0
        for function, other in struct.iter_unpack("<ii", section.data):
            if not function:
                current_list = other
                continue
            node, is_call = self._referent(function), current_list in _CALL_LISTS
            node.content += ascii((current_list, "" if is_call else self._elf.string(other))).encode()
            if is_call:
                node.edges.append(self._referent(other))


def _records(data: bytes) -> Iterator[tuple[bytes, int, bytes]]:
    """The head, attribute and payload of each record of an .nv.info section."""
    position = 0
    while position < len(data):
        form, attribute, size = struct.unpack_from("<BBH", data, position)
        end = position + 4 + (size if form == _HAS_PAYLOAD else 0)
        yield data[position : position + 4], attribute, data[position + 4 : end]
        position = end
