"""The functions that a called name finds, also through the types of its arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.model import (
    UNBOUND,
    Bound,
    Entity,
    Function,
    Pack,
    Pointer,
    Record,
    Type,
    Undefined,
)
from kpsmigrate.cpp.types.queries import Found
from kpsmigrate.cpp.types.shapes import is_in_template, parts_of

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_ASSOCIATED = 50


class Callees:
    def __init__(self, types: Types) -> None:
        self._types = types

    def of_name(self, name: Node, arguments: Sequence[Type], bound: Bound) -> list[Found]:
        """What a called name may mean, also through the call's arguments."""
        found = self._types.names.of_node(name, bound)
        known = [each for each in found if each.entity.is_known]
        if len(parts_of(name)) > 1 or not all(map(_is_free_function, known)):
            return found
        seen = {each.entity.declaration for each in known}
        functions = self._namesakes(name, bound, self._types.code.visibility.headers)
        rivals = [each for each in functions if each.entity.declaration not in seen]
        scopes = set(self.associated(arguments, keep_parameters=True)) if rivals else set()
        more = [each for each in rivals if None in scopes or each.entity.names[-1][:-1] in scopes]
        return (found if known else []) + more or found

    def by_arguments(self, callee: Node, arguments: Sequence[Type]) -> list[Found] | None:
        """The functions in the arguments' namespaces. None if those are not all known."""
        scopes = set()
        for scope in self.associated(arguments):
            if scope is None:
                return None
            scopes.add(scope)
        files = self._types.code.visibility.compiled_with(callee.variant.source.path)
        functions = self._namesakes(callee, UNBOUND, files)
        return [each for each in functions if each.entity.names[-1][:-1] in scopes]

    def _namesakes(self, callee: Node, bound: Bound, later: FileSet) -> Iterator[Found]:
        """The functions of any namespace that a bare call sees. A template also sees the `later` files."""
        word, listed, _ = parts_of(callee)[0]
        variant, code = callee.variant, self._types.code
        place = LookupContext(variant, callee.start)
        if is_late := variant.macro is not None or is_in_template(callee):
            place = LookupContext(variant, len(variant.code))
        files = place.files | later if is_late else place.files
        declared = [
            *filter(place.sees, members_in(variant, word.text)),
            *code.index(word.text).everywhere(files),
        ]
        given = self._types.templates.arguments_in(listed, bound) if listed else None
        for each in dict.fromkeys(declared):
            if each.kind is Kind.FUNCTION and not each.is_local and each.scope is not None:
                yield Found(Entity(each, names=((*each.scope, word.text),)), given)

    def associated(
        self, arguments: Sequence[Type], keep_parameters: bool = False
    ) -> Iterator[FullName | None]:
        """The namespaces of some types. None stands for those that are not known."""
        types, pending = self._types, list(arguments)
        for type_ in pending:
            if len(pending) > _MAX_ASSOCIATED:
                yield None
                return
            for each in types.options(type_, keep_parameters):
                inner: Sequence[Type] = ()
                if isinstance(each, Record):
                    yield types.classes.namespace_of(each)
                    inner = (*each.arguments, *types.classes.bases(each))
                elif isinstance(each, Pointer):
                    inner = (each.to,)
                elif isinstance(each, Pack):
                    inner = each.items
                elif isinstance(each, Function):
                    inner = (each.result, *each.parameters)
                elif not types.foreign.is_foreign(each):
                    yield None
                elif isinstance(each, Undefined) and each.is_standard:
                    yield ("std",)
                pending += (part for part in inner if part not in pending)


def _is_free_function(found: Found) -> bool:
    """Anything else that lookup finds turns argument-dependent lookup off."""
    declared = found.entity.declaration
    return declared is not None and declared.kind is Kind.FUNCTION and not declared.of_class
