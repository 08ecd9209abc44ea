"""The strings by which Python asks for a kernel, which must follow when it is renamed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import AtomicGroup, Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.declarators import declarators_in, last_word
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.statements import statement_at, without_prefixes
from kpsmigrate.engine.embedded.text import PLACEHOLDER, Embedded
from kpsmigrate.kinds.name.rule import NameRule

if TYPE_CHECKING:
    from kpsmigrate.kinds.context import Context


class Symbol(NamedTuple):
    text: Embedded
    place: tuple[str, int]  # where a finding points
    certain: bool = True  # that it is looked up in compiled code


def declared_names(source: SourceFile, symbols: Iterable[Symbol]) -> dict[int, str]:
    """Where the kernels are declared, and whatever else Python asks for by name."""
    code = source.code
    found = {name.text: name.start for name in reversed(list(_kernel_names(source)))}
    for name in (symbol.text.text for symbol in symbols):
        offsets = source.offsets_of(name) if is_identifier(name) and name not in found else ()
        if in_code := [offset for offset in offsets if code[offset] != " "]:
            found[name] = min(in_code, key=lambda at: code.count("{", 0, at) - code.count("}", 0, at))
    return {offset: name for name, offset in found.items()}


def _kernel_names(source: SourceFile) -> Iterator[Node]:
    for variant, position in source.code_places("__global__"):
        statement = None if variant.macro else statement_at(variant, position)
        declarators = declarators_in(without_prefixes(statement)) if statement else ()
        yield from (last_word(each.name) for each in declarators if each.function)


def symbol_atomic_group(rule: str) -> AtomicGroup:
    """A kernel and the strings that name it work only if they change together."""
    return AtomicGroup("kernel name", rule)


def follow(symbols: Sequence[Symbol], rule: NameRule) -> Iterator[Outcome]:
    """Rename the symbols of a kernel that is renamed, or hold it back if one cannot be."""
    old, new, atomic_groups = rule.old[-1], rule.new[-1], (symbol_atomic_group(rule.id),)
    for text, place, _ in symbols:
        if text.text == old:
            yield from text.map_back(
                Change(rule.id, "", 0, (replace(0, len(old), new),), atomic_groups), *atomic_groups
            )
        elif _may_name(text.text, old):
            message = f"This name is not a plain string and may mean `{old}`. Rename both by hand."
            yield Diagnostic(rule.id, *place, "kernel-name", message, atomic_groups)


def follow_outside(symbol: Symbol, context: Context) -> Iterator[Outcome]:
    """The symbol of code that is out of sight, such as a header or a file that is read at run time."""
    for rule in (rule for rule in context.rules if isinstance(rule, NameRule)):
        if symbol.text.text == rule.old[-1] != rule.new[-1] and rule.applies_to(symbol.place[0]):
            if symbol.certain and len(rule.old) == len(rule.new) == 1:
                yield from follow([symbol], rule)
            else:
                message = f"This may name {'::'.join(rule.old)}. If it does, write `{rule.new[-1]}`."
                yield Diagnostic(
                    rule.id, *symbol.place, "kernel-name", message, (symbol_atomic_group(rule.id),)
                )


def _may_name(symbol: str, name: str) -> bool:
    """Whether a string with placeholders, or a mangled name, may stand for `name`."""
    if symbol.startswith("_Z"):
        return f"{len(name)}{name}" in symbol
    pattern = ".*".join(map(re.escape, PLACEHOLDER.split(symbol.rstrip(";"))))
    return re.fullmatch(pattern, name) is not None
