"""Which headers a C compiler cannot read."""

import re

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.exports import exports_of
from kpsmigrate.cpp.preprocess.source_file import SourceFile

_CPP_STATEMENT = re.compile(r"(?:template|class|using|enum class)\b|.*::")


def is_cpp_only(code: Codebase, includer: str, name: str, quoted: bool) -> bool:
    """Whether an include brings C++ in every configuration."""
    file, visibility = code.includes.resolve(includer, name, quoted), code.visibility
    if file is None:
        return _has_cpp_name(name)
    files = list(visibility.paths(visibility.closure(file, surely=True)))
    return any(map(_has_cpp_name, visibility.outside_headers(files, ()))) or any(
        _declares_cpp(code.source_file(path)) for path in files
    )


def _has_cpp_name(header: str) -> bool:
    return "." not in header.rpartition("/")[2] or header.endswith((".hh", ".hpp", ".hxx", ".cuh"))


def _declares_cpp(source: SourceFile) -> bool:
    """A namespace that only `#ifdef __cplusplus` opens does not count."""
    arms = source.conditionals.at
    opens_namespace = any(not arms(at) for at in source.offsets_of("namespace") if source.code[at] != " ")
    return opens_namespace or any(
        _CPP_STATEMENT.match(each.text) and not arms(each.offset) for each in exports_of(source).statements
    )
