"""The entries of a rule's `types`."""

import re

from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.types.type_pattern import TypePattern

_GLOB = r"[\w$*?\x80-\xff]+"
_ENTRY = re.compile(rf"\s*(!?)\s*(?:::)?({_GLOB}(?:::{_GLOB}|(?: \w+)+)*)(?:\s+([&*]))?\s*")


def read_type_pattern(table: Table, text: str) -> TypePattern:
    match = _ENTRY.fullmatch(as_source_text(text))
    if not match or {"const", "volatile"}.intersection(text.split()):
        table.fail(
            f"`types` holds {text!r}, which is no type pattern. Write a name with no const or template "
            'arguments, such as "*Context", "gpu::Stream &" or "!Handle *".'
        )
    return TypePattern(tuple(match[2].split("::")), match[3], excludes=bool(match[1]))
