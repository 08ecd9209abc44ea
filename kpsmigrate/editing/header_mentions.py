"""The places other than `#include` lines that name a header."""

import posixpath
import re
from collections.abc import Container, Iterator
from itertools import filterfalse

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.directives import operand_of
from kpsmigrate.cpp.preprocess.lexer import lex_directive
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.headers import Header
from kpsmigrate.workspace.tree import SourceTree

_HEADER = r'("[^"\n]+"|<[^>\n]+>)'
_TEST = re.compile(spaced(rf"__has_include \( {_HEADER} \)"))
_MACRO_BODY = re.compile(spaced(f" {_HEADER} "))
_BUILD_NAMES = frozenset(
    """build buck cmakelists.txt cmakepresets.json configure gnumakefile jamfile kbuild makefile
    pyproject.toml sconscript sconstruct targets workspace""".split()  # noqa: SIM905
)
_BUILD_SUFFIXES = frozenset(
    """ac am bat bazel bazelrc bp build bzl cfg cmake filters gn gni gradle gyp gypi i in j2 jinja jinja2 lua
    mak make mk modulemap ninja pl podspec pri pro props ps1 pxd py pyx qbs rs sh template tmpl tpl vcxproj
    yaml yml""".split()  # noqa: SIM905
)
# Files that name symbols, or hold C++ in a language of their own.
FOREIGN_CODE = frozenset("asm def exp i ino l ld lds ll m map pxd pyx s sym ver y yy".split())  # noqa: SIM905
INCLUDE_IN_STRING = re.compile(r'#\s*include\s*\\?["<]([^"<>\\\n]+)')
_NO_PATH = re.compile(r"[^\w./+-]")
_COMMENT_LINE = re.compile(r"\s*#(?!\s*include)")


def header_tests(source: SourceFile) -> Iterator[tuple[re.Match[str], Header]]:
    """Each `__has_include`, with its operand as group 1."""
    for test in _TEST.finditer(source.text):
        directive = source.directive_at(test.start())
        if directive and lex_directive(source.text[directive.start : test.start() + 2]).code.endswith("__"):
            yield test, _header(test[1])


def header_macros(source: SourceFile) -> Iterator[tuple[Macro, Header]]:
    """Macros that an `#include` could expand, as in `#define CONFIG "a.h"`."""
    for macro in source.macros:
        if body := _MACRO_BODY.fullmatch(source.text, macro.body_start, macro.directive.end):
            yield macro, _header(body[1])


def includers_of(code: Codebase, macro: str) -> list[str]:
    """The files that have `#include MACRO`."""
    return [
        source.path
        for source in map(code.source_file, code.files_holding(macro))
        if any(d.keyword == "include" and operand_of(source.text, d) == macro for d in source.directives)
    ]


def _header(delimited: str) -> Header:
    return Header(delimited[1:-1], delimited[0] == '"')


def build_files(tree: SourceTree) -> list[str]:
    """Generators, their templates, and code in other languages that C++ is linked with count too."""
    return tree.derive(_build_files, (tree.paths, tree.sources, tree.templates))


def build_files_among(tree: SourceTree, paths: Container[str]) -> list[str]:
    """This is quicker where the paths are few."""
    listed, templates = (list(filter(paths.__contains__, each)) for each in (tree.paths, tree.templates))
    return (
        _build_files((listed, tree.sources, templates))
        if len(listed) < len(tree.paths)
        else build_files(tree)
    )


def _build_files(facts: tuple[list[str], list[str], list[str]]) -> list[str]:
    paths, sources, templates = facts
    others = filterfalse(set(sources).__contains__, paths)
    return sorted({*filter(_is_build_file, others), *set(templates).difference(sources)})


def _is_build_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    suffix = name.rpartition(".")[2]
    return (
        suffix in _BUILD_SUFFIXES
        or suffix in FOREIGN_CODE
        or name in _BUILD_NAMES
        or name.startswith("makefile.")
    )


def names_file(tree: SourceTree, path: str, file: str) -> bool:
    """Whether the build file at `path` has a path that could mean `file`, whatever variables lead it."""
    text = tree.read(path).decode(errors="surrogateescape").replace("\\", "/")
    name = posixpath.basename(file)
    for mention in re.finditer(rf"(?<![\w.+-]){re.escape(name)}(?![\w+-]|\.\w)", text):
        before = text[max(mention.start() - 500, 0) : mention.start()].rpartition("\n")[2]
        spelled = _NO_PATH.split(before.replace(":", "/"))[-1] + name  # Bazel writes //a:b.h
        if not _COMMENT_LINE.match(before) and _could_mean(tree, path, spelled, file, "$" in before):
            return True
    return False


def _could_mean(tree: SourceTree, path: str, spelled: str, file: str, has_variables: bool) -> bool:
    tail = posixpath.normpath(re.sub(r"^[./]*/", "", spelled))
    for exact in (posixpath.normpath(posixpath.join(posixpath.dirname(path), spelled)), tail):
        if exact in tree and not (has_variables and "/" not in tail):
            return exact == file
    if has_variables and not spelled.startswith("/") and "/" in tail:
        tail = tail.partition("/")[2]  # in $DIR/a.h, DIR is no folder
    return f"/{file}".endswith(f"/{tail}") or tail.endswith(f"/{file}")
