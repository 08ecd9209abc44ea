"""Strings that are C++ because a comment says so, or because their file is a generator."""

import re
from bisect import bisect_left
from collections.abc import Iterator

import libcst as cst

from kpsmigrate.python.apis import LANGUAGE_COMMENT
from kpsmigrate.python.embedded import Embedded, Run, apply_layer
from kpsmigrate.python.flow import Value
from kpsmigrate.python.layers import guess_layers
from kpsmigrate.python.literals import StringNode, outermost
from kpsmigrate.python.source import Source
from kpsmigrate.python.strings import StringReader, substitution
from kpsmigrate.python.units import Unit


def string_units(reader: StringReader, is_generator: bool) -> Iterator[Unit]:
    """Run this after the kernel interfaces are read: strings that reach one are left to it."""
    lookup = reader.flow.lookup
    source = lookup.source
    literals: list[StringNode] = sorted(source.all(cst.SimpleString, cst.FormattedString), key=source.start)
    marked = _marked(source, literals)
    chosen = [*marked, *(node for node in literals if is_generator and not _is_docstring(source, node))]
    chosen = [node for node in chosen if id(node) not in reader.layers_of]
    for node in source.all(cst.Call, cst.BinaryOperation) if chosen else ():
        if substitution(node):
            reader.read(Value(lookup, node))  # which tells the reader how each literal is filled in
    for expression in dict.fromkeys(outermost(source, node) for node in chosen):
        text = Embedded(_read(reader, Value(lookup, expression)))
        yield Unit(text, is_generator or not _is_complete(text), generated=is_generator)


def _is_complete(text: Embedded) -> bool:
    whole = all(run.quoting for run in text.runs) and text.text.count("{") == text.text.count("}")
    return whole and bool(re.search(r"\b__global__\b|#\s*include\b", text.text))


def _is_docstring(source: Source, node: cst.CSTNode) -> bool:
    return isinstance(source.parent(outermost(source, node)), cst.Expr)


def _marked(source: Source, literals: list[StringNode]) -> list[StringNode]:
    """A comment marks the last string of its own line, or else the first of the statement below it."""
    marked = []
    for comment in source.all(cst.Comment):
        if re.search(LANGUAGE_COMMENT, comment.value):
            position = source.start(comment)
            index = bisect_left(literals, position, key=source.start)
            statement = source.enclosing(comment, cst.SimpleStatementLine)
            if index and source.span(literals[index - 1])[1] > source.line_around(position)[0]:
                marked.append(literals[index - 1])
            elif (statement and literals[index:] and statement in source.ancestors(literals[index])) or (
                not statement
                and literals[index:]
                and source.text.count("\n", position, source.start(literals[index])) == 1
            ):
                marked.append(literals[index])
    return marked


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
