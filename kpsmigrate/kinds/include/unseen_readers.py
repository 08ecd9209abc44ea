"""Readers of a header that are not among the sources: out of sight, or Objective-C++."""

import os
import posixpath
from collections.abc import Callable

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.reliance import Offer
from kpsmigrate.editing.input_checks import objective_cpp
from kpsmigrate.editing.out_of_sight import OutOfSight
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.tree import SourceTree, is_header
from kpsmigrate.workspace.words import WordFinder

_READ_AS_CPP = 'That file is Objective-C++. To have it read, set suffixes = [".mm"] in kpsmigrate.toml.'


class UnseenReaders:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._out_of_sight = OutOfSight(tree)

    def needing(self, code: Codebase, offer: Offer, header: str) -> tuple[str, str] | None:
        """A file that may take what is offered through a header, and what to do about it."""
        if not is_header(header) or not offer.names:
            return None
        readers = filter(is_header, code.visibility.readers(header))
        is_reader = WordFinder(as_spelled(posixpath.basename(path)) for path in readers).whole_words
        is_user = WordFinder(offer.names).whole_words
        for path in objective_cpp(self._tree):
            if is_reader(data := self._tree.read(path)) and is_user(data):
                return path, _READ_AS_CPP
        # A nested repository may read the header in one file, and use it in another.
        return self._holding(is_reader) and self._holding(is_user)

    def _holding(self, find: Callable[[bytes], object]) -> tuple[str, str] | None:
        tree = self._tree

        def may_hold(path: str) -> bool:
            is_code = tree.is_source(path) or path.endswith(".mm")
            return is_code and (not os.path.lexists(tree.location(path)) or bool(find(tree.read(path))))

        needing = self._out_of_sight.needing
        return needing(["include"], may_hold) or needing(["import"], may_hold)
