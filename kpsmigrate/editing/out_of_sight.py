"""What may need an old name in files that the listing of the root does not hold."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.pasted import ignored_includes, pasted_through_macros
from kpsmigrate.workspace.listing import nested_files, sparse_files
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import WordFinder


class OutOfSight:
    """Files under the root that its listing does not hold."""

    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree

    def needing(self, words: Sequence[str], is_code: Callable[[str], bool]) -> tuple[str, str] | None:
        """A file that may need something with these words, and what to do about it."""
        tree = self._tree
        if absent := next(filter(is_code, tree.derive(sparse_files, tree.project.root)), None):
            return absent, "That file is outside the sparse checkout. Run `git sparse-checkout disable`."
        if tree.closed_folders:
            return tree.closed_folders[0], "That folder cannot be read. Make it readable."
        query = WordFinder(words).naming
        for advice, paths in self._unlisted(is_code):
            found = tree.gather(query, paths)
            users = [path for path, held in found.items() if held.issuperset(words[-1:])]
            if users and set(words) <= set().union(*found.values()):
                return users[0], advice
        return None

    def _unlisted(self, is_code: Callable[[str], bool]) -> Iterator[tuple[str, list[str]]]:
        for folder, paths in self._tree.derive(nested_files, self._tree.project.root).items():
            advice = f"That file is in the repository {folder}. Migrate it there, with --partial."
            yield advice, list(filter(is_code, paths))
        yield from self._included if is_code("main.cc") else ()

    @cached_property
    def _included(self) -> list[tuple[str, list[str]]]:
        tree = self._tree
        ignored = "It is included, and git ignores it. Track it, or delete it if the build makes it anew."
        computed = "An #include reaches it through a macro. Add its suffix to `suffixes`."
        return [
            (ignored, sorted(set(ignored_includes(tree)))),
            (computed, sorted(set(pasted_through_macros(Codebase(tree))))),
        ]
