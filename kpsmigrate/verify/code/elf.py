"""The tables of an ELF file."""

import io
import re
import struct
from collections import defaultdict
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_SH_TYPE_BASE

from kpsmigrate.verify.code.graph import Extent, LineTable

MAGIC = b"\x7fELF"
WRITE, EXECUTE, MERGE, STRINGS, LINK_ORDER = 0x1, 0x4, 0x10, 0x20, 0x80
LOCAL, GLOBAL = 0, 1
SECTION, FILE = 3, 4
_FIRST_RESERVED_INDEX, _EXTENDED_INDEX = 0xFF00, 0xFFFF
_SECTION_TYPES = {number: name for name, number in ENUM_SH_TYPE_BASE.items()}
_UNREAD = re.compile(r"\.rela?\.debug_(?!line$)")
_TABLES = ("SHT_NULL", "SHT_SYMTAB", "SHT_SYMTAB_SHNDX", "SHT_STRTAB", "SHT_GROUP", "SHT_REL", "SHT_RELA")


class Section(NamedTuple):
    name: str
    type: str | int
    flags: int
    alignment: int
    entry_size: int
    size: int
    link: int
    info: int
    data: bytes

    @property
    def is_table(self) -> bool:
        """Whether it only describes other sections."""
        return self.type in _TABLES


class Symbol(NamedTuple):
    name: str
    value: int
    size: int
    binding: int
    type: int
    other: int
    section: int  # 0 where it is undefined, and negative for the reserved indices


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: int
    addend: int | None  # None where the section's bytes hold it


class Elf:
    """pyelftools reads the header. The long tables are unpacked in bulk, which is many times quicker."""

    def __init__(self, data: bytes) -> None:
        file = ELFFile(io.BytesIO(data))
        self.order = "<" if file.little_endian else ">"
        self._wide = file.elfclass == 64
        self.flags: int = file["e_flags"]
        self.is_relocatable = file["e_type"] == "ET_REL"
        self.machine = (data[4:9], file["e_machine"], file["e_type"], self.flags)
        self.sections = read_sections(data)
        self._strings = b""
        self.symbols = self._read_symbols()
        self.relocations: dict[int, list[Relocation]] = defaultdict(list)  # by the section that they patch
        for section in self.sections:
            if section.type in ("SHT_REL", "SHT_RELA") and not _UNREAD.match(section.name):
                self.relocations[section.info] += self._read_relocations(section)
        self.members: dict[int, list[int]] = defaultdict(list)  # each section's symbols, by address
        for index, symbol in sorted(enumerate(self.symbols), key=lambda entry: entry[1][1:]):
            if symbol.name and symbol.type not in (SECTION, FILE):
                self.members[symbol.section].append(index)

    def string(self, offset: int) -> str:
        return _string(self._strings, offset)

    def extents(self, section: int) -> list[Extent]:
        symbols = (self.symbols[index] for index in self.members[section])
        return [Extent(symbol.value, symbol.size, symbol.name) for symbol in symbols]

    def line_tables(self) -> list[LineTable]:
        return [
            LineTable(
                section.data,
                self.order,
                {entry.offset: self.symbols[entry.symbol].name for entry in self.relocations[index]},
            )
            for index, section in enumerate(self.sections)
            if section.name == ".debug_line"
        ]

    def _first(self, kind: str) -> Section | None:
        return next((section for section in self.sections if section.type == kind), None)

    def _read_symbols(self) -> list[Symbol]:
        table, extension = self._first("SHT_SYMTAB"), self._first("SHT_SYMTAB_SHNDX")
        if not table:
            return []
        self._strings = self.sections[table.link].data
        symbols: list[Symbol] = []
        for row in struct.iter_unpack(self.order + ("IBBHQQ" if self._wide else "IIIBBH"), table.data):
            name, info, other, section, value, size = row if self._wide else (row[0], *row[3:], *row[1:3])
            if section == _EXTENDED_INDEX and extension:
                (section,) = struct.unpack_from(self.order + "I", extension.data, 4 * len(symbols))
            elif section >= _FIRST_RESERVED_INDEX:
                section = -section
            symbols.append(Symbol(self.string(name), value, size, info >> 4, info & 0xF, other, section))
        return symbols

    def _read_relocations(self, table: Section) -> list[Relocation]:
        layout, bits = ("QQq", 32) if self._wide else ("IIi", 8)
        rows = struct.iter_unpack(self.order + layout[: 3 if table.type == "SHT_RELA" else 2], table.data)
        return [
            Relocation(offset, info & ((1 << bits) - 1), info >> bits, addend[0] if addend else None)
            for offset, info, *addend in rows
        ]


def read_sections(data: bytes) -> list[Section]:
    file = ELFFile(io.BytesIO(data))
    layout = struct.Struct(
        ("<" if file.little_endian else ">") + ("IIQQQQIIQQ" if file.elfclass == 64 else "10I")
    )
    starts = (file["e_shoff"] + index * file["e_shentsize"] for index in range(file.num_sections()))
    rows = [layout.unpack_from(data, start) for start in starts]
    *_, names_start, names_size = rows[file.get_shstrndx()][:6]
    names = data[names_start : names_start + names_size]
    sections = []
    for name, number, flags, _, start, size, link, info, alignment, entry_size in rows:
        kind = _SECTION_TYPES.get(number, number)
        content = b"" if kind == "SHT_NOBITS" else data[start : start + size]
        sections.append(
            Section(_string(names, name), kind, flags, alignment, entry_size, size, link, info, content)
        )
    return sections


def _string(table: bytes, offset: int) -> str:
    return table[offset : table.index(b"\0", offset)].decode(errors="surrogateescape")
