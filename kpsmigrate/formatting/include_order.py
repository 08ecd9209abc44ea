"""Keeping clang-format from sorting includes whose order matters."""

from dataclasses import replace

from kpsmigrate.core.plan import Plan
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.include_order import IncludeOrder
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.visibility import INCLUDED_NAMES
from kpsmigrate.workspace.tree import SourceTree

_NOTE = "{}: stands unformatted, since formatting would reorder includes that depend on each other."


def with_safe_includes(formatted: Plan, plain: Plan, tree: SourceTree) -> Plan:
    """`formatted` is the `plain` plan after clang-format."""
    names = INCLUDED_NAMES.answer
    reordered = {
        path: after
        for path, (_, after, _) in formatted.files.items()
        if after
        and after != (unformatted := plain.files[path].after or b"")
        and names(after) != names(unformatted)
    }
    if not reordered:
        return formatted
    code = Codebase(tree.with_contents(plain.contents()))
    order, unsafe = IncludeOrder(code), []
    for path, after in reordered.items():
        source = code.source_file(plain.destination(path))
        sorted_source = SourceFile(code, source.path, after.decode("latin-1"))
        if order.matters(source, 0, source.includes, sorted_source.includes):
            unsafe.append(path)
    files = formatted.files | {path: plain.files[path] for path in unsafe}
    return replace(formatted, files=files, notes=[*formatted.notes, *map(_NOTE.format, unsafe)])
