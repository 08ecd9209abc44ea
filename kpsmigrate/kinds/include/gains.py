"""What a new header brings that the readers of its line cannot take."""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import product
from operator import or_

from kpsmigrate.core.text import readable
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.exports import Export, exports_of, final_macros
from kpsmigrate.cpp.headers.languages import is_cpp_only
from kpsmigrate.cpp.headers.reliance import Use
from kpsmigrate.cpp.preprocess.lexer import tokens, word_set
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.editing.include_blocks import Line
from kpsmigrate.kinds.include.moves import Move, Problem
from kpsmigrate.kinds.include.readers import cite_previewed, users_of
from kpsmigrate.kinds.preview import Preview
from kpsmigrate.workspace.words import WordFinder

_HIDE_A_CLASS = (Kind.FUNCTION, Kind.FIELD, Kind.CONSTANT)


class Gains:
    def __init__(self, preview: Preview) -> None:
        self._preview, self._before, self._after = preview, preview.before, preview.after
        self._gain = cache(lambda path: _Gain(self._after, path))

    def language_problem(self, path: str, line: Line, move: Move) -> Problem | None:
        for header in move.headers if self._before.source_file(path).is_c(line.offset) else ():
            if is_cpp_only(self._after, path, *header) and not is_cpp_only(self._before, path, *line.header):
                problem = f"{readable(str(header))} is C++, but a C compiler reads this line."
                return Problem("include-in-use", f"{problem} Add a skip comment, or edit it by hand.")
        return None

    def clash(self, path: str, old: str | None, move: Move) -> Problem | None:
        """With a header that the file did not read before."""
        before, after = self._before.visibility, self._after.visibility
        files = filter(None, (self._after.includes.resolve(path, *header) for header in move.headers))
        read = reduce(or_, (after.closure(file, surely=True) for file in files), 0)
        for header in sorted(after.paths(read)):
            if before.closure(path) & before.bit(header):
                continue
            for user in users_of(self._after, path, filter(None, [old])):
                have_met = read & after.bit(user) or before.closure(user) & before.bit(header)
                if not have_met and (use := self._gain(header).first_clash(user)):
                    place = cite_previewed(self._preview, use.path, use.offset)
                    problem = f"{header} would bring a second `{readable(use.word)}` to {place}."
                    return Problem("name-clash", f"{problem} Rename or merge one of the two.", header)
        return None


class _Gain:
    """Of one header. Only what no `#if` holds is sure to meet."""

    def __init__(self, code: Codebase, path: str) -> None:
        self._code, source = code, code.source_file(path)
        self._declared: dict[str, list[tuple[Export, Declaration]]] = {}
        for export, declaration in _unconditional(source):
            self._declared.setdefault(declaration.name, []).append((export, declaration))
        self._macros = {
            name: body
            for name, body in final_macros(source).items()
            if body is not None and not source.conditionals.at(source.macros_named(name)[-1].body_start)
        }
        self._replacing = {name for name in self._macros if source.macros_named(name)[-1].parameters is None}
        self._find_words = WordFinder([*self._declared, *self._macros]).whole_words
        self.first_clash = cache(self._find_first_clash)

    def _find_first_clash(self, path: str) -> Use | None:
        words = dict.fromkeys(word for _, word in self._find_words(self._code.tree.read(path)))
        clashes = (
            Use(path, offset, word)
            for word in words
            for source in [self._code.source_file(path)]
            for offset in (*self._redefinitions(source, word), *self._redeclarations(source, word))
            if not source.conditionals.at(offset)
        )
        return next(clashes, None)

    def _redefinitions(self, source: SourceFile, word: str) -> Iterator[int]:
        own = source.macros_named(word)
        if word in self._macros and own and final_macros(source)[word] not in (None, self._macros[word]):
            yield own[-1].directive.start
        if word in self._replacing and word not in word_set(self._macros[word]):
            yield from (each.offset for each in _declarations(source, word) if not each.in_macro_call)

    def _redeclarations(self, source: SourceFile, word: str) -> Iterator[int]:
        gained = self._declared.get(word, [])
        scopes = {declaration.scope for _, declaration in gained}
        if gained and any(not each.is_local and each.scope in scopes for each in _declarations(source, word)):
            own = (pair for pair in _unconditional(source) if pair[1].name == word)
            yield from (one[1].offset for one, other in product(own, gained) if _clash(*one, *other))


def _declarations(source: SourceFile, word: str) -> Iterable[Declaration]:
    return (each for variant in source.variants for each in declarations_of(variant, word).all)


def _unconditional(source: SourceFile) -> Iterator[tuple[Export, Declaration]]:
    for export in exports_of(source).statements:
        yield from (
            (export, each) for each in export.declarations if not each.arms and not each.in_macro_call
        )


def _clash(statement: Export, one: Declaration, other_statement: Export, other: Declaration) -> bool:
    kinds = {one.kind, other.kind}
    if one.scope != other.scope or not kinds.isdisjoint((Kind.USING, Kind.DIRECTIVE)):
        return False
    if len(kinds) > 1:  # `typedef struct A A;` is no clash, and neither are `struct stat` and `stat()`
        return Kind.CLASS not in kinds or kinds.isdisjoint((Kind.ALIAS, *_HIDE_A_CLASS))
    if one.kind is Kind.CLASS:
        return bool(one.body and other.body)
    if one.kind is Kind.FUNCTION:
        is_same = _signature(statement, one) == _signature(other_statement, other)
        return is_same and statement.has_body and other_statement.has_body
    if one.kind is Kind.ALIAS:
        return _aliased(statement) != _aliased(other_statement)
    return "extern" not in word_set(statement.text) | word_set(other_statement.text)


def _aliased(statement: Export) -> set[str]:
    return {token.text for token in tokens(statement.text)} - {"using", "typedef", "="}


def _signature(statement: Export, function: Declaration) -> list[str]:
    """Its parameters without their names. A template is told apart by all of its head."""
    if statement.text.startswith("template"):
        return [statement.text]
    variant = function.variant
    opening = variant.next_token(function.position + len(function.name))[1]
    return [
        text
        for start, text in tokens(variant.code, opening, variant.closing(opening))
        if not (text.isidentifier() and start in declarations_of(variant, text).by_position)
    ]
