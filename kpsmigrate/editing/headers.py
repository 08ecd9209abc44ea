"""Headers as rules and `#include` lines name them."""

import posixpath
import re
from typing import NamedTuple

from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text

_PATH = re.compile(r'[^\s"<>\\*](?:[^\x00-\x1f"<>\\*]*[^\s"<>\\*])?')


class Header(NamedTuple):
    name: str
    quoted: bool

    def with_slashes(self) -> "Header":
        """Compilers on Windows take backslashes too."""
        return self._replace(name=re.sub(r"\\+", "/", self.name)) if "\\" in self.name else self

    def __str__(self) -> str:
        return f'"{self.name}"' if self.quoted else f"<{self.name}>"


def read_header(table: Table, key: str, text: str) -> Header:
    """`a/b.h`, a folder `a/`, or `<memory>`."""
    quoted = not (text.startswith("<") and text.endswith(">"))
    name = text if quoted else text[1:-1]
    if not _PATH.fullmatch(name):
        table.fail(
            f"`{key}`: {text!r} is no header path. "
            f'Write it as an #include does, with forward slashes and no wildcards: {key} = "lib/a.h".'
        )
    plain = posixpath.normpath(name)
    if plain.split("/")[0] in ("", ".", ".."):
        table.fail(f"`{key}`: {text!r} must lie below the root or an include folder. Write it from there.")
    return Header(as_source_text(f"{plain}/" if name.endswith("/") else plain), quoted)


def read_include_key(table: Table) -> tuple[Header, ...]:
    """The headers that a rule adds where it edits."""
    headers = tuple(dict.fromkeys(read_header(table, "include", text) for text in table.texts("include")))
    if any(header.name.endswith("/") for header in headers):
        table.fail('`include` names a folder. Name a header: include = "lib/a.h".')
    return headers


def read_declared_by(table: Table) -> tuple[str, ...]:
    return tuple(read_header(table, "declared-by", text).name for text in table.texts("declared-by"))
