"""What a name or a string is for, judged by the nodes around it."""

from collections.abc import Iterator

import libcst as cst

from kpsmigrate.python.modules import Dotted
from kpsmigrate.python.source import Source

_UNPACKING = (cst.Tuple, cst.List, cst.Element, cst.StarredElement)
_ASSIGNING = (cst.AssignTarget, cst.AnnAssign, cst.AugAssign, cst.For, cst.CompFor, cst.NamedExpr)
_NAMING = (
    cst.FunctionDef,
    cst.ClassDef,
    cst.Param,
    cst.TypeAlias,
    cst.TypeVar,
    cst.TypeVarTuple,
    cst.ParamSpec,
)
_IN_TYPE = (*_UNPACKING, cst.Index, cst.BinaryOperation, cst.ConcatenatedString)
_SEARCHING = ("startswith", "endswith", "find", "index", "count", "split", "replace", "get", "removeprefix")
_GENERICS = frozenset(
    "Optional Union List Dict Set FrozenSet Tuple Type Callable Iterable Iterator Sequence Mapping Annotated "  # noqa: SIM905
    "list set frozenset tuple type".split()
)


def spelling(node: cst.CSTNode | None) -> Dotted:
    """The parts of `a.b.c`. Empty for any other expression."""
    if isinstance(node, cst.Attribute):
        owner = spelling(node.value)
        return (*owner, node.attr.value) if owner else ()
    return (node.value,) if isinstance(node, cst.Name) else ()


def last_name(node: cst.CSTNode | None) -> str:
    name = node.attr if isinstance(node, cst.Attribute) else node
    return name.value if isinstance(name, cst.Name) else ""


def string_value(node: cst.CSTNode | None) -> str | None:
    value = node.raw_value if isinstance(node, cst.SimpleString) else None
    return None if value is None or "\\" in value else value


def string_span(source: Source, node: cst.SimpleString | cst.FormattedString) -> tuple[int, int]:
    """What stands between the quotes."""
    start, end = source.span(node)
    return start + len(node.prefix) + len(node.quote), end - len(node.quote)


def argument(call: cst.Call, position: int | None, keyword: str) -> cst.BaseExpression | None:
    for index, given in enumerate(call.args):
        if given.star:
            position = None
        elif last_name(given.keyword) == keyword or (index == position and not given.keyword):
            return given.value
    return None


def calls_of(source: Source, name: str) -> Iterator[cst.Call]:
    """The calls spelled `name(...)` or `anything.name(...)`."""
    for node in source.named(name):
        parent = source.parent(node)
        callee = parent if isinstance(parent, cst.Attribute) and parent.attr is node else node
        call = source.parent(callee)
        if isinstance(call, cst.Call) and call.func is callee:
            yield call


def is_variable(source: Source, name: cst.Name) -> bool:
    """Whether a name reads, deletes or binds a variable outside an import."""
    parent = source.parent(name)
    if isinstance(parent, cst.Arg | cst.MatchKeywordElement):
        return name is not (parent.keyword if isinstance(parent, cst.Arg) else parent.key)
    if isinstance(parent, cst.Attribute) and parent.attr is name:
        return False
    while isinstance(parent, cst.Attribute | cst.AsName):
        parent = source.parent(parent)
    return not isinstance(parent, cst.ImportAlias | cst.ImportFrom)


def is_assigned(source: Source, name: cst.Name) -> bool:
    target: cst.CSTNode = name
    while isinstance(parent := source.parent(target), _UNPACKING):
        target = parent
    if isinstance(parent, _ASSIGNING):
        return parent.target is target
    if isinstance(parent, cst.MatchMapping):
        return parent.rest is target
    return isinstance(parent, cst.AsName | cst.MatchAs | cst.MatchStar)


def is_declared(source: Source, name: cst.Name) -> bool:
    parent = source.parent(name)
    return isinstance(parent, _NAMING) and parent.name is name


def assigned_value(source: Source, target: cst.CSTNode) -> cst.BaseExpression | None:
    """The `value` of `target = value`, also when annotated, augmented or written with `:=`."""
    parent = source.parent(target)
    if isinstance(parent, cst.AssignTarget):
        return cst.ensure_type(source.parent(parent), cst.Assign).value
    if isinstance(parent, cst.AnnAssign | cst.AugAssign | cst.NamedExpr) and parent.target is target:
        return parent.value
    return None


def is_type_string(source: Source, string: cst.SimpleString) -> bool:
    """Whether a string is a forward reference, as in `x: "a.B"`, `Optional["a.B"]` or `cast("a.B", x)`."""
    node: cst.CSTNode = string
    generic = False
    for parent in source.ancestors(string):
        if isinstance(parent, cst.SubscriptElement):
            subscript = cst.ensure_type(source.parent(parent), cst.Subscript)
            name = last_name(subscript.value)
            if name == "Literal" or (name == "Annotated" and parent is not subscript.slice[0]):
                return False
            generic = generic or name in _GENERICS
        elif not isinstance(parent, (*_IN_TYPE, cst.Subscript)):
            return generic or _takes_type(source, parent, node)
        node = parent
    return False


def _takes_type(source: Source, parent: cst.CSTNode, node: cst.CSTNode) -> bool:
    if isinstance(parent, cst.AnnAssign):
        return last_name(parent.annotation.annotation) == "TypeAlias"
    call = source.parent(parent)
    if isinstance(parent, cst.Arg) and isinstance(call, cst.Call):
        if last_name(call.func) in ("TypeVar", "NewType", "assert_type"):
            return parent is not call.args[0]
        return spelling(call.func) in (("cast",), ("typing", "cast"), ("t", "cast")) and node is argument(
            call, 0, "typ"
        )
    return isinstance(parent, cst.Annotation | cst.TypeAlias)


def is_compared(source: Source, node: cst.CSTNode) -> bool:
    """Whether a string is a key or is searched for, and so must agree with text from elsewhere."""
    while isinstance(parent := source.parent(node), (*_UNPACKING, cst.Set)):
        node = parent
    call = source.parent(parent)
    if isinstance(call, cst.Call) and call.args and call.args[0] is parent:
        return last_name(call.func) in _SEARCHING or spelling(call.func)[:1] == ("re",)
    is_key = isinstance(parent, cst.DictElement) and parent.key is node
    return is_key or isinstance(parent, cst.Comparison | cst.ComparisonTarget | cst.Index | cst.MatchValue)


def exported_strings(source: Source) -> Iterator[cst.SimpleString]:
    """The entries of `__all__`, however they are added to it."""
    statements = {id(source.enclosing(name, cst.BaseSmallStatement)) for name in source.named("__all__")}  # type: ignore[type-abstract]
    for string in source.all(cst.SimpleString) if statements else ():
        holder = next(node for node in source.ancestors(string) if not isinstance(node, (*_IN_TYPE, cst.Arg)))
        if isinstance(holder, cst.Call) and spelling(holder.func)[:1] == ("__all__",):
            yield string
        elif isinstance(holder, cst.Assign | cst.AnnAssign | cst.AugAssign) and id(holder) in statements:
            target = holder.targets[0].target if isinstance(holder, cst.Assign) else holder.target
            if spelling(target) == ("__all__",):
                yield string
