"""Which headers a C compiler cannot read, and which it must."""

import re

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.exports import exports_of
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.tree import is_header

_CPP_STATEMENT = re.compile(r"(?:template|class|using|enum class)\b|.*::")


def is_cpp_only(code: Codebase, includer: str, name: str, quoted: bool) -> bool:
    """Whether an include brings C++ in every configuration."""
    file, visibility = code.includes.resolve(includer, name, quoted), code.visibility
    if file is None:
        return _has_cpp_name(name)
    files = list(visibility.paths(visibility.closure(file, surely=True)))
    return any(map(_has_cpp_name, visibility.outside_headers(files, ()))) or any(
        _declares_cpp(code.outline(path)) for path in files
    )


def is_compiled_as_c(source: Outline) -> bool:
    """Unlike `Outline.is_c`, this holds for a header into which an edit has put C++."""
    code, visibility = source.codebase, source.codebase.visibility
    if source.is_c(0):
        return True
    own = visibility.bit(source.path)
    units = code.tree.ending_in((".c",)) if is_header(source.path) and visibility.read_by_c & own else ()
    return any(visibility.closure(unit, surely=True) & own for unit in units)


def _has_cpp_name(header: str) -> bool:
    return "." not in header.rpartition("/")[2] or header.endswith((".hh", ".hpp", ".hxx", ".cuh"))


def _declares_cpp(source: Outline) -> bool:
    """A namespace that only `#ifdef __cplusplus` opens does not count."""
    arms = source.conditionals.at
    opens_namespace = any(not arms(at) for at in source.offsets_of("namespace") if source.code[at] != " ")
    return opens_namespace or any(
        _CPP_STATEMENT.match(each.text) and not arms(each.offset) for each in exports_of(source).statements
    )
