"""Which changed files and `#if` arms a compile reads.

A probe compile sees the after side with a macro defined in each changed arm, and reports those it met.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cache

from kpsmigrate.cpp.directives import ALTERNATIVES, OPENERS, read_directives
from kpsmigrate.cpp.lexer import BOM, lex
from kpsmigrate.verify.sides import Changes, Versions
from kpsmigrate.verify.verdicts import Gap, Mark

_WHOLE_FILE = 0


@dataclass
class _Arm:
    line: int
    start: int
    condition: str = ""
    text: list[str] = field(default_factory=list)  # with the directives of the arms inside, not their code

    @property
    def identity(self) -> tuple[str, str]:
        return self.condition, "".join(self.text)


class Probe:
    """The marked text of the changed files among `paths`."""

    def __init__(self, changes: Changes, paths: Collection[str]) -> None:
        self.marks: list[Mark] = []
        self.texts: dict[str, bytes] = {}
        for path in sorted(changes.keys() & paths):
            if (after := changes[path][1]) is not None:
                self.texts[path] = self._marked(path, after, _changed_arms(changes[path]))

    def _marked(self, path: str, text: bytes, arms: list[_Arm]) -> bytes:
        starts = {_WHOLE_FILE: _first_offset(text)} | {arm.line: arm.start for arm in arms}
        pieces: list[bytes] = []
        position = 0
        for line, start in starts.items():
            pieces += (text[position:start], b"\n#define KPSMIGRATE_MARK_%d\n" % len(self.marks))
            self.marks.append(Mark(path, line))
            position = start
        return b"".join((*pieces, text[position:]))

    def ending(self, announce: Callable[[int], str]) -> str:
        """Lines for the end of the unit, which run the directive that `announce` gives for each mark met."""
        numbers = range(len(self.marks))
        return "\n\n" + "".join(f"#ifdef KPSMIGRATE_MARK_{n}\n{announce(n)}\n#endif\n" for n in numbers)


def deleted_among(changes: Changes, paths: Collection[str]) -> set[Mark]:
    """A deleted file has no arms to mark. It is covered where a compile used to reach it."""
    return {Mark(path) for path in changes.keys() & paths if changes[path][1] is None}


def gaps(changes: Changes, met: Collection[Mark]) -> Iterator[Gap]:
    for path, versions in sorted(changes.items()):
        if Mark(path) not in met:
            yield Gap(path)
        else:
            arms = (arm for arm in _changed_arms(versions) if Mark(path, arm.line) not in met)
            yield from (Gap(path, arm.line, arm.condition) for arm in arms)


def touches(changes: Changes, met: Collection[Mark]) -> bool:
    """Whether any changed code was compiled. Reading a file whose changed arms are all off is not enough."""
    return any(
        changes[path][1] is None or any(arm.line == line for arm in _changed_arms(changes[path]))
        for path, line in met
        if path in changes
    )


@cache
def _changed_arms(versions: Versions) -> list[_Arm]:
    before, after = versions
    if after is None:
        return []
    known = Counter(arm.identity for arm in (() if before is None else _arms(before)))
    arms = _arms(after)
    changed = []
    for arm in arms:
        known[arm.identity] -= 1
        if known[arm.identity] < 0:
            changed.append(arm)
    return changed or arms[:1]  # arms that only traded places


def _arms(data: bytes) -> list[_Arm]:
    text = data.decode("latin-1")
    arms = [_Arm(_WHOLE_FILE, _first_offset(data))]
    nest, opening = arms[:], [""]
    position, line = 0, 1
    for start, end, keyword, _ in read_directives(text, lex(text).directives):
        closes = keyword in (*ALTERNATIVES, "endif") and len(nest) > 1
        if not (closes or keyword in OPENERS):
            continue
        nest[-1].text.append(text[position:start])
        line += text.count("\n", position, start)
        condition = " ".join(data[start:end].decode(errors="replace").replace("\\", " ").split())
        first = condition
        if closes:
            nest.pop()
            first = opening.pop()
        nest[-1].text.append(text[start:end])
        if keyword != "endif":
            arms.append(_Arm(line, end, f"{condition} of {first}" if closes else condition))
            nest.append(arms[-1])
            opening.append(first)
        line += text.count("\n", start, end)
        position = end
    nest[-1].text.append(text[position:])
    return arms


def _first_offset(data: bytes) -> int:
    return len(BOM) if data.startswith(BOM.encode("latin-1")) else 0
