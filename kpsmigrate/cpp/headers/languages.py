"""Which headers a C compiler cannot read."""

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import Token, is_word, tokens
from kpsmigrate.cpp.preprocess.source_file import SourceFile

_CPP_WORDS = frozenset(("namespace", "template", "class", "using"))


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
    marks = (token for token in tokens(source.code) if token.text in _CPP_WORDS or token.text == "::")
    return any(not arms(mark.start) and _is_cpp_mark(source.code, mark) for mark in marks)


def _is_cpp_mark(code: str, mark: Token) -> bool:
    """In C these words are names, which no other word follows."""
    following = next(tokens(code, mark.end), mark).text
    return mark.text == "::" or is_word(following) or following in ("{", "<")
