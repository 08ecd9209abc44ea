"""The strings of a file that are C++: by their use, by a comment, or because the file is a generator."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

import libcst as cst

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.engine.embedded.kernels import Kernels
from kpsmigrate.engine.embedded.layers import guess_layers
from kpsmigrate.engine.embedded.literals import Literal, StringNode, outermost
from kpsmigrate.engine.embedded.strings import StringReader, substitution
from kpsmigrate.engine.embedded.text import Embedded, Run, apply_layer
from kpsmigrate.engine.embedded.units import Unit, scan_units
from kpsmigrate.python.apis import LANGUAGE_COMMENT
from kpsmigrate.python.flow import Flow, Value
from kpsmigrate.python.modules import Modules
from kpsmigrate.python.source import Source
from kpsmigrate.python.syntax import is_compared

if TYPE_CHECKING:
    from kpsmigrate.engine.scanning import Scanner

_CUDA = re.compile(r"__(?:global|device)__")
_PUNCTUATION = re.compile(r"[;(<{#&*=]|::")  # without any, a string may be prose or a key
_BLANK = re.compile(r"(?:\s|#.*)*+")


def scan_strings(source: Source, modules: Modules, scanner: Scanner, is_generator: bool) -> list[Outcome]:
    reader = StringReader(Flow(source, modules))
    literals: list[StringNode] = [*source.all(cst.SimpleString), *source.all(cst.FormattedString)]
    literals = sorted((node for node in literals if not _is_docstring(source, node)), key=source.start)
    marked = set(_marked(source, literals))
    known = set(literals) if is_generator else marked
    kernels = Kernels(reader)
    units = [unit._replace(certain=True) if _holds(unit, known) else unit for unit in kernels.units]
    left = [node for node in literals if id(node) not in reader.layers_of]
    # Where a source has unknown parts, any string that looks like CUDA may be one of them.
    suspects = {
        node for node in left if kernels.is_incomplete and _CUDA.search(source.text, *source.span(node))
    }
    chosen = [node for node in left if node in known or node in suspects]
    for node in source.all(cst.Call, cst.BinaryOperation) if chosen else ():
        if substitution(node):
            reader.read(
                Value(reader.flow.lookup, node)
            )  # which tells the reader how each literal is filled in
    for expression in dict.fromkeys(outermost(source, node) for node in chosen):
        text = Embedded(_read(reader, Value(reader.flow.lookup, expression)))
        unit = Unit(text, is_generator or not _is_complete(text))
        is_code = _holds(unit, marked) or (is_generator and _is_emitted(source, expression, text))
        units.append(unit._replace(certain=is_code))
    return scan_units(units, scanner, kernels.outside)


def _holds(unit: Unit, literals: set[StringNode]) -> bool:
    return any(isinstance(run.quoting, Literal) and run.quoting.node in literals for run in unit.text.runs)


def _is_emitted(source: Source, expression: cst.CSTNode, text: Embedded) -> bool:
    return bool(_PUNCTUATION.search(text.text)) and not is_compared(source, expression)


def _is_complete(text: Embedded) -> bool:
    whole = all(run.quoting for run in text.runs) and text.text.count("{") == text.text.count("}")
    return whole and bool(re.search(r"\b__global__\b|#\s*include\b", text.text))


def _is_docstring(source: Source, node: cst.CSTNode) -> bool:
    return isinstance(source.parent(outermost(source, node)), cst.Expr)


def _marked(source: Source, literals: list[StringNode]) -> Iterator[StringNode]:
    """Of several strings in a comment's reach, those that look like code are meant."""
    for comment in source.all(cst.Comment):
        if re.search(LANGUAGE_COMMENT, comment.value):
            reached = _reach(source, literals, *source.span(comment))
            code = [node for node in reached if _PUNCTUATION.search(source.text, *source.span(node))]
            yield from code or reached[-1:]


def _reach(source: Source, literals: list[StringNode], start: int, end: int) -> list[StringNode]:
    """The strings of a comment's line, else of the statement below. Inside a statement, the next one."""
    index = bisect_left(literals, start, key=source.start)
    first = bisect_left(
        literals, source.line_around(start)[0], key=lambda node: source.span(node)[1], hi=index
    )
    if first < index or index == len(literals):
        return literals[first:index]
    holders = (node for node in source.ancestors(literals[index]) if isinstance(node, cst.BaseSmallStatement))
    low, high = next(map(source.span, holders), (0, 0))
    if low < start:
        return literals[index : index + 1] if start < high else []
    is_below = _BLANK.fullmatch(source.text, end, low)
    return literals[index : bisect_left(literals, high, key=source.start)] if is_below else []


def _operands(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    pending = [node]
    while pending:
        match node := pending.pop():
            case (
                cst.ConcatenatedString(left=left, right=right)
                | cst.BinaryOperation(operator=cst.Add(), left=left, right=right)
            ):
                pending += (right, left)
            case _:
                yield node


def _read(reader: StringReader, value: Value) -> list[Run]:
    """Literals as they stand. Whatever is added to them is a placeholder."""
    operands = list(_operands(value.node))
    plain = "".join(node.raw_value for node in operands if isinstance(node, cst.SimpleString))
    guessed = () if any(isinstance(node, cst.FormattedString) for node in operands) else guess_layers(plain)
    runs: list[Run] = []
    for node in operands:
        if not isinstance(node, cst.SimpleString | cst.FormattedString):
            runs.append(Run("?", role="positional"))
            continue
        layers = reader.layers_of.get(id(node)) or guessed
        own = reader.read_literal(value, node, layers, follow=False)
        for layer in layers:
            own = apply_layer(own, layer)
        runs += own
    return runs
