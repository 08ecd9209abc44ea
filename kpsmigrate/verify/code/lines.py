"""Which places of the sources some code was made from, by its DWARF line table or PTX's `.loc` lines.

pyelftools reads line tables too, but takes about as long over one as the compiler takes to write it.
"""

import os
import re
import struct
from collections import defaultdict
from collections.abc import Container, Iterator

from kpsmigrate.verify.code.graph import Graph, LineTable

Place = tuple[int, int]  # a line, and a column or 0
Lines = dict[str, set[Place]]  # by the compiler's name for the file

_PTX_FILE = re.compile(r'^\s*\.file\s+(\d+)\s+"([^"\n]*)"', re.M)
_PTX_PLACE = re.compile(r"^\s*\.loc\s+(\d+)\s+(\d+)\s+(\d+)", re.M)
_EXTENDED, _COPY, _ADVANCE_LINE, _SET_FILE, _SET_COLUMN, _FIXED_ADVANCE = 0, 1, 3, 4, 5, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2
_VERSIONS = (2, 3, 4)


def lines_of(graph: Graph, functions: Container[str] | None = None) -> Lines | None:
    """Of these functions of a cubin, or of all code. None where a table is in a form that we cannot read."""
    lines: Lines = defaultdict(set)
    for table in graph.line_tables:
        start = 0
        while start < len(table.data):
            length, version = struct.unpack_from(table.order + "IH", table.data, start)
            end = start + 4 + length
            if version not in _VERSIONS or end > len(table.data):
                return None
            for function, file, place in _Program(table, start, version).rows(end):
                if functions is None or function in functions:
                    lines[file].add(place)
            start = end
    for text in graph.ptx:
        files = dict(_PTX_FILE.findall(text))
        for number, line, column in _PTX_PLACE.findall(text):
            lines[files.get(number, "")].add((int(line), int(column)))
    return lines


class _Program:
    """One compile unit's part of a table, as section 6.2 of DWARF 4 lays it out. Addresses play no part."""

    def __init__(self, table: LineTable, start: int, version: int) -> None:
        self._table, self._data = table, table.data
        (head_size,) = struct.unpack_from(table.order + "I", table.data, start + 6)
        self._at = start + (13 if version == 4 else 12)
        self._line_base, self._line_range, self._first_special = struct.unpack_from(
            "bBB", table.data, self._at
        )
        self._operands = table.data[self._at + 2 : self._at + 2 + self._first_special]  # by opcode, from 1
        self._at += 2 + self._first_special
        folders = ["", *iter(self._string, "")]
        self._files = [""]
        for name in iter(self._string, ""):
            folder, _time, _size = (self._number() for _ in range(3))
            self._files.append(os.path.join(folders[folder], name))
        self._at = start + 10 + head_size

    def rows(self, end: int) -> Iterator[tuple[str, str, Place]]:
        function, file, line, column = "", 1, 1, 0
        while self._at < end:
            opcode = self._data[self._at]
            self._at += 1
            if opcode >= self._first_special:
                line += self._line_base + (opcode - self._first_special) % self._line_range
                yield function, self._files[file], (line, column)
            elif opcode == _COPY:
                yield function, self._files[file], (line, column)
            elif opcode == _SET_COLUMN:
                column = self._number()
            elif opcode == _ADVANCE_LINE:
                line += self._number(is_signed=True)
            elif opcode == _SET_FILE:
                file = self._number()
            elif opcode == _EXTENDED:
                size = self._number()
                if self._data[self._at] == _END_SEQUENCE:
                    file, line, column = 1, 1, 0
                elif self._data[self._at] == _SET_ADDRESS:
                    function = self._table.functions.get(self._at + 1, "")
                self._at += size
            elif opcode == _FIXED_ADVANCE:
                self._at += 2
            else:
                for _ in range(self._operands[opcode]):
                    self._number()

    def _string(self) -> str:
        start, self._at = self._at, self._data.index(b"\0", self._at) + 1
        return os.fsdecode(self._data[start : self._at - 1])

    def _number(self, is_signed: bool = False) -> int:
        """In LEB128: seven bits to a byte, the lowest first."""
        value = shift = 0
        while True:
            byte = self._data[self._at]
            self._at += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value - (1 << shift) if is_signed and byte & 0x40 else value
