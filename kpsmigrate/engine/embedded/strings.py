"""Putting together the text of a string expression, as far as it is known without running anything."""

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from kpsmigrate.engine.embedded import layers as known
from kpsmigrate.engine.embedded.literals import Literal, StringNode
from kpsmigrate.engine.embedded.text import Layer, Run, apply_layer
from kpsmigrate.python import syntax
from kpsmigrate.python.flow import Flow, Value, class_of_self

Layers = tuple[Layer, ...]

_KEEPING_METHODS = ("strip", "lstrip", "rstrip", "encode", "decode", "expandtabs")
_KEEPING_FUNCTIONS = ("dedent", "cleandoc", "indent", "str", "Template", "from_string")
_METHOD_LAYERS = {
    "format": known.FORMAT,
    "format_map": known.FORMAT,
    "substitute": known.DOLLAR,
    "safe_substitute": known.DOLLAR,
    "render": known.JINJA,
}
_MAX_LITERALS = 100_000  # `b = a + a; c = b + b; ...` doubles with each line


def substitution(node: cst.CSTNode) -> tuple[cst.BaseExpression, Layer, list[cst.BaseExpression]] | None:
    """The text, the syntax and the arguments of `text % x`, `text.format(x)` and the like."""
    match node:
        case cst.BinaryOperation(operator=cst.Modulo(), left=text, right=given):
            many = isinstance(given, cst.Tuple | cst.Dict)
            return text, known.PERCENT, [element.value for element in given.elements] if many else [given]  # type: ignore[attr-defined]
        case cst.Call(func=cst.Attribute(value=text, attr=cst.Name(value=method)), args=arguments):
            values = [argument.value for argument in arguments]
            if method in _METHOD_LAYERS:
                return text, _METHOD_LAYERS[method], values
            if method == "replace" and values and (old := syntax.string_value(values[0])):
                return text, known.replacing(old), values[1:2]
    return None


class StringReader:
    """Reads values as runs. It notes what it has met on the way."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.layers_of: dict[int, Layers] = {}  # for each literal that was read
        self.inserted: list[Value] = []  # what placeholders are filled with
        self.unknown_parts = 0
        self._open: set[int] = set()
        self._literals = 0

    def read(self, value: Value, layers: Layers = ()) -> list[Run]:
        """`layers` are those that the value is yet to go through. Alternatives follow one another."""
        if id(value.node) in self._open or self._literals > _MAX_LITERALS:
            return self._unknown()
        self._open.add(id(value.node))
        runs: list[Run] = []
        for origin in self.flow.origins(value):
            if syntax.spelling(origin.node) != ("None",):
                appended = isinstance(origin.lookup.source.parent(origin.node), cst.AugAssign)
                if runs and not appended:
                    runs.append(Run("\n"))
                runs += self._read_origin(origin, layers)
        self._open.remove(id(value.node))
        return runs

    def read_lines(self, values: Iterable[Value], layers: Layers = ()) -> list[Run]:
        return [run for value in values for run in (*self.read(value, layers), Run("\n"))]

    def _unknown(self) -> list[Run]:
        self.unknown_parts += 1
        return [Run("?", role="positional")]

    def _read_origin(self, value: Value, layers: Layers) -> list[Run]:
        if found := substitution(value.node):
            self.inserted += map(value.at, found[2])
            return apply_layer(self.read(value.at(found[0]), (found[1], *layers)), found[1])
        match value.node:
            case cst.SimpleString() | cst.FormattedString() as node:
                return self.read_literal(value, node, layers)
            case (
                cst.ConcatenatedString(left=left, right=right)
                | cst.BinaryOperation(operator=cst.Add(), left=left, right=right)
            ):
                return self.read(value.at(left), layers) + self.read(value.at(right), layers)
            case cst.Call(func=cst.Attribute(value=text, attr=cst.Name(value=method))) if (
                method in _KEEPING_METHODS
            ):
                return self.read(value.at(text), layers)
            case cst.Call(
                func=cst.Attribute(value=cst.SimpleString(raw_value=joint), attr=cst.Name(value="join")),
                args=[parts],
            ):
                glue = Run("\n" if "\\n" in joint else joint)
                return [
                    run
                    for item in self.flow.items(value.at(parts.value))
                    for run in (glue, *self.read(item, layers))
                ][1:]
            case cst.Call(func=function, args=[first, *_]) if (
                syntax.last_name(function) in _KEEPING_FUNCTIONS
            ):
                return self.read(value.at(first.value), layers)
            case cst.Param():
                return self.read_lines(passed_to(value), layers)[:-1] or self._unknown()
        return self._unknown()

    def read_literal(self, value: Value, node: StringNode, layers: Layers, follow: bool = True) -> list[Run]:
        source = value.lookup.source
        self._literals += 1
        self.layers_of[id(node)] = layers
        start, end = syntax.string_span(source, node)
        if isinstance(node, cst.SimpleString):
            return list(Literal(source, node, layers).runs(start, end))
        literal = Literal(source, node, (known.F_STRING, *layers))
        runs: list[Run] = []
        for field in (part for part in node.parts if isinstance(part, cst.FormattedStringExpression)):
            low, high = source.span(field)
            runs += apply_layer(list(literal.runs(start, low)), known.F_STRING)
            placeholder = Run(
                source.text[low:high], source.offset(low), source.offset(high), literal, "named"
            )
            runs += (follow and self._whole_lines(value.at(field.expression), (low, high), layers)) or [
                placeholder
            ]
            start = high
        return runs + apply_layer(list(literal.runs(start, end)), known.F_STRING)

    def _whole_lines(self, value: Value, span: tuple[int, int], layers: Layers) -> list[Run]:
        """A constant that has a line of an f-string to itself is part of the same code, as a preamble is."""
        source = value.lookup.source
        start, end = source.line_around(span[0])
        alone = re.fullmatch(r"""(?:.*(?:\\n|["']))?\s*""", source.text[start : span[0]]) and re.match(
            r"""\s*(?:\\n|["']|$)""", source.text[span[1] : end]
        )
        unknown = self.unknown_parts
        runs = self.read(value, layers) if alone else []
        if runs and self.unknown_parts == unknown and any(mark in run.text for run in runs for mark in ";}#"):
            return runs
        self.unknown_parts = unknown
        self.inserted.append(value)
        return []


def passed_to(parameter: Value) -> Iterator[Value]:
    """What the calls in a function's own file pass for one of its parameters."""
    source, node = parameter.lookup.source, parameter.node
    function = source.parent(source.parent(node))
    if not (isinstance(node, cst.Param) and isinstance(function, cst.FunctionDef)):
        return
    positional = [*function.params.posonly_params, *function.params.params]
    method = bool(positional and class_of_self(parameter.at(positional[0])))
    position = positional.index(node) - method if node in positional else None
    for call in syntax.calls_of(source, function.name.value):
        ours = syntax.spelling(call.func)[:-1] == ("self",) if method else isinstance(call.func, cst.Name)
        if ours and (given := syntax.argument(call, position, node.name.value) or node.default):
            yield parameter.at(given)
