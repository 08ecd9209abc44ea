"""The C++ that a file hands to kernel interfaces, and the strings that name its kernels."""

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from kpsmigrate.python import syntax
from kpsmigrate.python.apis import APIS, SYMBOL_METHODS, Api, Parameter
from kpsmigrate.python.embedded import Embedded, Layer, Run, Verbatim, apply_layer
from kpsmigrate.python.flow import Value
from kpsmigrate.python.modules import starts_with
from kpsmigrate.python.strings import StringReader, passed_to
from kpsmigrate.python.units import Unit

_RAW_QUALIFIER = Layer(re.compile(r"(?P<control>\braw\b)"))
_IMPLICIT_VARIABLES = "int i, a, b, _ind;"


def kernel_units(reader: StringReader) -> Iterator[Unit]:
    lookup = reader.flow.lookup
    for call in lookup.source.all(cst.Call):
        value = Value(lookup, call)
        api, certain = _api_of(reader, value, call)
        if api and syntax.string_value(syntax.argument(call, 1, "code_type")) not in ("ptx", "nvvm"):
            for unit in (*_CallReader(reader, value, call, api).units(), *_inserted_units(reader)):
                yield unit._replace(certain=certain)


def _inserted_units(reader: StringReader) -> Iterator[Unit]:
    """The strings that fill a kernel's placeholders are C++ as well, with unknown surroundings."""
    seen = set()
    while reader.inserted:
        for origin in reader.flow.origins(reader.inserted.pop()):
            if id(origin.node) not in seen:
                seen.add(id(origin.node))
                yield Unit(Embedded(reader.read(origin)), fragment=True)


def _api_of(reader: StringReader, value: Value, call: cst.Call) -> tuple[Api | None, bool]:
    """A method of an unknown object that is named like an interface may be one."""
    flow, names = reader.flow, value.lookup.full_names(call.func)
    if isinstance(call.func, cst.Attribute) and call.func.attr.value in APIS:
        owners = flow.origins(value.at(call.func.value))
        unknown = any(isinstance(owner.node, cst.Param | cst.Call | cst.Attribute) for owner in owners)
        imported = (
            b.meaning
            for o in owners
            if isinstance(o.node, cst.Name)
            for b in o.lookup.variable_at(o.node.value, o.node)
        )
        names |= {(*meaning, call.func.attr.value) for meaning in imported if meaning}
    else:
        unknown = False
    for name in (flow.canonical(name) for name in names if name and name[-1] in APIS):
        if (api := APIS.get(name[-1])) and starts_with(name, api.package):
            return api, True
    unknown = unknown and () in names and syntax.last_name(call.func) != "Program"
    return (APIS[syntax.last_name(call.func)] if unknown else None), False


class _CallReader:
    def __init__(self, reader: StringReader, value: Value, call: cst.Call, api: Api) -> None:
        self.reader = reader
        self.flow = reader.flow
        self.value = value
        self.call = call
        self.api = api

    def units(self) -> Iterator[Unit]:
        names = [self.reader.read(name) for name in self._names()]
        symbols = [text for text in map(Embedded, [*names, *self._attributes()]) if not _is_expression(text)]
        expressions = [runs for runs in names if _is_expression(Embedded(runs))]
        for index, parameter in enumerate(self.api.sources):
            unknown = self.reader.unknown_parts
            runs = self.reader.read_lines(self._given([parameter]))
            runs += self._function() if self.api.statements else []
            if not index and expressions:
                uses = (
                    run for expression in expressions for run in (Run("(void)&"), *expression, Run(";\n"))
                )
                runs += [Run("void _kps_names() {\n"), *uses, Run("}\n")]
            yield Unit(
                Embedded(runs),
                self.reader.unknown_parts > unknown,
                symbols,
                (
                    self.value.lookup.source.path,
                    self.value.lookup.source.offset(self.value.lookup.source.start(self.call)),
                ),
            )

    def _given(self, parameters: Iterable[Parameter], call: cst.Call | None = None) -> list[Value]:
        arguments = dict.fromkeys(syntax.argument(call or self.call, *parameter) for parameter in parameters)
        return [item for node in arguments if node for item in self.flow.items(self.value.at(node))]

    def _function(self) -> list[Run]:
        """The function that CuPy builds around its snippets, as far as names go."""
        lists = [
            runs
            for given in self._given(self.api.parameters)
            if Embedded(runs := self.reader.read(given)).text.strip()
        ]
        parameters = [run for runs in lists for run in (Run(", "), *apply_layer(runs, _RAW_QUALIFIER))][1:]
        body: list[Run] = []
        for parameter in self.api.statements:
            # Of an expression such as `x * y`, a statement of its own would be a declaration.
            is_expression = parameter[1] in ("map_expr", "reduce_expr", "identity")
            for given in self._given([parameter]):
                body += (Run("_kps_value = " * is_expression), *self.reader.read(given), Run("\n;\n"))
        return [
            Run("void _kps_kernel("),
            *parameters,
            Run(f") {{ {_IMPLICIT_VARIABLES}\n"),
            *body,
            Run("}\n"),
        ]

    def _names(self) -> Iterator[Value]:
        given = self._given(self.api.symbols)
        source = self.value.lookup.source
        for method, parameter in SYMBOL_METHODS.items():
            for call in syntax.calls_of(source, method):
                if isinstance(call.func, cst.Attribute) and self._is_result(self.value.at(call.func.value)):
                    given += self._given([parameter], call)
        for origin in (origin for name in given for origin in self.flow.origins(name)):
            if syntax.spelling(origin.node) != ("None",):
                yield from list(passed_to(origin)) or [origin]

    def _is_result(self, value: Value, depth: int = 4) -> bool:
        """Whether a value may be what the call returns, or what that was compiled to."""
        for origin in self.flow.origins(value) if depth else ():
            match origin.node:
                case cst.Call() if origin.node is self.call:
                    return True
                case cst.Call(func=cst.Attribute(value=owner, attr=cst.Name(value="compile"))):
                    if self._is_result(origin.at(owner), depth - 1):
                        return True
                case cst.Param() if any(self._is_result(given, depth - 1) for given in passed_to(origin)):
                    return True
        return False

    def _attributes(self) -> Iterator[list[Run]]:
        """`module.function`, where `functions` makes the C++ name the Python name."""
        source = self.value.lookup.source
        exported = self._given(self.api.symbols) if self.api.exports_attributes else []
        for word in dict.fromkeys(Embedded(self.reader.read(name)).text for name in exported):
            for name in source.named(word):
                parent = source.parent(name)
                if (
                    isinstance(parent, cst.Attribute)
                    and parent.attr is name
                    and self._is_result(self.value.at(parent.value))
                ):
                    start, end = map(source.offset, source.span(name))
                    yield [Run(word, start, end, Verbatim(source.path))]


def _is_expression(name: Embedded) -> bool:
    return bool(re.search(r"[<:&]", name.text))
