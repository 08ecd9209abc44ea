"""An object file's sections and symbols as nodes, with the device code that it embeds."""

import re
import struct
from bisect import bisect_left
from collections.abc import Hashable, Sequence

from kpsmigrate.verify.code import elf
from kpsmigrate.verify.code.elf import Elf, Relocation, Section, Symbol
from kpsmigrate.verify.code.fatbin import add_fatbin
from kpsmigrate.verify.code.graph import DEVICE, Graph, Node, Role, owned_by

_IGNORED = (".debug", ".zdebug", ".comment", ".llvm_addrsig", ".llvm.call-graph-profile")
_DEBUG = re.compile(r"(?:\.rela?)?\.debug")
_NAME_LISTS = (".nvHR", "__nv_module_id")  # nvcc's lists of the kernels' names, and its hash of a name
_REGISTRATION = "__cudaRegisterLinkedBinary_"  # followed by that hash
_FATBINS = (".nv_fatbin", "__nv_relfatbin")
_PER_SYMBOL = re.compile(
    r"(\.(?:text(?:\.(?:unlikely|hot|startup|exit))?|data(?:\.rel(?:\.ro)?(?:\.local)?)?"
    r"|[lst]?(?:data|bss)|[ls]?rodata|gcc_except_table))\.(\.L|[^.]+)"
)
_TYPE_NAME = "_ZTS"


def read_object(data: bytes) -> Graph:
    """A file in another format than ELF is one node, so it equals only the same bytes."""
    graph = Graph()
    if data.startswith(elf.MAGIC):
        _Reader(graph, Elf(data)).read()
    else:
        graph.root.content = data
    return graph


def is_same_but_for_lines(old: bytes, new: bytes) -> bool:
    """Whether two objects are equal in all but their debug data, which is much quicker than a comparison."""
    if old == new or not (old.startswith(elf.MAGIC) and new.startswith(elf.MAGIC)):
        return old == new
    before, after = (
        [section for section in elf.read_sections(data) if not _DEBUG.match(section.name)]
        for data in (old, new)
    )
    return before == after


class _Reader:
    """Local symbols are no nodes: a reference to one is a reference to its place."""

    def __init__(self, graph: Graph, file: Elf) -> None:
        self._graph, self._elf = graph, file
        self._stems = {".L", *(symbol.name.partition(".")[0] for symbol in file.symbols)}
        self._has_addends = all(section.type != "SHT_REL" for section in file.sections)
        self._constants: dict[tuple[int, bytes], Node] = {}
        self._pools = set(filter(self._is_pool, range(len(file.sections))))
        self._sections = {
            index: graph.add(Node("", extents=file.extents(index)))
            for index, section in enumerate(file.sections)
            if not (section.is_table or section.name.startswith(_IGNORED) or index in self._pools)
        }
        self._globals = {
            index: self._global(symbol)
            for index, symbol in enumerate(file.symbols)
            if symbol.binding != elf.LOCAL
        }

    def read(self) -> None:
        self._graph.root.shape = self._elf.machine
        self._graph.line_tables += self._elf.line_tables()
        # Device code comes first, so that the strings which register its symbols are recognised.
        for index in sorted(self._sections, key=lambda index: self._elf.sections[index].name not in _FATBINS):
            self._fill(index, self._sections[index])

    def _is_pool(self, index: int) -> bool:
        """Whether it holds strings or constants that the linker merges, so that their order is no matter."""
        section = self._elf.sections[index]
        symbols = (self._elf.symbols[member] for member in self._elf.members[index])
        return (
            bool(section.flags & elf.MERGE and section.entry_size and self._has_addends)
            and section.name.startswith(".rodata")
            and not self._elf.relocations[index]
            and all(symbol.binding == elf.LOCAL for symbol in symbols)
        )

    def _global(self, symbol: Symbol) -> Node:
        name = _REGISTRATION if symbol.name.startswith(_REGISTRATION) else symbol.name
        shape = (*symbol._replace(size=0)[1:-1], min(symbol.section, 1))
        node = Node("symbol", shape, name=name, role=self._role(symbol), extents=owned_by(name))
        if symbol.section in self._sections:
            node.edges.append(self._sections[symbol.section])
        if not self._holds_names(symbol):
            node.shape = (shape, symbol.size)
        return self._graph.add(node)

    def _holds_names(self, symbol: Symbol) -> bool:
        """Then its size follows from their lengths."""
        section = self._elf.sections[max(symbol.section, 0)]
        return symbol.name.startswith(_TYPE_NAME) or section.name.startswith(_NAME_LISTS)

    def _role(self, symbol: Symbol) -> Role:
        if not symbol.section:
            return Role.REFERENCE
        if symbol.binding == elf.GLOBAL or symbol.section < 0:
            return Role.DEFINITION | Role.SOLE
        section = self._elf.sections[symbol.section]
        varies = section.flags & elf.WRITE and not section.name.startswith(".data.rel.ro")
        return Role.DEFINITION | Role.SHARED_STATE if varies else Role.DEFINITION

    def _fill(self, index: int, node: Node) -> None:
        section = self._elf.sections[index]
        per_symbol = _PER_SYMBOL.match(section.name)
        if per_symbol and per_symbol[2] in self._stems:
            kind = per_symbol[1]
            node.extents = node.extents or owned_by(per_symbol[2])
        else:
            kind = section.name
            self._graph.root.edges.append(node)  # in order, which is how the linker will run or list them
        node.part = "code" if section.flags & elf.EXECUTE else f"data in {kind}"
        layout: Hashable = (kind, section.type, section.flags)
        relocations = self._elf.relocations[index]
        if kind == ".eh_frame" and self._has_addends:
            self._add_frames(section, relocations)
            relocations = []
        elif not self._read_special(section, node):
            layout = (layout, section.alignment, section.entry_size, section.size)
            node.content = section.data
        node.shape = (layout, self._link(node, relocations))
        node.edges += (
            self._globals[member] for member in self._elf.members[index] if member in self._globals
        )
        if section.flags & elf.LINK_ORDER and section.link in self._sections:
            node.edges.append(self._sections[section.link])

    def _read_special(self, section: Section, node: Node) -> bool:
        """Whether the section's bytes are device code or a name, which are not compared as they stand."""
        if section.name in _FATBINS and (images := add_fatbin(self._graph, section.data)):
            node.edges += images
            return True
        symbol = node.symbol_at()
        spelled = section.data.lstrip(b"*").decode(errors="surrogateescape")
        if symbol.startswith(_TYPE_NAME) and spelled == f"{symbol.removeprefix(_TYPE_NAME)}\0":
            node.spelling = symbol
            node.content = b"*" if section.data.startswith(b"*") else b""
            return True
        return section.name.startswith(_NAME_LISTS)

    def _link(self, node: Node, relocations: Sequence[Relocation], base: int = 0) -> Hashable:
        """Add an edge for each relocation, and return the rest of what they say."""
        places = []
        for entry in relocations:
            target, place = self._referent(entry)
            node.edges.append(target)
            places.append((entry.offset - base, entry.type, place))
        return tuple(places)

    def _referent(self, entry: Relocation) -> tuple[Node, Hashable]:
        if entry.symbol in self._globals:
            return self._globals[entry.symbol], entry.addend
        symbol = self._elf.symbols[entry.symbol]
        if symbol.section in self._sections:
            return self._sections[symbol.section], (symbol.type, symbol.value, entry.addend)
        if symbol.section in self._pools:
            inside, beyond = (entry.addend or 0, 0) if symbol.type == elf.SECTION else (0, entry.addend)
            return self._constant(self._elf.sections[symbol.section], symbol.value + inside), beyond
        return self._graph.add(Node("symbol", symbol)), entry.addend

    def _constant(self, pool: Section, offset: int) -> Node:
        width = pool.entry_size
        is_text = bool(pool.flags & elf.STRINGS)
        start = offset if is_text else offset - offset % width
        end = start
        while is_text and pool.data[end : end + width].strip(b"\0"):
            end = max(end + width, pool.data.find(b"\0", end) // width * width)
        content = pool.data[start : end + width]
        if is_text and (name := self._graph.names.get(DEVICE + content[:-1].decode("latin-1"))):
            return name
        key = (offset - start, content)
        if key not in self._constants:
            self._constants[key] = self._graph.add(Node("string" if is_text else "constant", *key))
        return self._constants[key]

    def _add_frames(self, section: Section, relocations: list[Relocation]) -> None:
        """A node for each unwinding record, since they follow the order of the functions."""
        relocations = sorted(relocations)
        records: dict[int, Node] = {}
        start = 0
        while start + 8 <= section.size:
            length, back = struct.unpack_from(self._elf.order + "II", section.data, start)
            end = start + 4 + length if start + length + 12 <= section.size else section.size
            # Padding depends on the place, and is made of instructions that do nothing.
            node = Node("unwinding data", content=section.data[start + 8 : end].rstrip(b"\0"))
            own = relocations[bisect_left(relocations, (start,)) : bisect_left(relocations, (end,))]
            node.shape = self._link(node, own, start)
            if back:
                node.extents = node.edges[0].extents if node.edges else ()
                node.edges.append(records.get(start + 4 - back, self._graph.root))
            records[start] = self._graph.add(node)
            start = end
