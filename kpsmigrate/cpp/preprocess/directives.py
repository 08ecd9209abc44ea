"""Preprocessor directives and the `#if` arms that they make."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import WORD, Span, lex_directive

_GAP = r"(?:[ \t]|/\*(?s:.*?)\*/|\\\r?\n)*+"
_HEAD = re.compile(rf"#{_GAP}(\w*){_GAP}", re.ASCII)
_HEADER_NAME = re.compile(r'"([^"\n]*)"|<([^>\n]*)>')
_DEFINED = re.compile(rf"(!?)defined\(?({WORD})\)?")
_NAME = re.compile(WORD)
_PRAGMA_OPERAND = re.compile(r"(?:(?:omp|acc)\b.*\([^)]*|(?:GCC\s+)?unroll\b.+)", re.DOTALL)

OPENERS = ("if", "ifdef", "ifndef")
ALTERNATIVES = ("elif", "elifdef", "elifndef", "else")


class Directive(NamedTuple):
    start: int  # at the `#`
    end: int  # before the line feed
    keyword: str
    operand: int  # where the text after the keyword starts


class Include(NamedTuple):
    directive: Directive
    name: str  # between the delimiters, which start at `directive.operand`
    quoted: bool


class Arm(NamedTuple):
    """One branch of a conditional."""

    conditional: int  # the offset of its `#if`
    number: int
    tests: tuple[tuple[str, bool], ...]  # what is known to hold, or not to hold, inside it


Arms = tuple[Arm, ...]  # outermost first


def read_directives(text: str, spans: list[Span]) -> list[Directive]:
    return [
        Directive(start, end, head[1], head.end())
        for start, end in spans
        if (head := _HEAD.match(text, start, end))
    ]


def read_includes(text: str, directives: list[Directive]) -> list[Include]:
    return [
        Include(directive, name[0][1:-1], name[0][0] == '"')
        for directive in directives
        if directive.keyword in ("include", "include_next", "import")
        and (name := _HEADER_NAME.match(text, directive.operand, directive.end))
    ]


def operand_of(text: str, directive: Directive) -> str:
    """The text after the keyword, without comments or white space."""
    return _without_layout(text[directive.operand : directive.end])


@lru_cache(maxsize=4096)  # a tree tests the same few macros again and again
def _without_layout(operand: str) -> str:
    return "".join(lex_directive(operand).code.split())


def is_pragma_operand(text: str, directive: Directive, offset: int) -> bool:
    """`private(x)` and `unroll x` name things in the code. Other words of a pragma are its own."""
    return directive.keyword == "pragma" and bool(_PRAGMA_OPERAND.fullmatch(text, directive.operand, offset))


def macro_name(text: str, directive: Directive) -> str:
    name = _NAME.match(text, directive.operand, directive.end)
    return name[0] if name else ""


def condition_of(text: str, directive: Directive) -> tuple[str, bool]:
    """A test and the value that selects this arm, spelled alike for `#ifndef A` and `#if !defined(A)`."""
    operand = operand_of(text, directive)
    if directive.keyword.endswith("def"):
        return f"defined {operand}", not directive.keyword.endswith("ndef")
    if defined := _DEFINED.fullmatch(operand):
        return f"defined {defined[2]}", not defined[1]
    return (operand[1:], False) if re.fullmatch(f"!{WORD}", operand) else (operand, True)


class Conditionals:
    """Which arms hold each offset. An include guard is no condition."""

    def __init__(self, text: str, directives: list[Directive], guard: Directive | None) -> None:
        self._starts = [0]
        self._arms: list[Arms] = [()]
        self.arm_counts: dict[int, int] = {}  # of the conditionals that end in `#else`
        arms: Arms = ()
        for directive in directives:
            if directive.keyword in OPENERS and directive is not guard:
                arms = (*arms, Arm(directive.start, 0, (condition_of(text, directive),)))
            elif directive.keyword in ALTERNATIVES and arms:
                arms = (*arms[:-1], self._next_arm(arms[-1], text, directive))
            elif directive.keyword == "endif":
                arms = arms[:-1]
            else:
                continue
            self._starts.append(directive.end)
            self._arms.append(arms)

    def _next_arm(self, previous: Arm, text: str, directive: Directive) -> Arm:
        test, value = previous.tests[-1]
        failed = (*previous.tests[:-1][-8:], (test, not value))
        if directive.keyword != "else":
            return Arm(previous.conditional, previous.number + 1, (*failed, condition_of(text, directive)))
        self.arm_counts[previous.conditional] = previous.number + 2
        return Arm(previous.conditional, previous.number + 1, failed)

    def at(self, offset: int) -> Arms:
        return self._arms[bisect_right(self._starts, offset) - 1]

    def cover(self, candidates: list[Arms], site: Arms) -> bool:
        """Whether at least one of the candidates is active whenever the site is."""
        if () in candidates:
            return True
        rests = [tuple(arm for arm in arms if not _follows(arm, site)) for arms in candidates]
        if () in rests:
            return True
        return any(
            all(
                self.cover([rest[1:] for rest in rests if rest[0][:2] == (conditional, number)], site)
                for number in range(self.arm_counts[conditional])
            )
            for conditional in {rest[0].conditional for rest in rests} & self.arm_counts.keys()
        )


def exclusive(first: Arms, second: Arms) -> bool:
    """Whether two places of one file are never compiled together."""
    return any(
        one.number != other.number
        if one.conditional == other.conditional
        else any((test, not value) in other.tests for test, value in one.tests)
        for one in first
        for other in second
    )


def _follows(arm: Arm, site: Arms) -> bool:
    return arm in site or all(any(test in outer.tests for outer in site) for test in arm.tests)


def find_guard(text: str, code: str, directives: list[Directive]) -> Directive | None:
    """The `#ifndef` of an include guard around the whole file."""
    lines = [directive for directive in directives if directive.keyword != "pragma"]
    if len(lines) < 3 or lines[0].keyword not in OPENERS or lines[1].keyword != "define":
        return None
    if condition_of(text, lines[0]) != (f"defined {macro_name(text, lines[1])}", False):
        return None
    depth = 0
    for directive in lines:
        depth += depth_change(directive)
        if depth == 0 or (depth == 1 and directive.keyword in ALTERNATIVES):
            encloses_all = not code[: lines[0].start].strip() and not code[directive.end :].strip()
            return lines[0] if directive is lines[-1] and encloses_all else None
    return None


def depth_change(directive: Directive) -> int:
    """By how much it changes the number of open conditionals."""
    if directive.keyword == "endif":
        return -1
    return 1 if directive.keyword in OPENERS else 0
