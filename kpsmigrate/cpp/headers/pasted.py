"""Files that are sources whatever their suffix, because a source includes them."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.raw_macros import DEFINITIONS
from kpsmigrate.cpp.preprocess.raw_patterns import holding
from kpsmigrate.cpp.preprocess.visibility import INCLUDED_NAMES
from kpsmigrate.workspace.tree import SourceTree

_HEADER = re.compile(rb'\s*["<]([^">]+)[">]\s*')


def with_pasted_sources(tree: SourceTree) -> SourceTree:
    new = tree.sources
    while new:
        included = tree.gather(INCLUDED_NAMES, new)
        names = set(b"\n".join(included.values()).split(b"\n"))
        odd = {name for name in names if _may_be_pasted(tree, os.fsdecode(name))}
        includers = (
            [path for path, own in included.items() if not odd.isdisjoint(own.split(b"\n"))] if odd else []
        )
        includes = Codebase(tree).includes
        lines = (line for path in includers for line in includes.lines_of(path))
        files = {
            file
            for line in lines
            for file in ([line.file] if line.file else _fragments(tree, line.include.name))
        }
        if new := sorted(file for file in files if file in tree and not tree.is_source(file)):
            tree = tree.with_sources(new)
    return tree


def pasted_through_macros(code: Codebase) -> Iterator[str]:
    """The files that are no sources, and that `#include NAME` reaches."""
    tree = code.tree
    for definitions in tree.gather(DEFINITIONS, tree.sources).values():
        for name, body in definitions:
            header = _HEADER.fullmatch(body)
            if header and (files := _fragments(tree, os.fsdecode(header[1]))):
                computed = holding("#", rf" include {re.escape(name)}\b")
                if tree.gather(computed, code.files_holding(name)):
                    yield from filterfalse(tree.is_source, files)


def ignored_includes(tree: SourceTree) -> Iterator[str]:
    """The files under the root that a source includes, and that the listing lacks."""
    by_folder: dict[str, set[bytes]] = defaultdict(set)
    for path, names in tree.gather(INCLUDED_NAMES, tree.sources).items():
        by_folder[path.rpartition("/")[0]].update(names.split(b"\n"))
    every = set().union(*by_folder.values())
    unlisted = {
        name for name in every if b"." in name and not tree.named(os.fsdecode(name).rpartition("/")[2])
    }
    for folder, included in (("", every), *by_folder.items()):
        for name in included & unlisted:
            path = posixpath.normpath(posixpath.join(folder, os.fsdecode(name)))
            if not path.startswith(("..", "/")) and os.path.isfile(tree.location(path)):
                yield path


def _fragments(tree: SourceTree, name: str) -> list[str]:
    """The files that some include folder could make of a name. `<version>` is the standard header."""
    paths = tree.named(name.rpartition("/")[2]) if "." in name else []
    return [path for path in paths if f"/{path}".endswith(f"/{name}")]


def _may_be_pasted(tree: SourceTree, name: str) -> bool:
    file_name = name.rpartition("/")[2]
    return not tree.is_source(file_name) and not all(map(tree.is_source, tree.named(file_name)))
