"""Files that are sources whatever their suffix, because a source includes them."""

import os

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.visibility import INCLUDED_NAMES
from kpsmigrate.tree import Tree


def with_pasted_sources(tree: Tree) -> Tree:
    new = tree.sources
    while new:
        included = tree.gather(INCLUDED_NAMES, new)
        names = set(b"\n".join(included.values()).split(b"\n"))
        odd = {name for name in names if _may_be_pasted(tree, os.fsdecode(name))}
        includers = (
            [path for path, own in included.items() if not odd.isdisjoint(own.split(b"\n"))] if odd else []
        )
        includes = Codebase(tree).includes
        files = {file for path in includers for _, file in includes.included_by(path)}
        if new := sorted(file for file in files if file in tree and not tree.is_source(file)):
            tree = tree.with_sources(new)
    return tree


def _may_be_pasted(tree: Tree, name: str) -> bool:
    file_name = name.rpartition("/")[2]
    return not tree.is_source(file_name) and not all(map(tree.is_source, tree.named(file_name)))
