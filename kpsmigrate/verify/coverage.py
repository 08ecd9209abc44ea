"""Which changed files, `#if` arms and declarations a compile covers.

A probe compile sees the after side with a macro defined in each changed arm, and reports those it met.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TypeVar

from kpsmigrate.cpp.preprocess.directives import ALTERNATIVES, OPENERS, read_directives
from kpsmigrate.cpp.preprocess.lexer import BOM, lex
from kpsmigrate.verify.declarations import Declaration, Kind, read_declarations, without_layout
from kpsmigrate.verify.sides import Changes, Versions
from kpsmigrate.verify.verdicts import Gap, Mark

_WHOLE_FILE = 0


@dataclass
class _Arm:
    line: int
    start: int
    condition: str = ""
    end: int = 0
    text: list[str] = field(default_factory=list)  # with the directives of the arms inside, not their code

    @cached_property
    def identity(self) -> tuple[str, str]:
        return self.condition, without_layout("".join(self.text))


_Part = TypeVar("_Part", _Arm, Declaration)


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


def mark_of(path: str, declaration: Declaration) -> Mark:
    return Mark(path, declaration.line, declaration.column)


def gaps(changes: Changes, met: Collection[Mark]) -> list[Gap]:
    return sorted({*unread(changes, met), *unemitted(changes, met)})


def unread(changes: Changes, met: Collection[Mark]) -> Iterator[Gap]:
    for path, versions in changes.items():
        if Mark(path) not in met:
            yield Gap(path)
        else:
            yield from (Gap(path, arm.line, arm.condition) for arm in _unread_arms(path, versions, met))


def unemitted(changes: Changes, met: Collection[Mark]) -> Iterator[Gap]:
    for path, each in _read_declarations(changes, met):
        if mark_of(path, each) not in met:
            name = each.names[0].encode("latin-1").decode(errors="replace") if each.names else "this"
            yield Gap(path, each.line, f"no code was emitted for {name}")


def touches(changes: Changes, met: Collection[Mark]) -> bool:
    """Whether any changed code was compared. To read it is not enough, and a comment is no code."""
    read = changes.keys() & {mark.path for mark in met}
    if not any(map(_changed_arms, changes.values())):
        return bool(read)
    has_read_code = any(
        changes[path][1] is None or any(Mark(path, arm.line) in met for arm in _changed_arms(changes[path]))
        for path in read
    )
    marks = [mark_of(path, each) for path, each in _read_declarations(changes, met)]
    return has_read_code and (not marks or any(mark in met for mark in marks))


def _unread_arms(path: str, versions: Versions, met: Collection[Mark]) -> list[_Arm]:
    return [arm for arm in _changed_arms(versions) if Mark(path, arm.line) not in met]


def _read_declarations(changes: Changes, met: Collection[Mark]) -> Iterator[tuple[str, Declaration]]:
    """The changed ones that the preprocessor let through. A file that only moved has none."""
    moved = {
        each.identity
        for before, after in changes.values()
        if before and after is None
        for each in read_declarations(before)
    }
    for path, versions in changes.items():
        if Mark(path) in met:
            arms = _unread_arms(path, versions, met)
            for each in changed_declarations(versions):
                if each.identity not in moved and not any(a.start <= each.span[0] < a.end for a in arms):
                    yield path, each


@cache
def changed_declarations(versions: Versions) -> list[Declaration]:
    before, after = (read_declarations(text or b"") for text in versions)
    return [each for each in _not_among(after, before) if each.kind is not Kind.INERT]


@cache
def _changed_arms(versions: Versions) -> list[_Arm]:
    before, after = ([] if text is None else _arms(text) for text in versions)
    is_same = [arm.identity for arm in before] == [arm.identity for arm in after]
    return [] if is_same else _not_among(after, before) or after[:1]  # arms that only traded places


def _not_among(parts: list[_Part], others: list[_Part]) -> list[_Part]:
    known = Counter(other.identity for other in others)
    new = []
    for part in parts:
        known[part.identity] -= 1
        if known[part.identity] < 0:
            new.append(part)
    return new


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
            nest.pop().end = start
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
