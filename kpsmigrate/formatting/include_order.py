"""Keeping clang-format from sorting includes whose order matters."""

from dataclasses import replace

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.include_order import IncludeOrder
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.visibility import INCLUDED_NAMES
from kpsmigrate.planning.plan import Plan
from kpsmigrate.tree import Tree

_NOTE = "{}: stands unformatted, since formatting would reorder includes that depend on each other."


def with_safe_includes(formatted: Plan, plain: Plan, tree: Tree) -> Plan:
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
    code = Codebase(tree.with_contents({path: result.after for path, result in plain.files.items()}))
    order, unsafe = IncludeOrder(code), []
    for path, after in reordered.items():
        source, sorted_source = code.outline(path), Outline(code, path, after.decode("latin-1"))
        if order.matters(source, 0, source.includes, sorted_source.includes):
            unsafe.append(path)
    files = formatted.files | {path: plain.files[path] for path in unsafe}
    return replace(formatted, files=files, notes=[*formatted.notes, *map(_NOTE.format, unsafe)])
