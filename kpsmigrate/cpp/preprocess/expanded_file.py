"""A copy of a file in which some uses of macros are replaced with what they stand for."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from kpsmigrate.core.edits import OffsetMap, Replacement, Span, splice
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.replacement import Origin, Replacer, TooLongError, laid_out, pieces_in
from kpsmigrate.cpp.preprocess.source_file import SourceFile

_MAX_COPIES = 3


class ExpandedFile(SourceFile):
    """Where a macro has several definitions, `choice` says which to take."""

    def __init__(self, source: SourceFile, uses: Sequence[Span], choice: int) -> None:
        self.original, self._choice = source, choice
        self.choices = 1  # the most definitions that a macro had
        self._origins: dict[int, Origin] = {}
        self._offsets: dict[Origin, list[int]] = defaultdict(list)
        replacements, shift = [], 0
        for start, end in uses:
            if (text := self._replace(start, end, shift)) is not None:
                replacements.append(Replacement(start, end, text.encode("latin-1")))
                shift += len(text) - (end - start)
        self._map = OffsetMap(replacements)
        whole = splice(source.text.encode("latin-1"), replacements).decode("latin-1")
        super().__init__(source.codebase, source.path, whole, source.fragment)

    def offsets_from(self, origin: Origin) -> list[int]:
        """Where a token of the file or of a macro's body has come to stand."""
        macro, position = origin
        if macro or self._map.is_replaced(position):
            return self._offsets.get(origin, [])
        return [self._map.forward(position)]

    def is_from_use(self, offset: int, position: int) -> bool:
        """Whether an offset lies in what has replaced the use of a macro around a position in the file."""
        return self._map.backward(offset) == self._map.backward(self._map.forward(position))

    def origin_of(self, offset: int) -> Origin:
        """A token that `##` has made counts as the macro's use."""
        return self._origins.get(offset) or (None, self._map.backward(offset))

    def _replace(self, start: int, end: int, shift: int) -> str | None:
        source = self.original
        try:
            pieces = Replacer(cache(partial(self._definition, start))).expand(
                pieces_in(source.code, start, end)
            )
        except TooLongError:
            return None
        text, positions = laid_out(pieces)
        for piece, position in zip(pieces, positions, strict=True):
            if piece.origin:
                self._origins[start + shift + position + 1] = piece.origin
                self._offsets[piece.origin].append(start + shift + position + 1)
        return f" {text} "

    def _definition(self, offset: int, word: str) -> Macro | None:
        """The variants of the copy read the macros that open or close a block."""
        table = self.original.codebase.macros
        if not table.count(word) or word in table.unbalanced:
            return None
        macros = table.active(word, self.original, offset)
        self.choices = max(self.choices, len(macros))
        return macros[min(self._choice, len(macros) - 1)] if macros else None


def expanded_copies(source: SourceFile, uses: Sequence[Span]) -> list[ExpandedFile]:
    """Enough of them for the first few definitions of each macro."""
    first = ExpandedFile(source, uses, 0)
    return [
        first,
        *(ExpandedFile(source, uses, choice) for choice in range(1, min(first.choices, _MAX_COPIES))),
    ]
