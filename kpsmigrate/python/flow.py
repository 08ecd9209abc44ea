"""Where a value comes from: through constants, attributes, containers, returns and other modules."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from kpsmigrate.python import syntax
from kpsmigrate.python.lookup import Binding, Lookup
from kpsmigrate.python.modules import Dotted, Modules
from kpsmigrate.python.source import Source, UnparsableError

_COLLECTING = ("list", "tuple", "set", "sorted", "reversed")


class Value(NamedTuple):
    lookup: Lookup
    node: cst.CSTNode

    def at(self, node: cst.CSTNode) -> "Value":
        return Value(self.lookup, node)


@lru_cache(maxsize=64)  # most files lead to the same few, and a parsed file is large
def _parsed(modules: Modules, path: str) -> Lookup | None:
    try:
        return Lookup(Source(path, modules.tree.read(path)), modules)
    except (UnparsableError, RecursionError):
        return None


class Flow:
    """Starts in one file, and parses others as names lead there."""

    def __init__(self, source: Source, modules: Modules) -> None:
        self.modules = modules
        self.lookup = Lookup(source, modules)
        self._opened: dict[str, Lookup | None] = {source.path: self.lookup}

    def _open(self, module: Dotted) -> Lookup | None:
        """Of scripts that share a name, the nearest one is meant."""
        paths = self.modules.paths_of(module)
        folder = self.lookup.source.path.rpartition("/")[0]
        path = next(
            (path for path in paths if path.rpartition("/")[0] == folder), paths[0] if paths else None
        )
        if path and path not in self._opened:
            self._opened[path] = _parsed(self.modules, path)
        return self._opened[path] if path else None

    def canonical(self, name: Dotted, depth: int = 12) -> Dotted:
        """The name at its definition, seen through the tree's re-exports and base classes."""
        home = self.modules.home_of(name[:-1])
        lookup = self._open(home) if depth else None
        if not lookup:
            return name
        first, *rest = name[len(home) :]
        bindings = lookup.variable(first, lookup.top)
        if not bindings:
            offered = (
                self.canonical((*origin, first, *rest), depth - 1)
                for origin in lookup.starred
                if self._offers(origin, first)
            )
            return next(offered, name)
        definition = lookup.source.parent(bindings[-1].name)
        if isinstance(definition, cst.ClassDef) and rest and not _members(Value(lookup, definition), rest[0]):
            return self.inherited(Value(lookup, definition), tuple(rest), depth - 1) or name
        meaning = max(lookup.meanings(bindings[-1]), default=())
        return name if meaning in ((), (*home, first)) else self.canonical((*meaning, *rest), depth - 1)

    def _offers(self, module: Dotted, name: str) -> bool:
        lookup = self._open(module)
        return bool(lookup and (lookup.variable(name, lookup.top) or lookup.starred))

    def inherited(self, owner: Value, member: Dotted, depth: int = 12) -> Dotted:
        """A member as a class's bases have it: from one that defines it, else from one outside the tree."""
        assert isinstance(owner.node, cst.ClassDef)
        bases = (
            base.value.value if isinstance(base.value, cst.Subscript) else base.value
            for base in owner.node.bases
        )
        names = [
            self.canonical(name + member, depth)
            for base in bases
            for name in owner.lookup.full_names(base)
            if name
        ]
        defined = (name for name in names if self._definitions(name) or not self.modules.home_of(name))
        return next(defined, ())

    def _definitions(self, name: Dotted) -> list[Value]:
        home = self.modules.home_of(name[:-1])
        lookup = self._open(home)
        if not lookup:
            return []
        first, *rest = name[len(home) :]
        found = [Value(lookup, binding.name) for binding in lookup.variable(first, lookup.top)]
        for part in rest:
            owners = (value.at(value.lookup.source.parent(value.node)) for value in found)
            found = [member for owner in owners for member in _members(owner, part)]
        return found

    def origins(self, value: Value, seen: set[int] | None = None) -> list[Value]:
        """The expressions, definitions and parameters that a value may be. An unknown one is itself."""
        seen = set() if seen is None else seen
        if id(value.node) in seen:
            return []
        seen.add(id(value.node))
        steps = list(self._steps(value, seen))
        return [origin for step in steps for origin in self.origins(step, seen)] if steps else [value]

    def _steps(self, value: Value, seen: set[int]) -> Iterator[Value]:
        match value.node:
            case cst.Name() as name:
                yield from self._name_steps(value, name, seen)
            case cst.Attribute(value=owner, attr=cst.Name(value=member)):
                for full in value.lookup.full_names(value.node):
                    yield from self._definitions(self.canonical(full))
                for origin in self.origins(value.at(owner), set(seen)):
                    yield from _members(class_of_self(origin) or origin, member)
            case cst.IfExp(body=first, orelse=second) | cst.BooleanOperation(left=first, right=second):
                yield from (value.at(first), value.at(second))
            case cst.Subscript(value=container, slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
                yield from self._picked(value.at(container), key, seen)
            case cst.Call(func=function):
                for origin in self.origins(value.at(function), set(seen)):
                    yield from _returned(origin)

    def _name_steps(self, value: Value, name: cst.Name, seen: set[int]) -> Iterator[Value]:
        lookup = value.lookup
        parent = lookup.source.parent(name)
        if assigned := syntax.assigned_value(lookup.source, name):
            yield value.at(assigned)
        elif isinstance(parent, cst.Attribute) and parent.attr is name:
            yield from (value.at(found) for found in [syntax.assigned_value(lookup.source, parent)] if found)
        elif syntax.is_declared(lookup.source, name):
            yield value.at(parent)
        elif isinstance(parent, cst.For | cst.CompFor) and parent.target is name:
            yield from self.items(value.at(parent.iter), seen)
        elif syntax.is_variable(lookup.source, name) and not syntax.is_assigned(lookup.source, name):
            for binding in lookup.reaching(name.value, name):
                yield from self._bound(binding) or [value.at(binding.name)]
        elif not syntax.is_variable(lookup.source, name):
            imports = (binding for binding in lookup.variable(name.value, lookup.top) if binding.name is name)
            yield from (found for binding in imports for found in self._bound(binding))

    def _bound(self, binding: Binding) -> list[Value]:
        return self._definitions(self.canonical(binding.meaning)) if binding.imported else []

    def _picked(self, container: Value, key: cst.BaseExpression, seen: set[int]) -> Iterator[Value]:
        for origin in self.origins(container, set(seen)):
            if isinstance(origin.node, cst.Dict):
                pairs = [pair for pair in origin.node.elements if isinstance(pair, cst.DictElement)]
                wanted = syntax.string_value(key)
                yield from (origin.at(p.value) for p in pairs if wanted in (None, syntax.string_value(p.key)))
            elif isinstance(origin.node, cst.List | cst.Tuple) and isinstance(key, cst.Integer):
                yield from (origin.at(item.value) for item in origin.node.elements[key.evaluated_value :][:1])
            else:
                yield from (item for item in self.items(origin, seen) if item.node is not origin.node)

    def items(self, value: Value, seen: set[int] | None = None) -> Iterator[Value]:
        """What iterating gives. Anything but a container counts as a list of one."""
        seen = set(seen or ())
        yield from self._written_items(value, seen)
        for method, added in _additions(value):
            if id(added.node) not in seen:
                yield from self.items(added, {*seen, id(value.node)}) if method == "extend" else [added]

    def _written_items(self, value: Value, seen: set[int]) -> Iterator[Value]:
        for origin in self.origins(value, seen):
            match origin.node:
                case cst.List(elements=elements) | cst.Tuple(elements=elements) | cst.Set(elements=elements):
                    for element in elements:
                        starred = isinstance(element, cst.StarredElement)
                        yield from (
                            self.items(origin.at(element.value), seen)
                            if starred
                            else [origin.at(element.value)]
                        )
                case cst.Dict(elements=pairs):
                    yield from (origin.at(pair.key) for pair in pairs if isinstance(pair, cst.DictElement))
                case cst.ListComp(elt=item) | cst.GeneratorExp(elt=item) | cst.SetComp(elt=item):
                    yield origin.at(item)
                case cst.Call(func=cst.Name(value=function), args=[only]) if function in _COLLECTING:
                    yield from self.items(origin.at(only.value), seen)
                case cst.BinaryOperation(left=left, right=right) if isinstance(left, cst.List) or isinstance(
                    right, cst.List
                ):
                    yield from (*self.items(origin.at(left), seen), *self.items(origin.at(right), seen))
                case _:
                    yield origin


def _additions(value: Value) -> Iterator[tuple[str, Value]]:
    """What `name.append(x)` and `name.extend(x)` add to a variable."""
    lookup, node = value
    for use in lookup.uses(node.value) if isinstance(node, cst.Name) else ():
        call = lookup.source.parent(lookup.source.parent(use.node))
        adds = use.parts[1:] in (("append",), ("extend",)) and isinstance(call, cst.Call) and call.args
        if adds and lookup.variable_at(use.parts[0], use.node) is lookup.variable_at(use.parts[0], node):
            yield use.parts[1], value.at(cst.ensure_type(call, cst.Call).args[0].value)


def class_of_self(value: Value) -> Value | None:
    """The class, if a value is the first parameter of a method."""
    source = value.lookup.source
    function = source.parent(source.parent(value.node))
    owner = source.parent(source.parent(function))
    if not (
        isinstance(value.node, cst.Param)
        and isinstance(function, cst.FunctionDef)
        and isinstance(owner, cst.ClassDef)
    ):
        return None
    static = any(syntax.last_name(decorator.decorator) == "staticmethod" for decorator in function.decorators)
    first = (*function.params.posonly_params, *function.params.params)[:1]
    return value.at(owner) if first and first[0] is value.node and not static else None


def _members(owner: Value, name: str) -> list[Value]:
    """Where a class binds a name: in its body, or as `self.name = ...`."""
    lookup, found = owner.lookup, []
    for node in lookup.source.named(name) if isinstance(owner.node, cst.ClassDef) else ():
        parent = lookup.source.parent(node)
        if syntax.is_declared(lookup.source, node) or syntax.is_assigned(lookup.source, node):
            if getattr(lookup.scope_at(node), "node", None) is owner.node:
                found.append(owner.at(node))
        elif (
            syntax.spelling(parent) == ("self", name)
            and syntax.assigned_value(lookup.source, parent)
            and lookup.source.enclosing(node, cst.ClassDef) is owner.node
        ):
            found.append(owner.at(node))
    return found


def _returned(function: Value) -> Iterator[Value]:
    source = function.lookup.source
    for statement in source.all(cst.Return) if isinstance(function.node, cst.FunctionDef) else ():
        if statement.value and source.enclosing(statement, cst.FunctionDef) is function.node:
            yield function.at(statement.value)
