"""What the readers of a line would lose with an old header that is outside the root."""

from fnmatch import fnmatchcase
from functools import reduce
from operator import or_
from posixpath import basename

from kpsmigrate.core.text import readable
from kpsmigrate.cpp.headers.library_uses import LibraryUses
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.editing.include_blocks import Line
from kpsmigrate.kinds.include.moves import Move, Problem
from kpsmigrate.kinds.include.readers import cite_previewed, in_use, users_of
from kpsmigrate.kinds.preview import Preview


class LibraryLosses:
    def __init__(self, preview: Preview, library: LibraryUses) -> None:
        self._preview, self._after, self._library = preview, preview.after, library

    def problem(self, path: str, line: Line, move: Move) -> Problem | None:
        return (
            self._cycle_problem(path, line, move)
            or self._provided_problem(path, line, move)
            or self._standard_problem(path, line, move)
        )

    def _cycle_problem(self, path: str, line: Line, move: Move) -> Problem | None:
        """A wrapper may get the old header through this line. One that has only moved is no wrapper."""
        visibility = self._after.visibility
        for header in move.headers:
            has_moved = line.header.quoted and basename(header.name) == basename(line.header.name)
            file = None if has_moved else self._after.includes.resolve(path, *header)
            if file and visibility.closure(file) & visibility.bit(path):
                problem = f"{file} includes this file, and may rely on it for {readable(str(line.header))}."
                return Problem("self-reference", f"{problem} Add a skip comment, or edit it by hand.")
        return None

    def _provided_problem(self, path: str, line: Line, move: Move) -> Problem | None:
        """An old header outside the root cannot be read, but its rule can say what it provides."""
        visibility = self._after.visibility
        for user in sorted(visibility.paths(visibility.compiled_with(path))) if move.rule.provides else ():
            source = self._after.source_file(user)
            for variant in (*source.variants[:1], *(macro.body for macro in source.macros)):
                for position, word in words_in(variant.code, 0, len(variant.code)):
                    if any(fnmatchcase(word, glob) for glob in move.rule.provides):
                        place = cite_previewed(self._preview, user, variant.base + position)
                        use = f"`{readable(word)}`, which {place} uses"
                        advice = "Migrate that first, or add the header's folder to `include-dirs`."
                        message = f"{readable(line.header.name)} may be needed for {use}. {advice}"
                        return Problem("include-in-use", message, line.header.name)
        return None

    def _standard_problem(self, path: str, line: Line, move: Move) -> Problem | None:
        """A table says what a standard header declares. A successor that cannot be read is trusted."""
        visibility, library, old = self._after.visibility, standard_library(), line.header.name
        files = {header.name: self._after.includes.resolve(path, *header) for header in move.headers}
        outside = {name for name, file in files.items() if not file}
        if not all(map(library.has_header, (old, *outside))):
            return None
        read = reduce(or_, map(visibility.closure, filter(None, files.values())), 0)
        kept, own = outside | visibility.outside_headers(visibility.paths(read), None), visibility.bit(path)
        for user in users_of(self._after, path):
            use = self._library.first_from(old, user, kept)
            if use and (visibility.closure(user) & own or visibility.preceding(user, own)):
                what = f"`{use.word}`, which {cite_previewed(self._preview, *use[:2])} uses"
                return in_use(str(line.header), what)
        return None
