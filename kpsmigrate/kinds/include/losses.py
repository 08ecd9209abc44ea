"""What the readers of an `#include` line would lose with its old header, and how they can keep it."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, reduce
from operator import or_

from kpsmigrate.changes import cite, readable
from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.dependents import Dependents
from kpsmigrate.cpp.exports import exports_of
from kpsmigrate.cpp.include_graph import IncludeLine
from kpsmigrate.cpp.lexer import words_in
from kpsmigrate.cpp.reliance import Offer, Use
from kpsmigrate.cpp.standard_library import is_cpp_header, standard_library, std_members
from kpsmigrate.cpp.visibility import FileSet
from kpsmigrate.kinds.include.blocks import Line
from kpsmigrate.kinds.include.generators import GeneratedCode
from kpsmigrate.kinds.include.headers import Header
from kpsmigrate.kinds.include.moves import Move, Moves, Problem, as_spelled
from kpsmigrate.planning.preview import Preview


class Losses:
    """The old header's includes are read as they were, and all else as it will be."""

    def __init__(self, preview: Preview, moves: Moves) -> None:
        self._preview, self._moves = preview, moves
        self._before, self._after = preview.before, preview.after
        self.offer = cache(lambda path, kept: Offer(self._after, path, kept))
        self.generated = GeneratedCode(self._after)
        self.dependents = cache(lambda offer: Dependents(self._after, offer))
        self.lacks_standard_header = cache(self._find_lacks_standard_header)

    def mended(self, path: str, line: Line, move: Move) -> Move:
        """The move with the includes that must come along, or with the reason why the line has to stay."""
        old = self._before.includes.resolve(path, *line.header)
        if old is None:
            return move._replace(problem=self._library_problem(path, line, move))
        loss = _Loss(self, self._preview, path, line, old, move.headers)
        if problem := self._absent_successor(path, old, move):
            return move._replace(problem=problem)
        kept = list(self._kept_of(loss, path, old, {old}))
        if problem := next((each for each in kept if isinstance(each, Problem)), None):
            return move._replace(problem=problem)
        added = (each for each in kept if isinstance(each, Header))
        return move._replace(headers=list(dict.fromkeys((*added, *move.headers))))

    def _kept_of(self, loss: "_Loss", path: str, old: str, entered: set[str]) -> Iterator[Header | Problem]:
        """The includes of an old header that must come along. Another old header is seen through."""
        if problem := loss.problem_in(old):
            yield problem
            return
        for line in self._before.includes.lines_of(old):
            if line.file not in entered and (needed := loss.problem_behind(old, line)):
                header = None if line.arms else self._spelled_from(path, line)
                if header and line.file and self._moves.of(path, header):
                    entered.add(line.file)
                    yield from self._kept_of(loss, path, line.file, entered)
                else:
                    yield header if header and not self._moves.of(path, header) else needed

    def _library_problem(self, path: str, line: Line, move: Move) -> Problem | None:
        """An old header outside the root cannot be read, but its rule can say what it provides."""
        visibility = self._after.visibility
        for user in sorted(visibility.paths(visibility.compiled_with(path))) if move.rule.provides else ():
            source = self._after.outline(user)
            for view in (*source.views[:1], *(macro.body for macro in source.macros)):
                for position, word in words_in(view.code, 0, len(view.code)):
                    if any(fnmatchcase(word, glob) for glob in move.rule.provides):
                        offset = self._preview.offsets(user).backward(view.base + position)
                        place = cite(user, self._before.tree.read(user), offset)
                        use = f"`{readable(word)}`, which {place} uses"
                        advice = "Migrate that first, or add the header's folder to `include-dirs`."
                        message = f"{readable(line.header.name)} may be needed for {use}. {advice}"
                        return Problem("include-in-use", message, line.header.name)
        return None

    def _absent_successor(self, path: str, old: str, move: Move) -> Problem | None:
        """The old header may itself include a new one that a build generates."""
        includes = self._before.includes
        known = {line.include.name for line in includes.lines_of(old)}
        for header in move.headers:
            if header.quoted and header.name not in known and not includes.resolve(path, *header):
                advice = "Move or write it first, or add its folder to `include-dirs`."
                return Problem(
                    "include-absent", f"{readable(str(header))} does not exist. {advice}", header.name
                )
        return None

    def _spelled_from(self, path: str, line: IncludeLine) -> Header | None:
        """How another file can have this include."""
        written = Header(line.include.name, line.include.quoted)
        candidates = [written, Header(as_spelled(line.file), True)] if line.file else [written]
        fitting = (each for each in candidates if self._before.includes.resolve(path, *each) == line.file)
        return next(fitting, None)

    def _find_lacks_standard_header(self, path: str) -> bool:
        """Whether a file uses a member of `std` that its own includes are not known to bring."""
        visibility, library, names = (
            self._after.visibility,
            standard_library(),
            std_members(self._after.outline(path)),
        )
        included = visibility.outside_headers(visibility.paths(visibility.closure(path, surely=True)), ())
        return any(not library.lists(name) or library.missing_header(name, included) for name in names)


class _Loss:
    """Of one line."""

    def __init__(
        self, losses: Losses, preview: Preview, path: str, line: Line, old: str, headers: list[Header]
    ) -> None:
        self._losses, self._preview, self._path, self._old = losses, preview, path, old
        self._before, self._after = preview.before, preview.after
        visibility, arms = self._after.visibility, self._before.outline(path).conditionals.at(line.offset)
        files = filter(None, (self._after.includes.resolve(path, *header) for header in headers))
        self._kept = reduce(or_, (visibility.read_through(file, arms, path) for file in files), 0)
        start, size = preview.offsets(path).forward(line.start), len(self._after.tree.read(path))
        self._provided = self._kept | visibility.read_before(path, start, arms) | visibility.bit(path)
        self._at_end = self._provided | visibility.read_before(path, size, arms)
        self._arms, self._end = arms, preview.offsets(path).forward(line.end)
        self._named = {header.name for header in headers}
        self._lost = list(self._behind(old))

    def problem_behind(self, includer: str, line: IncludeLine) -> Problem | None:
        """Why an include of a lost header is still needed."""
        if not line.file:
            return self._outside_problem(includer, line)
        for path in self._behind(line.file, past=self._old):
            outside = (each for each in self._before.includes.lines_of(path) if not each.file)
            problems = (self._outside_problem(path, each) for each in outside)
            if problem := self.problem_in(path) or next(filter(None, problems), None):
                return problem
        return None

    def problem_in(self, header: str) -> Problem | None:
        """Why what one header itself declares is still needed."""
        if header not in self._lost:
            return None
        offer = self._losses.offer(header, self._kept)
        is_gone = not self._at_end & self._after.visibility.bit(header)
        if is_gone and (effect := offer.unnamed_effect(self._lost_classes())) is not None:
            return self._problem(f"{self._cite(header, effect)}, which acts without being named")
        for user in self._users():
            use = self._losses.dependents(offer).first_use(user)
            if use and self._comes_by_this_line(use, header):
                return self._problem_of(use, header)
        generated = self._losses.generated.first_use(offer, self._path) if is_gone else None
        return self._problem_of(generated, header) if generated else None

    def _problem_of(self, use: Use, header: str) -> Problem:
        return self._problem(f"`{readable(use.word)}` from {header}, which {self._cite(*use[:2])} uses")

    def _outside_problem(self, includer: str, line: IncludeLine) -> Problem | None:
        visibility, name = self._after.visibility, line.include.name
        # Nothing shows what uses a library, so it has to come no later than it did.
        files = self._at_end if is_cpp_header(name) else self._provided & ~visibility.bit(self._path)
        own = self._after.includes.sure_lines(self._path, self._arms)
        included = visibility.outside_headers(visibility.paths(files), self._arms)
        included |= {each.include.name for each in own if each.include.directive.start < self._end}
        if self._old not in self._lost or name in included or name in self._named:
            return None
        if is_cpp_header(name) and not any(map(self._losses.lacks_standard_header, self._users())):
            return None
        place = cite(includer, self._before.tree.read(includer), line.include.directive.start)
        return self._problem(f"what {place} includes from outside the root")

    def _behind(self, first: str, past: str = "") -> Iterator[str]:
        """A header and what it includes, short of the files that the line's readers still have."""
        found, bit = [first], self._after.visibility.bit
        for path in found:
            if path != past and not bit(path) & self._provided:
                yield path
                found += (file for _, file in self._before.includes.included_by(path) if file not in found)

    def _lost_classes(self) -> Iterator[str]:
        """Whoever uses an operator of such a class needs the class too, which is found by its name."""
        for path in self._lost:
            for export in exports_of(self._after.outline(path)).statements:
                yield from (
                    each.name for each in export.declarations if each.kind is Kind.CLASS and each.body
                )

    def _users(self) -> Iterator[str]:
        visibility = self._after.visibility
        yield self._path
        readers = visibility.readers(self._path)
        yield from readers[1:]
        others = visibility.compiled_with(self._path) & ~visibility.of((*readers, *self._lost))
        yield from sorted(visibility.paths(others))

    def _comes_by_this_line(self, use: Use, header: str) -> bool:
        """A header that does not include the line may still live on it, if some unit reads the line first."""
        visibility = self._after.visibility
        own: FileSet = visibility.bit(self._path)
        if visibility.closure(use.path) & own:
            return (use.path, header) == (self._path, self._old) or not self._includes_it_itself(use, header)
        is_self_contained = self._before.visibility.closure(use.path) & self._before.visibility.bit(header)
        return not is_self_contained and bool(visibility.preceding(use.path, own))

    def _includes_it_itself(self, use: Use, header: str) -> bool:
        """Then that line answers for the use."""
        offset = self._preview.offsets(use.path).backward(use.offset)
        lines = self._before.includes.sure_lines(use.path, ())
        return any(line.file == header and line.include.directive.start < offset for line in lines)

    def _cite(self, path: str, offset: int) -> str:
        return cite(path, self._before.tree.read(path), self._preview.offsets(path).backward(offset))

    def _problem(self, what: str) -> Problem:
        message = f"Without {self._old}, this line's readers would lose {what}. Migrate that first."
        return Problem("include-in-use", message, self._old)
