"""The members of namespaces and classes across files, gathered one name at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import MAY_HAVE_DIRECTIVE, members_of, namespace_member_at
from kpsmigrate.cpp.semantics.prologues import opened_in
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_at
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase


class NameIndex:
    """Where one name is declared, in the files that have been asked about."""

    def __init__(self, code: Codebase, name: str) -> None:
        self._code = code
        self._name = name
        self._scanned: FileSet = 0
        self._unread: FileSet = 0  # scanned, and found to need lexing
        self._unread_openers: dict[FullName, FileSet] = defaultdict(int)
        self._members: dict[FullName, list[tuple[FileSet, Declaration]]] = defaultdict(list)
        # Thousands of files reopen one namespace, so one declaration stands for them all.
        self._namespaces: dict[FullName, tuple[FileSet, Declaration]] = {}
        self._files_by_scope: dict[FullName, FileSet] = defaultdict(int)
        self._with_class_members: FileSet = 0

    def rule_out(self, files: FileSet) -> None:
        """For files that are known not to spell the name."""
        if not self._opening_macros:
            self._scanned |= files

    def members(self, scope: FullName, files: FileSet) -> list[Declaration]:
        if not self.holders(scope, files):
            return []
        found = [declaration for bit, declaration in self._members[scope] if bit & files]
        openers, namespace = self._namespaces.get(scope, (0, None))
        if namespace and openers & files:
            return [
                namespace,
                *(declaration for declaration in found if declaration.kind is not Kind.NAMESPACE),
            ]
        return found

    def holders(self, scope: FullName, files: FileSet) -> FileSet:
        self._scan(files)
        return self._files_by_scope.get(scope, 0) & files

    def openers(self, scope: FullName, files: FileSet) -> FileSet:
        """As `holders`, but with every file that reopens a namespace."""
        return self.holders(scope, files) | self._unread_openers.get(scope, 0) & files

    def scopes(self, files: FileSet) -> list[FullName]:
        self._scan(files)
        return [scope for scope, holders in self._files_by_scope.items() if holders & files]

    def adding(self, scope: FullName, files: FileSet, seen: FileSet) -> FileSet:
        """Those of `files` that declare the name in a scope, unless one of `seen` does."""
        holders = self.openers(scope, files)
        return holders & ~seen if self._name == DIRECTIVES or not self.holders(scope, seen) else 0

    def everywhere(self, files: FileSet) -> list[Declaration]:
        return [declaration for scope in self.scopes(files) for declaration in self.members(scope, files)]

    def has_class_members(self, files: FileSet) -> bool:
        self._scan(files)
        return bool(self._with_class_members & files)

    def _scan(self, files: FileSet) -> None:
        if self._scanned | files != self._scanned:
            unscanned, self._scanned = files & ~self._scanned, self._scanned | files
            self._sort_out(list(self._code.visibility.paths(unscanned)))
        # Reading a file may lead back here, for the files that it includes.
        for path in self._code.visibility.paths(unread) if (unread := self._unread & files) else ():
            if self._unread & (bit := self._code.visibility.bit(path)):
                self._unread ^= bit
                self._add_file(path)
        for scope, openers in list(self._unread_openers.items()):
            while (unread := openers & files) and not self._namespaces.get(scope, (0,))[0] & files:
                self._unread_openers[scope] = openers = openers ^ (unread & -unread)
                self._add_file(next(self._code.visibility.paths(unread & -unread)))

    @cached_property
    def opened(self) -> FileQuery[list[FullName] | bool]:
        """The scopes in which a file merely opens the name, or True if it may declare it otherwise."""
        name, through, openers = self._name, self._opening_macros, self._code.macros.namespace_openers
        is_spelled = MAY_HAVE_DIRECTIVE.answer if name == DIRECTIVES else WordFinder([name, *through]).any
        has_opener = WordFinder(openers).any

        def answer(data: bytes) -> list[FullName] | bool:
            if not is_spelled(data):
                return False
            scopes = None if openers and has_opener(data) else opened_in(data, name)
            return scopes is None or scopes

        return FileQuery(answer, "opens", name, tuple(sorted(through)), tuple(openers))

    @cached_property
    def _opening_macros(self) -> set[str]:
        """Those through which a file may open the name without spelling it."""
        macros = self._code.macros
        openers = macros.namespace_openers
        return macros.names_reaching({self._name}).intersection(openers) if openers else set()

    def _sort_out(self, paths: list[str]) -> None:
        code = self._code
        for path, scopes in code.tree.gather(self.opened, paths).items():
            if isinstance(scopes, bool):
                self._unread |= code.visibility.bit(path)
            else:
                for scope in scopes:
                    self._unread_openers[scope] |= code.visibility.bit(path)

    def _add_file(self, path: str) -> None:
        bit = self._code.visibility.bit(path)
        for declaration in (
            d for variant in self._code.source_file(path).variants for d in members_in(variant, self._name)
        ):
            for scope in {declaration.scope, declaration.other_scope}:
                if scope is not None:
                    self._add(scope, declaration, bit)
            if declaration.of_class:
                self._with_class_members |= bit

    def _add(self, scope: FullName, declaration: Declaration, bit: FileSet) -> None:
        self._files_by_scope[scope] |= bit
        if declaration.kind is Kind.NAMESPACE and not declaration.arms:
            openers, first = self._namespaces.get(scope, (0, declaration))
            self._namespaces[scope] = openers | bit, first
        else:
            self._members[scope].append((bit, declaration))


def members_in(variant: Variant, name: str) -> list[Declaration]:
    """The members of namespaces and classes that one variant declares under a name."""
    members = members_of(variant, name)
    if not variant.macro_heads or name == DIRECTIVES:
        return members
    opened_by_macros = [
        Declaration(name, Kind.NAMESPACE, variant, brace, brace, len(variant.code), path[:depth])
        for brace in variant.macro_heads
        for path in [namespace_at(variant, brace + 1)]
        for depth, word in enumerate(path)
        if word == name
    ]
    return members + opened_by_macros


def namespace_members(variant: Variant, body: Block) -> Iterator[Declaration]:
    """What a block declares in its namespace, and in those inside it."""
    for position, word in words_in(variant.code, body.open, body.close):
        head = head_of(variant, variant.block_at(position))
        if (head.kind is BlockKind.NAMESPACE or head.leaks) and (
            declared := namespace_member_at(variant, position, word)
        ):
            yield declared
