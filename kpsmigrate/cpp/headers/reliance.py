"""Whether a word of one file relies on a header that the file has not surely included."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.completeness import carriers_of, deletes, may_look_behind_pointer
from kpsmigrate.cpp.headers.exports import Export, Exports, exports_of, guard_of
from kpsmigrate.cpp.preprocess.directives import Arms
from kpsmigrate.cpp.preprocess.lexer import lex_directive, words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at, token_after_name
from kpsmigrate.workspace.words import WordFinder


class Use(NamedTuple):
    path: str
    offset: int
    word: str


class Offer:
    """What one header declares, less what the files that its users keep declare alike."""

    def __init__(self, code: Codebase, path: str, kept: FileSet = 0) -> None:
        self._code, self.path, self._kept = code, path, kept
        self._source = code.source_file(path)
        own = exports_of(self._source)
        others = _exports_alike(code, own, kept & ~code.visibility.closure(path))
        self._kept_statements = [each for exports in others for each in exports.statements]
        repeated = {
            (each.scope, each.text, has_body)
            for each in self._kept_statements
            for has_body in (False, each.has_body)
        }
        self.statements = [
            each for each in own.statements if (each.scope, each.text, each.has_body) not in repeated
        ]
        self.macros = {name for name in own.macros if not any(name in each.macros for each in others)}
        self.declared: dict[str, list[Declaration]] = {}
        for declaration in self._declarations():
            self.declared.setdefault(declaration.name, []).append(declaration)
        self._words_behind = cache(self._find_words_behind)

    @cached_property
    def names(self) -> set[str]:
        """Those that code may need. Hardly any code tests an include guard."""
        return {*self.declared, *self.macros}.difference(guard_of(self._source))

    def unnamed_effect(self, lost: FileSet) -> int | None:
        """Where it does something that no name shows.

        Whoever uses an operator of a class that some `lost` file defines needs the class too, by its name.
        """
        acting = (each for each in self.statements if self._acts_unnamed(each))
        others = (
            each.offset for each in acting if not any(self._is_class(word, lost) for word in each.words)
        )
        return next(others, exports_of(self._source).pragma)

    def _is_class(self, word: str, files: FileSet) -> bool:
        declared = self._code.index(word).everywhere(files)
        return any(each.kind is Kind.CLASS and each.body and not each.is_local for each in declared)

    def _acts_unnamed(self, export: Export) -> bool:
        directives = (each for each in export.declarations if each.kind is Kind.DIRECTIVE)
        targets = (target for each in directives for target in self._code.lookup.targets(each))
        return export.acts_unnamed or any(
            not target.declaration or target.alias_chain[-1:] == (("std",),) for target in targets
        )

    def _declarations(self) -> Iterator[Declaration]:
        """A using-directive offers all that its namespace holds."""
        for declaration in (each for export in self.statements for each in export.declarations):
            if declaration.kind is Kind.DIRECTIVE:
                for target in self._code.lookup.targets(declaration):
                    yield from self._members_of(target.alias_chain[-1]) if target.alias_chain else ()
            else:
                yield declaration

    @cached_property
    def members(self) -> dict[str, FileSet]:
        """`Get()->size` needs a class that it does not name. Gives the words, and who declares it too."""
        members: dict[str, FileSet] = defaultdict(int)
        visibility = self._code.visibility
        for each in chain.from_iterable(self.declared.values()):
            if each.kind is Kind.CLASS and each.body and each.variant.source is self._source:
                others = visibility.headers & ~visibility.bit(self.path)
                if forwarding := self._code.index(each.name).holders(each.scope or (), others):
                    for word in words_in(each.variant.code, each.body.open, each.body.close):
                        members[word.text] |= forwarding
        return members

    @cached_property
    def carriers(self) -> dict[str, bool]:
        """What the kept files declare with a class that they leave incomplete."""
        classes = (each for each in chain.from_iterable(self.declared.values()) if each.kind is Kind.CLASS)
        lost = (
            each for each in classes if each.variant.source is self._source and not self._has_kept_body(each)
        )
        return carriers_of(lost, self._kept_statements)

    def _members_of(self, namespace: FullName) -> Iterator[Declaration]:
        code = self._code
        files = code.visibility.headers
        for path in code.visibility.paths(code.index(namespace[-1]).openers(namespace[:-1], files)):
            for variant in code.source_file(path).variants:
                for block in declarations_of(variant, namespace[-1]).all:
                    if block.body and block.scope == namespace[:-1]:
                        yield from namespace_members(variant, block.body)

    def first_among(self, path: str, words: list[tuple[int, str]]) -> Use | None:
        """In a file that has not surely read the header by then."""
        code = self._code
        if path == self.path or not words or self._is_read(path, words[0][0], ()):
            return None
        source = code.source_file(path)
        for offset, word in words:
            if self._is_used(source, offset, word) and not self._is_read(
                path, offset, source.conditionals.at(offset)
            ):
                return Use(path, offset, word)
        return None

    def _is_read(self, path: str, offset: int, given: Arms) -> bool:
        visibility = self._code.visibility
        own = visibility.bit(self.path)
        return bool(visibility.closure(path) & own and visibility.read_before(path, offset, given) & own)

    def _is_used(self, source: SourceFile, offset: int, word: str) -> bool:
        variants = source.variants_at(offset)
        if word in self.macros:
            return self._is_macro_used(source, offset, word, bool(variants))
        if any(variant.macro for variant in variants):  # its expansions are judged instead
            return False
        if word not in self.declared and word in self._code.macros:
            return (bool(variants) or _is_tested(source, offset)) and self._is_used_by_macro(
                source, offset, word
            )
        return any(self._is_needed(variant, offset, variant, offset, word) for variant in variants[:1])

    def _is_macro_used(self, source: SourceFile, offset: int, word: str, is_code: bool) -> bool:
        if source.macro_at(offset) or not (is_code or _is_tested(source, offset)):
            return False
        own = source.macros_named(word)
        if is_code:
            return not any(macro.body_start < offset for macro in own)
        # `#ifndef A` and `#define A 1` lead to the same, whichever file has them first.
        test = source.directive_at(offset)
        following = source.directives[source.directives.index(test) + 1 :][:2] if test else []
        if word in guard_of(self._source) and [each.keyword for each in following] == ["include", "endif"]:
            return False  # such a test only saves reading the header again
        is_default = test and test.keyword == "ifndef" and any([m.directive] == following[:1] for m in own)
        bodies = {tuple(macro.body.code.split()) for macro in (*own, *self._source.macros_named(word))}
        return not (is_default and len(bodies) == 1)

    def _is_used_by_macro(self, source: SourceFile, offset: int, name: str) -> bool:
        if not source.variants:
            return True
        user = (source.variants_at(offset) or source.variants)[0]
        return any(
            word in self.macros or self._is_needed(user, offset, body, position, word)
            for macro in self._code.macros.active(name, source, offset)
            for body, position, word in self._words_behind(macro)
        )

    def _find_words_behind(self, first: Macro) -> list[tuple[Variant, int, str]]:
        """Where a macro's expansion spells what is offered. One place stands for each spelling."""
        macros, found = [first], {}
        for macro in macros:
            for position, word in words_in(macro.body.code, 0, len(macro.body.code)):
                if macro.has_parameter(word):
                    continue
                if word in self.macros or word in self.declared:
                    name, after = (
                        name_ending_at(macro.body, position, word),
                        macro.body.next_token(position + len(word)),
                    )
                    found[name.spelling, name.is_member_access, after[0]] = macro.body, position, word
                macros += (inner for inner in self._code.macros.definitions(word) if inner not in macros)
        return list(found.values())

    def _is_needed(self, user: Variant, at: int, variant: Variant, position: int, word: str) -> bool:
        """Whether a word of a variant, read at a place of its user, means less without the header."""
        name = name_ending_at(variant, position, word)
        if name.is_member_access:
            return bool(self.members.get(word, 0) & self._code.visibility.closure(user.source.path))
        if word not in self.declared and word not in self.carriers:
            return False
        declared = declarations_of(variant, word).by_position.get(position)
        is_carried = word in self.carriers and not declared
        if is_carried and (self.carriers[word] or may_look_behind_pointer(variant, name.start)):
            return True
        if word not in self.declared or name.is_dependent:
            return False
        if declared and declared.kind not in (Kind.USING, Kind.SPECIALISATION):
            return False
        if any(role.declaration for role in self._code.arguments.roles(variant, name.start, name.end)):
            return False
        code, after = self._code, token_after_name(variant, name.end)[0]
        place, visibility = LookupContext(user, at), code.visibility
        kept = self._kept | visibility.read_before(user.source.path, at, place.arms)
        others = ~visibility.bit(user.source.path)
        with_it, without = (
            code.lookup.among_files(place.seeing(files & others), name.spelling, after == "::")
            for files in (kept | visibility.closure(self.path), kept)
        )
        if any(binding.declaration and binding.declaration.is_local for binding in with_it):
            return False
        after = "" if after == "*" and deletes(user) else after
        return _entities(with_it) != _entities(without) or any(
            self._adds_to(offered, with_it, len(name.parts) == 1, after)
            for offered in self.declared[word]
            if offered.variant.source.path == self.path
        )

    def _adds_to(self, offered: Declaration, bindings: list[Binding], is_bare: bool, after: str) -> bool:
        """An overload or a class's body counts even where other headers declare the same name."""
        name = (*(offered.scope or ()), offered.name)
        is_meant = any(name in binding.alias_chain for binding in bindings)
        if offered.kind is Kind.FUNCTION:
            return is_meant or (is_bare and after == "(")  # its arguments may lead there
        if not is_meant or offered.kind is not Kind.CLASS or not offered.body or after in ("*", "&", "&&"):
            return False
        return not self._has_kept_body(offered)

    def _has_kept_body(self, offered: Declaration) -> bool:
        return any(
            rival.body for rival in self._code.index(offered.name).members(offered.scope or (), self._kept)
        )


def _exports_alike(code: Codebase, own: Exports, files: FileSet) -> list[Exports]:
    """Those of the files that spell something that `own` declares."""
    names = WordFinder([*own.macros, *(d.name for each in own.statements for d in each.declarations)])
    paths = (path for path in code.visibility.paths(files) if names.whole_words(code.tree.read(path)))
    return [exports_of(code.source_file(path)) for path in paths]


def redefines(code: Codebase, files: FileSet, path: str) -> bool:
    """Whether some files define what a header does, so that no unit can read both."""
    own = exports_of(code.source_file(path))

    def defined(exports: Exports) -> set[tuple[FullName, str]]:
        return {(each.scope, each.identity) for each in exports.statements if each.has_body}

    return any(defined(own) & defined(other) for other in _exports_alike(code, own, files))


def _entities(bindings: list[Binding]) -> set[tuple[FullName, ...]]:
    return {binding.alias_chain[-1:] for binding in bindings if binding.declaration}


def _is_tested(source: SourceFile, offset: int) -> bool:
    """Whether a word is an operand of a directive such as `#if`."""
    directive = source.directive_at(offset)
    if not directive or offset < directive.operand or directive.keyword in ("error", "warning", "undef"):
        return False
    code = lex_directive(source.text[directive.operand : directive.end]).code
    is_header_name = directive.keyword == "include" and offset > directive.operand
    return code[offset - directive.operand] != " " and not is_header_name
