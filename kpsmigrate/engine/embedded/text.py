"""C++ text that is spelled inside another language, and the way back from its edits to the file's."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Protocol

from kpsmigrate.core.edits import Copy, Edit
from kpsmigrate.core.outcomes import AtomicGroup, Diagnostic, Outcome
from kpsmigrate.python.modules import shared_length

PLACEHOLDER = re.compile(r"_kps\d+_")
_ROLES = {
    None: "named",
    "escape": "text",
    "positional": "positional",
    "control": "control",
    "verbatim": "control",
}


class UnmappableError(Exception):
    """Why an edit cannot be written into the host language."""


class Quoting(Protocol):
    """How one literal, or one template file, spells text."""

    @property
    def path(self) -> str: ...

    @property
    def group(self) -> object:
        """Equal for neighbouring literals that one edit may run through."""

    @property
    def expression(self) -> object:
        """Equal for literals that are only ever used together."""

    def write(self, text: bytes, start: int, end: int) -> bytes:
        """The spelling of `text` in place of the file's bytes from `start` to `end`."""


class Run(NamedTuple):
    """Some C++ text (one character for each byte) and the bytes of the file that spell it."""

    text: str
    start: int = 0
    end: int = 0
    quoting: Quoting | None = None  # None for text that the file does not hold
    role: str = "text"  # or, for a placeholder, "named", "positional" or "control"

    @property
    def is_verbatim(self) -> bool:
        return self.role == "text" and len(self.text) == self.end - self.start


@dataclass(frozen=True)
class Layer:
    """A substitution that the text goes through before it is C++."""

    pattern: re.Pattern[str]  # groups: `escape` (a doubled character), `positional`, `control`, `verbatim`
    doubled: str = ""
    forbidden: str = ""  # a regex for what cannot be written

    def write(self, text: str) -> str:
        if self.forbidden and (clash := re.search(self.forbidden, text)):
            raise UnmappableError(f"`{clash[0]}` could be taken for a placeholder")
        return text.translate({ord(character): 2 * character for character in self.doubled})


class Verbatim(NamedTuple):
    """Text that stands in its file with no quotes around it."""

    path: str
    layer: Layer | None = None

    @property
    def group(self) -> object:
        return self.path

    @property
    def expression(self) -> object:
        return self.path

    def write(self, text: bytes, start: int, end: int) -> bytes:
        return self.layer.write(text.decode("latin-1")).encode("latin-1") if self.layer else text


def apply_layer(runs: Sequence[Run], layer: Layer) -> list[Run]:
    """Undouble the escapes, and turn the placeholders into runs of their own."""
    text = Embedded(runs, numbered=False)
    result: list[Run] = []
    position = 0
    for match in layer.pattern.finditer(text.text):
        role = _ROLES[match.lastgroup]
        end = match.start("verbatim") if match.lastgroup == "verbatim" else match.end()
        matched = text.cut(match.start(), end)
        result += text.cut(position, match.start())
        result.append(
            matched[0]._replace(
                text=match[0][0] if role == "text" else match[0], end=matched[-1].end, role=role
            )
        )
        position = end
    return result + text.cut(position, len(text.text))


class Embedded:
    """Runs put together. Each placeholder reads as an identifier that nothing declares, or as a blank."""

    def __init__(self, runs: Iterable[Run], numbered: bool = True) -> None:
        self.runs = [run for run in runs if run.text]
        self._numbers: dict[object, int] = {}
        self._shown = [self._show(index, numbered) for index in range(len(self.runs))]
        self._starts = list(accumulate(map(len, self._shown), initial=0))
        self.text = "".join(self._shown)
        self.path = next((run.quoting.path for run in self.runs if run.quoting), "")

    def _show(self, index: int, numbered: bool) -> str:
        run = self.runs[index]
        if run.role == "text":
            return run.text
        if not numbered:
            return "\0"
        if run.role == "control":
            return " "
        number = self._numbers.setdefault(run.text if run.role == "named" else index, len(self._numbers))
        return f"_kps{number}_;" if self._is_statement(index) else f"_kps{number}_"

    def _is_statement(self, index: int) -> bool:
        """Whether a placeholder has a line to itself, between statements."""
        before = "".join(run.text for run in self.runs[max(index - 4, 0) : index])[-400:]
        after = "".join(run.text for run in self.runs[index + 1 : index + 4])[:400]
        ended = not before.strip() or (before.rstrip()[-1] in ";{}" and before.rstrip(" \t").endswith("\n"))
        return ended and re.match(r"[ \t\r]*\n(?!\s*[{(:=,.)])", after) is not None

    def placeholders(self, start: int, end: int) -> Iterator[tuple[int, int, Run]]:
        """Those that begin between two positions."""
        for index in range(
            bisect_left(self._starts, start), bisect_left(self._starts, end, hi=len(self.runs))
        ):
            if self.runs[index].role != "text":
                yield self._starts[index], self._starts[index + 1], self.runs[index]

    def cut(self, start: int, end: int) -> list[Run]:
        """The runs between two positions. One that is not verbatim is kept whole."""
        runs = []
        for index in range(bisect_right(self._starts, start) - 1, len(self.runs)) if start < end else ():
            run, origin = self.runs[index], self._starts[index]
            if origin >= end:
                break
            if run.is_verbatim:
                low, high = max(start - origin, 0), min(end - origin, len(run.text))
                run = run._replace(text=run.text[low:high], start=run.start + low, end=run.start + high)
            runs.append(run)
        return runs

    def place(self, position: int) -> tuple[str, int]:
        """The path and offset of a position, or of the nearest text that a file holds."""
        following = bisect_right(self._starts, position)
        for run in self.cut(position, position + 1) + self.runs[following : following + 64]:
            if run.quoting:
                return run.quoting.path, run.start
        last = next(run for run in reversed(self.runs) if run.quoting)
        return last.quoting.path if last.quoting else "", last.end

    def map_back(self, outcome: Outcome, atomic_group: AtomicGroup) -> Iterator[Outcome]:
        """An outcome in the host's files. `tie` is free for binding the changes of several files."""
        path, offset = self.place(outcome.offset)
        if isinstance(outcome, Diagnostic):
            yield outcome._replace(path=path, offset=offset, fix=())
            return
        try:
            self._check_placeholders(outcome.edits)
            mapped = [self._map_edit(edit) for edit in outcome.edits]
        except UnmappableError as error:
            message = f"The edit cannot be written here, since {error}. Make it by hand."
            yield Diagnostic(outcome.rule, path, offset, "embedded-edit", message, outcome.atomic_groups)
            return
        paths = dict.fromkeys(host for host, _ in mapped)
        atomic_groups = (*outcome.atomic_groups, atomic_group) if len(paths) > 1 else outcome.atomic_groups
        for host in paths:
            edits = tuple(edit for edit_path, edit in mapped if edit_path == host)
            place = offset if host == path else edits[0].start
            yield outcome._replace(
                path=host, offset=place, edits=edits, atomic_groups=atomic_groups, needs=()
            )

    def written(self, edit: Edit) -> str:
        return "".join(
            self.text[p.start : p.end] if isinstance(p, Copy) else p.decode("latin-1") for p in edit.parts
        )

    def _check_placeholders(self, edits: Sequence[Edit]) -> None:
        ordered = sorted(edits, key=lambda edit: edit[:2])
        roles = {run.role for edit in ordered for run in self.cut(edit.start, edit.end)}
        before = [name for edit in ordered for name in PLACEHOLDER.findall(self.text, edit.start, edit.end)]
        after = [name for edit in ordered for name in PLACEHOLDER.findall(self.written(edit))]
        if "control" in roles:
            raise UnmappableError("it runs through a statement of the template")
        if set(before) != set(after) or ("positional" in roles and before != after):
            raise UnmappableError("it would drop, repeat or reorder a placeholder")

    def _map_edit(self, edit: Edit) -> tuple[str, Edit]:
        if len({id(run.quoting) for run in self.cut(edit.start, edit.end)}) > 1:
            edit = self._narrowed(edit)
        quoting, start, end = self._range(edit.start, edit.end)
        parts: list[bytes | Copy] = []
        for part in edit.parts:
            parts += self._map_part(part, quoting, start, end)
        return quoting.path, Edit(start, end, tuple(parts))

    def _narrowed(self, edit: Edit) -> Edit:
        """Without the words that stay at either end, an edit may fit in one literal."""
        expressions = {run.quoting and run.quoting.expression for run in self.cut(edit.start, edit.end)}
        if len(expressions) > 1 or any(isinstance(part, Copy) for part in edit.parts):
            return edit
        old, new = (
            re.findall(r"\w+|\W", text) for text in (self.text[edit.start : edit.end], self.written(edit))
        )
        head = shared_length(old, new)
        tail = shared_length(old[head:][::-1], new[head:][::-1])
        start, end = edit.start + len("".join(old[:head])), edit.end - len("".join(old[len(old) - tail :]))
        return Edit(start, end, ("".join(new[head : len(new) - tail]).encode("latin-1"),))

    def _range(self, start: int, end: int) -> tuple[Quoting, int, int]:
        if start == end:
            for run in self.cut(max(start - 1, 0), start):
                if run.quoting and run.role != "control":
                    return run.quoting, run.end, run.end
            following, offset, _ = self._range(start, start + 1)
            return following, offset, offset
        runs = self.cut(start, end)
        quoting = runs[0].quoting if runs else None
        if not quoting or any(not run.quoting or run.quoting.group != quoting.group for run in runs):
            raise UnmappableError("its text is put together from several strings")
        return quoting, runs[0].start, runs[-1].end

    def _map_part(self, part: bytes | Copy, quoting: Quoting, start: int, end: int) -> Iterator[bytes | Copy]:
        if isinstance(part, Copy):
            yield from [self._copy(part.start, part.end, quoting)] if part.start < part.end else []
            return
        text, position = part.decode("latin-1"), 0
        for match in PLACEHOLDER.finditer(text):
            origin = self.text.index(match[0])
            yield quoting.write(part[position : match.start()], start, end)
            yield self._copy(origin, origin + len(match[0]), quoting)
            position = match.end()
        yield quoting.write(part[position:], start, end)

    def _copy(self, start: int, end: int, into: Quoting) -> Copy:
        quoting, low, high = self._range(start, end)
        if quoting.group != into.group:
            raise UnmappableError("it moves text from one string to another")
        return Copy(low, high)
