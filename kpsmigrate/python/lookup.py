"""What the names of one Python file mean. The scoping is libcst's; nothing here knows of rules."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import libcst as cst
from libcst.metadata import Assignment, ClassScope, ComprehensionScope, GlobalScope, ImportAssignment, Scope
from libcst.metadata.scope_provider import ScopeVisitor

from kpsmigrate.python import syntax
from kpsmigrate.python.modules import Dotted, Modules
from kpsmigrate.python.source import Source, Span

_TYPE_TOKEN = re.compile(r"""Literal\[[^]]*]|(?<![\w.\\])(\w+(?:\.\w+)*)""")


@dataclass(frozen=True, eq=False)
class Imported:
    """One name of an import statement."""

    statement: cst.Import | cst.ImportFrom
    alias: cst.ImportAlias
    full: Dotted  # what is imported; empty for a relative import that leaves the known packages

    @property
    def plain(self) -> bool:
        """Whether it reads `import a.b`, which binds `a`."""
        return isinstance(self.statement, cst.Import) and not self.alias.asname

    @property
    def local(self) -> str:
        return self.alias.evaluated_alias or syntax.spelling(self.alias.name)[0]


class Binding(NamedTuple):
    name: cst.Name  # where it is written
    scope: Scope
    meaning: Dotted  # the full name of what is imported or defined; empty for a local
    imported: Imported | None = None


class Use(NamedTuple):
    """`a.b.c` in code or in a string annotation, where `a` is a variable."""

    node: cst.Name | cst.SimpleString
    parts: Dotted
    spans: tuple[Span, ...]


class _Scopes(ScopeVisitor):
    """libcst's scope analysis, kept to the branches of the tree that lead to some nodes."""

    def __init__(self, source: Source, leaves: Collection[cst.CSTNode]) -> None:
        super().__init__(cast(Any, self))
        self.source = source
        self.found: dict[int, Scope] = {}
        self._wanted = {id(source.module)}
        for node in leaves:
            while id(node) not in self._wanted:
                self._wanted.add(id(node))
                node = source.parent(node)
        source.module.visit(self)

    def set_metadata(self, node: cst.CSTNode, scope: Scope) -> None:
        self.found[id(node)] = scope

    def on_visit(self, node: cst.CSTNode) -> bool:
        return id(node) in self._wanted and super().on_visit(node)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self.found[id(original_node)] = self.scope

    def visit_Name(self, node: cst.Name) -> None:
        if syntax.is_assigned(self.source, node):
            scope = self.scope
            while isinstance(scope, ComprehensionScope) and isinstance(
                self.source.parent(node), cst.NamedExpr
            ):
                scope = scope.parent
            scope.record_assignment(node.value, node)

    def visit_Nonlocal(self, node: cst.Nonlocal) -> bool | None:
        return not isinstance(self.scope, GlobalScope) and super().visit_Nonlocal(node)

    def _descend(self, node: cst.CSTNode) -> bool:
        return True

    # libcst would parse the strings in these; `Lookup.uses` reads them in place.
    visit_Call = visit_Subscript = visit_SimpleString = visit_ConcatenatedString = _descend


class Lookup:
    def __init__(self, source: Source, modules: Modules) -> None:
        self.source = source
        self.modules = modules
        self.module = modules.name_of(source.path)
        self.package = modules.package_of(source.path)
        self.imports = [
            Imported(statement, alias, self._imported_name(statement, alias))
            for statement in source.import_statements
            if not isinstance(statement.names, cst.ImportStar)
            for alias in statement.names
        ]
        self.focus: Collection[str] | None = None  # set first, if only some variables will be asked for
        self._variables: dict[tuple[int, str], list[Binding]] = {}

    def origin_of(self, statement: cst.ImportFrom) -> Dotted | None:
        """The module that names are imported from."""
        level = len(statement.relative)
        if level > len(self.package):
            return None
        anchor = self.package[: len(self.package) - level + 1] if level else ()
        return anchor + syntax.spelling(statement.module)

    def _imported_name(self, statement: cst.Import | cst.ImportFrom, alias: cst.ImportAlias) -> Dotted:
        origin = self.origin_of(statement) if isinstance(statement, cst.ImportFrom) else ()
        return () if origin is None else origin + syntax.spelling(alias.name)

    @cached_property
    def starred(self) -> list[Dotted]:
        """The modules of `from module import *`."""
        stars = (s for s in self.source.all(cst.ImportFrom) if isinstance(s.names, cst.ImportStar))
        return [origin for statement in stars if (origin := self.origin_of(statement))]

    @cached_property
    def _type_strings(self) -> list[cst.SimpleString]:
        return [
            node for node in self.source.all(cst.SimpleString) if syntax.is_type_string(self.source, node)
        ]

    @cached_property
    def _string_uses(self) -> dict[str, list[Use]]:
        uses: dict[str, list[Use]] = {}
        for string in self._type_strings:
            for match in _TYPE_TOKEN.finditer(self.source.text, *syntax.string_span(self.source, string)):
                if match[1]:
                    words = list(re.finditer(r"\w+", match[1]))
                    spans = tuple(
                        (match.start() + word.start(), match.start() + word.end()) for word in words
                    )
                    uses.setdefault(words[0][0], []).append(Use(string, tuple(match[1].split(".")), spans))
        return uses

    def uses(self, name: str) -> Iterator[Use]:
        """Each mention of any variable with this name, outside imports."""
        for node in self.source.named(name):
            if syntax.is_variable(self.source, node):
                chain: cst.CSTNode = node
                names = [node]
                while isinstance(parent := self.source.parent(chain), cst.Attribute):
                    chain = parent
                    names.append(parent.attr)
                yield Use(node, tuple(part.value for part in names), tuple(map(self.source.span, names)))
        yield from self._string_uses.get(name, ())

    def heads_of(self, word: str) -> set[str]:
        """The variables with which the dotted names that hold a word begin."""
        heads = {head for head, uses in self._string_uses.items() if any(word in use.parts for use in uses)}
        for name in self.source.named(word):
            parent = self.source.parent(name)
            heads.update(syntax.spelling(parent if isinstance(parent, cst.Attribute) else name)[:1])
        return heads

    @cached_property
    def _scopes(self) -> _Scopes:
        names = (
            self.source.all(cst.Name)
            if self.focus is None
            else [n for word in self.focus for n in self.source.named(word)]
        )
        return _Scopes(self.source, [*names, *self._type_strings])

    @property
    def top(self) -> Scope:
        return self._scopes.scope

    def scope_at(self, node: cst.CSTNode) -> Scope:
        while id(node) not in self._scopes.found:
            node = self.source.parent(node)
        return self._scopes.found[id(node)]

    def variable(self, name: str, scope: Scope) -> list[Binding]:
        """All bindings of the variable that a name means in a scope, in the file's order."""
        assignments = scope[name]
        key = id(next(iter(assignments)).scope) if assignments else 0, name
        if key not in self._variables:
            bindings = (self._binding(found) for found in assignments if isinstance(found, Assignment))
            self._variables[key] = sorted(bindings, key=lambda binding: self.source.start(binding.name))
        return self._variables[key]

    @cached_property
    def _imports_by_alias(self) -> dict[int, Imported]:
        return {id(imported.alias): imported for imported in self.imports}

    def _binding(self, assignment: Assignment) -> Binding:
        if isinstance(assignment, ImportAssignment):
            name = assignment.as_name
            imported = self._imports_by_alias[id(self.source.enclosing(name, cst.ImportAlias))]
            while isinstance(name, cst.Attribute):
                name = name.value
            meaning = imported.full[:1] if imported.plain else imported.full
            return Binding(cst.ensure_type(name, cst.Name), assignment.scope, meaning, imported)
        meaning = (*self.module, assignment.name) if assignment.scope is self.top else ()
        written = cst.ensure_type(getattr(assignment.node, "name", assignment.node), cst.Name)
        return Binding(written, assignment.scope, meaning)

    def variable_at(self, name: str, node: cst.CSTNode) -> list[Binding]:
        """The variable that a name means at a node. A class body reads the outer one until it has its own."""
        scope = self.scope_at(node)
        bindings = self.variable(name, scope)
        own = isinstance(scope, ClassScope) and bindings and bindings[0].scope is scope
        if own and not any(binding.name is node or self._is_done(binding, node) for binding in bindings):
            return self.variable(name, scope.parent)
        return bindings

    def reaching(self, name: str, node: cst.CSTNode) -> list[Binding]:
        """The bindings whose value a name may have at a node."""
        bindings = self.variable_at(name, node)
        if len(bindings) < 2:
            return bindings
        scope = self.scope_at(node)
        if any(self.scope_at(binding.name) is not scope for binding in bindings):
            return bindings
        earlier = [binding for binding in bindings if self._is_done(binding, node)]
        blocks = {id(outer) for outer in self.source.ancestors(node)}
        certain = [
            index for index, binding in enumerate(earlier) if id(self._overwrites_in(binding)) in blocks
        ]
        if self.source.enclosing(node, cst.For, cst.While):
            later = [binding for binding in bindings if binding not in earlier]
            return earlier[max(certain, default=0) :] + later
        return earlier[max(certain, default=0) :] or bindings

    def _is_done(self, binding: Binding, node: cst.CSTNode) -> bool:
        """Whether a binding comes before a node. In `x = x + 1` it does not."""
        value = syntax.assigned_value(self.source, binding.name)
        return self.source.span(value or binding.name)[1] <= self.source.start(node)

    def _overwrites_in(self, binding: Binding) -> cst.CSTNode | None:
        """The block in whose remainder a binding has replaced all earlier ones."""
        parent = self.source.parent(binding.name)
        if isinstance(parent, cst.FunctionDef | cst.ClassDef):
            return self.source.parent(parent)
        assigns = isinstance(parent, cst.AssignTarget) or (isinstance(parent, cst.AnnAssign) and parent.value)
        if assigns or (binding.imported and not binding.imported.plain):
            return self.block_of(binding.name)
        return None

    def block_of(self, node: cst.CSTNode) -> cst.CSTNode:
        return self.source.enclosing(node, cst.IndentedBlock, cst.SimpleStatementSuite) or self.source.module

    def full_names(self, expression: cst.CSTNode, depth: int = 8) -> set[Dotted]:
        """What a dotted name may denote, also through `alias = a.b`. An empty name is something local."""
        head = expression
        while isinstance(head, cst.Attribute):
            head = head.value
        if not isinstance(head, cst.Name) or not depth:
            return {()}
        parts = syntax.spelling(expression)
        bindings = self.reaching(head.value, head)
        if not bindings:
            return {(*origin, *parts) for origin in (*self.starred, ("builtins",))}
        meanings = {meaning for binding in bindings for meaning in self.meanings(binding, depth - 1)}
        return {meaning and meaning + parts[1:] for meaning in meanings}

    def meanings(self, binding: Binding, depth: int = 8) -> set[Dotted]:
        """`name = None` has none: it is what stands in for a missing import."""
        value = syntax.assigned_value(self.source, binding.name)
        if syntax.spelling(value) == ("None",):
            return set()
        return self.full_names(value, depth) if value and syntax.spelling(value) else {binding.meaning}

    def rivals(self, name: str, scope: Scope, users: Collection[cst.CSTNode]) -> list[Binding] | None:
        """The bindings that a new variable of `scope`, read at `users`, would be mixed up with.

        None if it would capture a builtin or a name of unknown origin.
        """
        seen = (binding for node in users for binding in self.variable(name, self.scope_at(node)))
        rivals = [
            binding for binding in (*seen, *self.variable(name, scope)) if is_within(binding.scope, scope)
        ]
        for use in self.uses(name):
            if is_within(self.scope_at(use.node), scope):
                bindings = self.variable_at(name, use.node)
                if not bindings:
                    return None
                rivals += (binding for binding in bindings if not is_within(binding.scope, scope))
        return rivals


def is_within(inner: Scope, outer: Scope) -> bool:
    while inner is not outer and inner is not inner.parent:
        inner = inner.parent
    return inner is outer
