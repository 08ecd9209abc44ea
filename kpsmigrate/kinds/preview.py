"""The tree as some changes would leave it, for checks that only the result can answer."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from kpsmigrate.core.edits import OffsetMap, Replacement, splice
from kpsmigrate.core.outcomes import Change
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.editing.composition import Composition


class Preview:
    """Nothing is worked out until it is asked for."""

    def __init__(
        self, before: Codebase, changes: Sequence[Change], compositions: Mapping[str, Composition]
    ) -> None:
        self.before = before
        self.changes = changes
        self._compositions = compositions
        self.offsets = cache(lambda path: OffsetMap(self._replacements(path)))

    @cached_property
    def after(self) -> Codebase:
        tree = self.before.tree
        contents = {path: splice(tree.read(path), self._replacements(path)) for path in self._compositions}
        return self.before.with_contents(contents)

    def _replacements(self, path: str) -> list[Replacement]:
        composition = self._compositions.get(path)
        return [replacement for replacement, _ in composition.replacements] if composition else []
