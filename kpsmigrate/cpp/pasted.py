"""Files that are sources whatever their suffix, because a source includes them."""

import os
from collections.abc import Sequence

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.disk import Question
from kpsmigrate.tree import Tree
from kpsmigrate.words import disjoint_search


def odd_includes(tree: Tree) -> Question[set[str]]:
    """The names that a file may include, and that end as one of the tree's other files does."""
    sources = set(tree.sources)
    names = (path.rpartition("/")[2] for path in tree.paths if path not in sources)
    endings = sorted({name[max(name.rfind("."), 0) :] for name in names})
    find = disjoint_search([os.fsencode(ending + closer) for ending in endings for closer in '">'])

    def answer(data: bytes) -> set[str]:
        lines = (data[data.rfind(b"\n", max(end - 400, 0), end) + 1 : end] for _, _, end in find(data))
        return {line.decode("latin-1") for line in lines if line.lstrip().startswith(b"#")}

    return Question(answer, "odd includes", *endings)


def with_pasted_sources(tree: Tree, question: Question[set[str]]) -> Tree:
    new: Sequence[str] = tree.sources
    while includers := tree.gather(question, new):
        includes = Codebase(tree).includes
        included = {file for path in includers for _, file in includes.included_by(path)}
        if new := sorted(file for file in included if file in tree and not tree.is_source(file)):
            tree = tree.with_sources(new)
    return tree
