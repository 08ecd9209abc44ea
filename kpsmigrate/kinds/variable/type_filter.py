"""The `types` of a variable rule."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import whole_word_pattern
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Declaration, DeclaredType
from kpsmigrate.cpp.semantics.declaring import candidate_search
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.names import FullName, spelling_of
from kpsmigrate.cpp.syntax.skeleton import simple_statement_end

_GLOB = r"[\w$*?\x80-\xff]+"
_ENTRY = re.compile(rf"\s*(!?)\s*(?:::)?({_GLOB}(?:::{_GLOB}|(?: \w+)+)*)(?:\s+([&*]))?\s*")
# For flattened code. The cast is the whole initialiser.
_CAST = re.compile(
    r"\s*[=({]?\s*(\*?)\s*(?:(?:static|dynamic|reinterpret|const)_cast\s*<(\s*)>\s*\(\s*\)"
    r"|\((\s*)\)\s*[\w&*(](?:[\w:.\s()\[\]]|->)*)\s*(?:,|\Z)"
)
_OPENING: Memo[str, FileSet] = Memo()


class _Entry(NamedTuple):
    excludes: bool
    globs: tuple[str, ...]
    mark: str | None

    def fits(self, name: FullName) -> bool:
        """Whether the trailing components that both have agree."""
        return all(map(fnmatchcase, reversed(name), reversed(self.globs)))


class TypeFilter:
    def __init__(self, table: Table) -> None:
        self._entries = [_read_entry(table, text) for text in table.texts("types")]
        self._takes_any = all(entry.excludes for entry in self._entries)
        wanted = (entry.globs[-1] for entry in self._entries if not entry.excludes)
        self._any_wanted = re.compile("|".join(map(_last_word_pattern, wanted)))
        self._candidates: dict[DeclaredType, list[_Entry]] = {}

    def may_be_declared(self, code: str, word: str, macros: MacroTable) -> bool:
        """A quick test that some statement holds both a candidate and a wanted type, or a macro."""
        end = -1
        for match in candidate_search(word).finditer(code):
            if match.start() > end:
                end = code.find(";", match.end()) % (len(code) + 1)
                start = code.rfind(";", 0, match.start()) + 1
                if self._takes_any or self._any_wanted.search(code, start, end):
                    return True
                if any(map(macros.count, _calls_taking(word).findall(code, start, end))):
                    return True
        return False

    def accepts(self, declaration: Declaration) -> bool:
        declared = _type_of(declaration) if self._entries else None
        if declared is None:
            return self._takes_any
        if declared not in self._candidates:
            marks = (None, "&" * declared.reference, "*" * declared.pointer)
            fitting = (e for e in self._entries if e.mark in marks and e.fits(declared.name.words))
            self._candidates[declared] = list(fitting)
        hits = [entry for entry in self._candidates[declared] if _is_hit(entry, declared, declaration)]
        return not any(entry.excludes for entry in hits) and (self._takes_any or bool(hits))


def _read_entry(table: Table, text: str) -> _Entry:
    match = _ENTRY.fullmatch(as_source_text(text))
    if not match or {"const", "volatile"}.intersection(text.split()):
        table.fail(
            f"`types` holds {text!r}, which is no type pattern. Write a name with no const or template "
            'arguments, such as "*Context", "gpu::Stream &" or "!Handle *".'
        )
    return _Entry(bool(match[1]), tuple(match[2].split("::")), match[3])


@cache
def _calls_taking(word: str) -> re.Pattern[str]:
    return re.compile(rf"\b(\w++)\s*\((?:[^()]*,)?\s*{re.escape(word)}\s*[,)]")


def _last_word_pattern(glob: str) -> str:
    literal = max(re.split(r"[*? ]", glob), key=len)
    return whole_word_pattern(glob) if glob == literal else re.escape(literal)


def _is_hit(entry: _Entry, declared: DeclaredType, declaration: Declaration) -> bool:
    """`gpu::Stream` also means a bare `Stream` that lookup finds in `gpu`."""
    if len(entry.globs) <= len(declared.name.words):
        return True
    variant, qualifier = declaration.variant, entry.globs[-len(declared.name.words) - 1]
    code, place = variant.source.codebase, LookupContext(variant, declaration.position)
    if not entry.excludes:
        bindings = code.lookup.resolve(variant, declaration.position, declared.name, scope_only=True)
    elif _opens_or_imports(qualifier, declared.name.words[0]).search(variant.source.code):
        bindings = code.lookup.at(place.seeing(_opening(code, qualifier)), declared.name, scope_only=True)
    else:
        return False  # only what a file itself says can overrule the type that it spells
    return any(len(name) >= len(entry.globs) and entry.fits(name) for m in bindings for name in m.alias_chain)


@cache
def _opens_or_imports(namespace: str, word: str) -> re.Pattern[str]:
    followers = rf"[{{;]|::[\w:]*\s*\{{|::\s*{re.escape(word)}\b[\w\s]*;"
    return re.compile(rf"{_last_word_pattern(namespace)}\s*(?:{followers})")


def _opening(code: Codebase, namespace: str) -> FileSet:
    """The headers that may declare something in a namespace."""
    known = code.memos[_OPENING]
    if namespace not in known:
        opens = re.compile(rf"{_last_word_pattern(namespace)}(?:::\w+)*\s*\{{".encode("latin-1"))
        holding = code.files_holding(max(re.split(r"[*? ]", namespace), key=len), code.headers)
        known[namespace] = code.visibility.of(path for path in holding if opens.search(code.tree.read(path)))
    return known[namespace]


def _type_of(declaration: Declaration) -> DeclaredType | None:
    """`auto` has the type of a cast that initialises it."""
    declared, variant = declaration.type, declaration.variant
    if declared is None or declared.name.words != ("auto",):
        return declared
    start = declaration.position + len(declaration.name)
    initialiser = variant.code[start : simple_statement_end(variant, start)].strip()
    if initialiser.startswith(("(", "{")):
        initialiser = initialiser[1:-1]
    cast = _CAST.match(flatten(initialiser))
    written = initialiser[slice(*max(cast.span(2), cast.span(3)))] if cast else ""
    named, marks = re.split(r"(?=[*&][\s*&]*(?:const\s*)?$)|$", written, maxsplit=1)
    name = spelling_of(named)
    if not cast or not name:
        return declared
    return declared._replace(
        name=name, reference=declared.reference or "&" in marks, pointer=marks.count("*") > len(cast[1])
    )
