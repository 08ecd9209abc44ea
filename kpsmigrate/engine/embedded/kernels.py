"""The C++ that a file hands to kernel interfaces, and the strings that name its kernels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import libcst as cst

from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.engine.embedded.strings import StringReader, passed_to
from kpsmigrate.engine.embedded.symbols import Symbol
from kpsmigrate.engine.embedded.text import Embedded, Layer, Run, Verbatim, apply_layer
from kpsmigrate.engine.embedded.units import Unit
from kpsmigrate.python import syntax
from kpsmigrate.python.apis import APIS, SYMBOL_METHODS, Api, Parameter
from kpsmigrate.python.flow import Value
from kpsmigrate.python.modules import starts_with

_RAW_QUALIFIER = Layer(re.compile(r"(?P<control>\braw\b)"))
_IMPLICIT_VARIABLES = "int i, a, b, _ind;"


class Kernels:
    """What one file compiles, and what it asks compiled code for."""

    def __init__(self, reader: StringReader) -> None:
        self.reader = reader
        self.flow = reader.flow
        self.units: list[Unit] = []
        self.outside: list[Symbol] = []  # those that no source in sight declares
        self.is_incomplete = False  # whether a source may have parts that were not found
        lookup = self.flow.lookup
        # Calls such as `module.get_function(name)`, until the module is found.
        self._requests = {
            call: parameter
            for method, parameter in SYMBOL_METHODS.items()
            for call in syntax.calls_of(lookup.source, method)
            if isinstance(call.func, cst.Attribute)
        }
        self._answered: set[cst.Call] = set()
        for call in lookup.source.all(cst.Call):
            api, certain = self._api_of(call)
            if api and syntax.string_value(syntax.argument(call, 1, "code_type")) not in ("ptx", "nvvm"):
                units = [*self._units_of(call, api), *self._inserted_units()]
                self.units += (unit._replace(certain=certain) for unit in units)
        for call in (call for call in self._requests if call not in self._answered):
            self.outside += (s._replace(certain=False) for s in self._symbols(call, [self._requests[call]]))

    def _value(self, node: cst.CSTNode) -> Value:
        return Value(self.flow.lookup, node)

    def _api_of(self, call: cst.Call) -> tuple[Api | None, bool]:
        """A method of an unknown object that is named like an interface may be one."""
        names, called = self.flow.lookup.full_names(call.func), syntax.last_name(call.func)
        owner = call.func.value if isinstance(call.func, cst.Attribute) and called in APIS else None
        owners = self.flow.origins(self._value(owner)) if owner else []
        for lookup, node in owners:
            bindings = lookup.variable_at(node.value, node) if isinstance(node, cst.Name) else []
            names |= {(*binding.meaning, called) for binding in bindings if binding.meaning}
        for name in (self.flow.canonical(name) for name in names if name and name[-1] in APIS):
            if (api := APIS.get(name[-1])) and starts_with(name, api.package):
                return api, True
        unknown = any(isinstance(node, cst.Param | cst.Call | cst.Attribute) for _, node in owners)
        is_local = any(starts_with(name, self.flow.lookup.module) or not name for name in names)
        return (APIS[called] if unknown and is_local and called != "Program" else None), False

    def _units_of(self, call: cst.Call, api: Api) -> Iterator[Unit]:
        names = [*self._symbols(call, api.symbols), *self._requested(call)]
        names += list(self._attributes(call, names)) if api.exports_attributes else []
        expressions = [name.text for name in names if re.search(r"[<:&]", name.text.text)]
        symbols = [name for name in names if name.text not in expressions]
        texts = []
        for parameter in api.sources:
            unknown = self.reader.unknown_parts
            runs = self.reader.read_lines(self._given(call, [parameter]))
            runs += self._function(call, api) if api.statements else []
            texts.append("".join(run.text for run in runs))
            runs += _as_uses(expressions) if len(texts) == 1 else []
            self.is_incomplete |= self.reader.unknown_parts > unknown
            yield Unit(Embedded(runs), self.reader.unknown_parts > unknown, symbols)
        self.is_incomplete |= not any(texts)
        self.outside += (s for s in symbols if not any(map(whole_word(s.text.text).search, texts)))

    def _inserted_units(self) -> Iterator[Unit]:
        """The strings that fill a kernel's placeholders are C++ as well, with unknown surroundings."""
        seen = set()
        while self.reader.inserted:
            for origin in self.flow.origins(self.reader.inserted.pop()):
                if id(origin.node) not in seen:
                    seen.add(id(origin.node))
                    yield Unit(Embedded(self.reader.read(origin)), fragment=True)

    def _given(self, call: cst.Call, parameters: Iterable[Parameter]) -> list[Value]:
        arguments = dict.fromkeys(syntax.argument(call, *parameter) for parameter in parameters)
        return [item for node in arguments if node for item in self.flow.items(self._value(node))]

    def _function(self, call: cst.Call, api: Api) -> list[Run]:
        """The function that CuPy builds around its snippets, as far as names go."""
        lists = [self.reader.read(given) for given in self._given(call, api.parameters)]
        filled = (apply_layer(runs, _RAW_QUALIFIER) for runs in lists if Embedded(runs).text.strip())
        parameters = [run for runs in filled for run in (Run(", "), *runs)][1:]
        body = [Run(f") {{ {_IMPLICIT_VARIABLES}\n")]
        for parameter in api.statements:
            # Of an expression such as `x * y`, a statement of its own would be a declaration.
            is_expression = parameter[1] in ("map_expr", "reduce_expr", "identity")
            for given in self._given(call, [parameter]):
                body += (
                    Run("_kps_value = " if is_expression else ""),
                    *self.reader.read(given),
                    Run("\n;\n"),
                )
        return [Run("void _kps_kernel("), *parameters, *body, Run("}\n")]

    def _symbols(self, call: cst.Call, parameters: Iterable[Parameter]) -> Iterator[Symbol]:
        source = self.flow.lookup.source
        for origin in (
            origin for name in self._given(call, parameters) for origin in self.flow.origins(name)
        ):
            for name in list(passed_to(origin)) or [origin]:
                if (text := Embedded(self.reader.read(name))).text:
                    yield Symbol(
                        text, text.place(0) if text.path else (source.path, source.offset(source.start(call)))
                    )

    def _requested(self, call: cst.Call) -> Iterator[Symbol]:
        for request in self._requests_of.get(call, ()):
            self._answered.add(request)
            yield from self._symbols(request, [self._requests[request]])

    @cached_property
    def _requests_of(self) -> dict[cst.CSTNode, list[cst.Call]]:
        by_maker = defaultdict(list)
        for request in self._requests:
            for maker in set(self._makers(self._value(cst.ensure_type(request.func, cst.Attribute).value))):
                by_maker[maker].append(request)
        return by_maker

    def _makers(self, value: Value, depth: int = 4) -> Iterator[cst.CSTNode]:
        """The expressions whose result a value may be, or may have been compiled from."""
        for origin in self.flow.origins(value) if depth else ():
            yield origin.node
            match origin.node:
                case cst.Call(func=cst.Attribute(value=owner, attr=cst.Name(value="compile"))):
                    yield from self._makers(origin.at(owner), depth - 1)
            for given in passed_to(origin):
                yield from self._makers(given, depth - 1)

    def _attributes(self, call: cst.Call, exported: list[Symbol]) -> Iterator[Symbol]:
        """`module.function`, where `functions` makes the C++ name the Python name."""
        source = self.flow.lookup.source
        for word in dict.fromkeys(symbol.text.text for symbol in exported):
            for name in source.named(word):
                parent = source.parent(name)
                owner = parent.value if isinstance(parent, cst.Attribute) and parent.attr is name else None
                if owner and call in self._makers(self._value(owner)):
                    start, end = map(source.offset, source.span(name))
                    yield Symbol(
                        Embedded([Run(word, start, end, Verbatim(source.path))]), (source.path, start)
                    )


def _as_uses(expressions: list[Embedded]) -> list[Run]:
    """Name expressions are looked up at the end of the source."""
    uses = [run for expression in expressions for run in (Run("(void)&"), *expression.runs, Run(";\n"))]
    return [Run("void _kps_names() {\n"), *uses, Run("}\n")] if uses else []
