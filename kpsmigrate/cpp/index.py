"""The members of namespaces and classes across files, gathered one name at a time."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from kpsmigrate.cpp.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.declaring import candidate_pattern, declarations_of, implied_namespaces
from kpsmigrate.cpp.names import FullName
from kpsmigrate.cpp.view import View
from kpsmigrate.cpp.visibility import FileSet

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase


class NameIndex:
    """Where one name is declared, in the files that have been asked about."""

    def __init__(self, code: Codebase, name: str) -> None:
        self._code = code
        self._name = name
        self._scanned: FileSet = 0
        self._members: dict[FullName, list[tuple[FileSet, Declaration]]] = defaultdict(list)
        # Thousands of files reopen one namespace, so one declaration stands for them all.
        self._namespaces: dict[FullName, tuple[FileSet, Declaration]] = {}
        self._files_by_scope: dict[FullName, FileSet] = defaultdict(int)
        self._with_class_members: FileSet = 0

    def members(self, scope: FullName, files: FileSet) -> list[Declaration]:
        self._scan(files)
        if not self._files_by_scope.get(scope, 0) & files:
            return []
        openers, namespace = self._namespaces.get(scope, (0, None))
        if namespace and openers & files:
            return [
                namespace,
                *(d for bit, d in self._members[scope] if bit & files and d.kind is not namespace.kind),
            ]
        return [declaration for bit, declaration in self._members[scope] if bit & files]

    def scopes(self, files: FileSet) -> list[FullName]:
        self._scan(files)
        return [scope for scope, holders in self._files_by_scope.items() if holders & files]

    def has_class_members(self, files: FileSet) -> bool:
        self._scan(files)
        return bool(self._with_class_members & files)

    def _scan(self, files: FileSet) -> None:
        if self._scanned | files == self._scanned:
            return
        code, name = self._code, self._name
        unscanned, self._scanned = files & ~self._scanned, self._scanned | files
        word = (name if name != DIRECTIVES else "using namespace").encode("latin-1")
        through_macros = code.macros.opening_namespace(name)
        for path in code.visibility.paths(unscanned):
            data = code.tree.read(path)
            implied = any(macro in data for macro in through_macros)
            if implied or (word in data and candidate_pattern(name).search(code.outline(path).code)):
                for view in code.outline(path).views:
                    self._add_view(view, code.visibility.bit(path))

    def _add_view(self, view: View, bit: FileSet) -> None:
        for declaration in members_in(view, self._name):
            for scope in {declaration.scope, declaration.enum_scope}:
                if scope is None:
                    continue
                self._files_by_scope[scope] |= bit
                if declaration.kind is Kind.NAMESPACE and not declaration.arms:
                    openers, first = self._namespaces.get(scope, (0, declaration))
                    self._namespaces[scope] = openers | bit, first
                else:
                    self._members[scope].append((bit, declaration))
            if declaration.of_class:
                self._with_class_members |= bit


def members_in(view: View, name: str) -> list[Declaration]:
    """The members of namespaces and classes that one view declares under a name."""
    declared = declarations_of(view, name)
    implied = [
        Declaration(name, Kind.NAMESPACE, view, 0, 0, len(view.code), path[:depth])
        for path in implied_namespaces(view)
        for depth, word in enumerate(path)
        if word == name
    ]
    return [*declared.of_namespaces, *declared.of_classes, *implied]
