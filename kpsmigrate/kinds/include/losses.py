"""What the readers of an `#include` line would lose with its old header, and how they can keep it."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_

from kpsmigrate.core.text import cite, readable
from kpsmigrate.cpp.headers.dependents import Dependents
from kpsmigrate.cpp.headers.exports import final_macros
from kpsmigrate.cpp.headers.library_uses import LibraryUses
from kpsmigrate.cpp.headers.reliance import Offer, Use
from kpsmigrate.cpp.headers.standard_library import is_cpp_header, standard_library
from kpsmigrate.cpp.headers.switches import first_switch, is_library_header, is_system_switch
from kpsmigrate.cpp.headers.wrappers import wrappers_at
from kpsmigrate.cpp.preprocess.include_graph import IncludeLine
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.editing.headers import Header
from kpsmigrate.editing.include_blocks import Line
from kpsmigrate.kinds.include.gains import Gains
from kpsmigrate.kinds.include.generators import GeneratedCode
from kpsmigrate.kinds.include.libraries import LibraryLosses
from kpsmigrate.kinds.include.moves import Move, Moves, Problem, as_spelled
from kpsmigrate.kinds.include.readers import MIGRATE_FIRST, cite_previewed, in_use, users_of
from kpsmigrate.kinds.include.sequence import in_old_order
from kpsmigrate.kinds.include.unseen_readers import UnseenReaders
from kpsmigrate.kinds.include.wrapping import lost_wrapper
from kpsmigrate.kinds.preview import Preview


class Losses:
    """The old header's includes are read as they were, and all else as it will be."""

    def __init__(self, preview: Preview, moves: Moves, unseen: UnseenReaders) -> None:
        self._preview, self._moves = preview, moves
        self._before, self._after = preview.before, preview.after
        self.offer = cache(lambda path, kept: Offer(self._after, path, kept))
        self.generated = GeneratedCode(self._after)
        self.dependents = cache(lambda offer: Dependents(self._after, offer))
        self.library = LibraryUses(self._after)
        self.unseen = cache(lambda offer, path: unseen.needing(self._after, offer, path))
        self.libraries_beside = cache(self._find_libraries_beside)
        self.switches = cache(self._find_switches)
        self._gains, self._library_losses = Gains(preview), LibraryLosses(preview, self.library)

    def mended(self, path: str, line: Line, move: Move) -> Move:
        """The move with the includes that must come along, or with the reason why the line has to stay."""
        old = self._before.includes.resolve(path, *line.header)
        if problem := self._gains.language_problem(path, line, move):
            return move._replace(problem=problem)
        if old is None:
            problem = self._library_losses.problem(path, line, move)
            return move._replace(problem=problem or self._gains.clash(path, old, move))
        loss = _Loss(self, self._preview, path, line, old, move.headers)
        if problem := self._absent_successor(path, old, move) or loss.wrapper_problem():
            return move._replace(problem=problem)
        kept = list(self._kept_of(loss, path, old, {old}))
        problem = next((each for each in kept if isinstance(each, Problem)), None)
        if problem := problem or self._gains.clash(path, old, move):
            return move._replace(problem=problem)
        added = (each for each in kept if isinstance(each, Header))
        return move._replace(headers=in_old_order(self._before, path, old, move.headers, added))

    def _kept_of(self, loss: "_Loss", path: str, old: str, entered: set[str]) -> Iterator[Header | Problem]:
        """The includes of an old header that must come along. Another old header is seen through."""
        if problem := loss.problem_in(old) or loss.unseen_problem(old):
            yield problem
            return
        for line in self._before.includes.lines_of(old):
            if line.file in entered:
                continue
            needed = loss.problem_behind(old, line)
            if needed or loss.may_serve_unseen(line):
                wrappers = wrappers_at(self._before.source_file(old), line.include.directive.start)
                header = None if line.arms or wrappers else self._spelled_from(path, line)
                if header and line.file and self._moves.of(path, header):
                    entered.add(line.file)
                    yield from self._kept_of(loss, path, line.file, entered)
                elif header and not self._moves.of(path, header):
                    yield header
                elif needed:
                    yield needed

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

    def _find_libraries_beside(self, path: str) -> set[str]:
        """The outside headers that share a translation unit with a file."""
        code = self._after
        files = code.visibility.paths(code.visibility.compiled_with(path))
        lines = {line.include[1:] for file in files for line in code.includes.lines_of(file) if not line.file}
        return {name for name, quoted in lines if is_library_header(code, name, quoted)}

    def _find_switches(self, offer: Offer) -> list[str]:
        """The offered macros that look as if they only turn something on or off."""
        macros = final_macros(self._after.source_file(offer.path))
        offered = ((name, body) for name, body in macros.items() if name in offer.macros)
        return [name for name, body in offered if body in ("", "0", "1") or is_system_switch(name)]


class _Loss:
    """Of one line."""

    def __init__(
        self, losses: Losses, preview: Preview, path: str, line: Line, old: str, headers: list[Header]
    ) -> None:
        self._losses, self._preview, self._path, self._old = losses, preview, path, old
        self._before, self._after = preview.before, preview.after
        visibility, arms = self._after.visibility, self._before.source_file(path).conditionals.at(line.offset)
        files = filter(None, (self._after.includes.resolve(path, *header) for header in headers))
        self._kept = reduce(or_, (visibility.read_through(file, arms, path) for file in files), 0)
        start, size = preview.offsets(path).forward(line.start), len(self._after.tree.read(path))
        self._earlier = visibility.read_before(path, start, arms) | visibility.bit(path)
        self._provided = self._kept | self._earlier
        self._at_end = self._provided | visibility.read_before(path, size, arms)
        self._arms, self._end = arms, preview.offsets(path).forward(line.end)
        self._headers, self._named = headers, {header.name for header in headers}
        self._lost = list(self._behind(old))

    def wrapper_problem(self) -> Problem | None:
        still_read = self._at_end & ~self._earlier
        what = lost_wrapper(self._preview, self._path, self._lost, self._headers, still_read)
        advice = "Move that into the included header, or edit this line by hand."
        return self._problem(what, advice) if what else None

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
        if is_gone and (effect := offer.unnamed_effect(self._after.visibility.of(self._lost))) is not None:
            place = cite_previewed(self._preview, header, effect)
            return self._problem(f"{place}, which acts without being named")
        for user in self._users():
            use = self._losses.dependents(offer).first_use(user)
            if use and self._comes_by_this_line(use, header):
                return self._problem_of(use, header)
        generated = self._losses.generated.first_use(offer, self._path) if is_gone else None
        if generated:
            return self._problem_of(generated, header)
        return self._switch_problem(offer)

    def unseen_problem(self, header: str) -> Problem | None:
        """Why a file that is not among the sources may need what one header itself declares."""
        if header not in self._lost or self._at_end & self._after.visibility.bit(header):
            return None
        if unseen := self._losses.unseen(self._losses.offer(header, self._kept), self._path):
            message = f"{unseen[0]} may need what {header} declares through this line. {unseen[1]}"
            return Problem("out-of-sight", message, self._old)
        return None

    def may_serve_unseen(self, line: IncludeLine) -> bool:
        """That is reason enough to add an include, but not to hold a line."""
        return any(map(self.unseen_problem, self._behind(line.file, past=self._old) if line.file else ()))

    def _switch_problem(self, offer: Offer) -> Problem | None:
        visibility, macros = self._after.visibility, self._after.macros
        lost = [
            name
            for name in self._losses.switches(offer)
            if not any(visibility.bit(m.source.path) & self._provided for m in macros.definitions(name))
        ]
        if switch := lost and first_switch(lost, self._losses.libraries_beside(self._path)):
            what = f"`{switch}` from {offer.path}, which configures headers outside the root"
            return self._problem(what, "Define it above this line, and run again.")
        return None

    def _problem_of(self, use: Use, header: str) -> Problem:
        place = cite_previewed(self._preview, use.path, use.offset)
        return self._problem(f"`{readable(use.word)}` from {header}, which {place} uses")

    def _outside_problem(self, includer: str, line: IncludeLine) -> Problem | None:
        visibility, name = self._after.visibility, line.include.name
        # Nothing shows what uses a library, so it has to come no later than it did.
        files = self._at_end if is_cpp_header(name) else self._provided & ~visibility.bit(self._path)
        arms = (*self._arms, *line.arms)
        own = self._after.includes.sure_lines(self._path, arms)
        included = visibility.outside_headers(visibility.paths(files), arms)
        included |= {each.include.name for each in own if each.include.directive.start < self._end}
        if self._old not in self._lost or name in included or name in self._named:
            return None
        if not self._may_be_used(line):
            return None
        place = cite(includer, self._before.tree.read(includer), line.include.directive.start)
        what = f"{readable(str(Header(name, line.include.quoted)))}, which {place} includes"
        return self._problem(what, "Include it above this line in the same way, and run again.")

    def _may_be_used(self, line: IncludeLine) -> bool:
        """A line's condition cannot come along, so its header has to show some sign of use."""
        library, name = self._losses.library, line.include.name
        if not (is_cpp_header(name) or line.arms):
            return True
        if standard_library().has_header(name) and any(map(library.lacks_standard_header, self._users())):
            return True
        return not is_cpp_header(name) and any(map(library.first_unexplained, self._users()))

    def _behind(self, first: str, past: str = "") -> Iterator[str]:
        """A header and what it includes, short of the files that the line's readers still have."""
        found, bit = [first], self._after.visibility.bit
        for path in found:
            if path != past and not bit(path) & self._provided:
                yield path
                found += (file for _, file in self._before.includes.included_by(path) if file not in found)

    def _users(self) -> Iterator[str]:
        return users_of(self._after, self._path, self._lost)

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

    def _problem(self, what: str, advice: str = MIGRATE_FIRST) -> Problem:
        return in_use(self._old, what, advice)
