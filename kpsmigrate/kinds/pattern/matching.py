"""Matching a pattern against the items of a level, by shape alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Span, tokens
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.kinds.pattern.levels import Level
from kpsmigrate.kinds.pattern.pattern import ANONYMOUS, Pattern, WrittenName, name_start, names_at
from kpsmigrate.kinds.pattern.precedence import ASSIGNMENT, BREAK, NAME, NO_EXPRESSION, POINTER, TAIL
from kpsmigrate.kinds.pattern.roles import CONTROL

MAX_OPERAND = 500  # items of one level that a capture at the start of a pattern can reach back over


class Capture(NamedTuple):
    name: str
    level: Level
    first: int
    end: int

    @property
    def is_empty(self) -> bool:
        return self.first == self.end

    @property
    def span(self) -> Span:
        """In the variant."""
        return self.level.extent(self.first, self.end)

    def tokens(self) -> list[str]:
        if self.is_empty:
            return []
        variant = self.level.variant
        text = variant.source.text[variant.base + self.span[0] : variant.base + self.span[1]]
        return [token for _, token in tokens(text) if not token.startswith(("//", "/*"))]


class Bindings(NamedTuple):
    captures: tuple[Capture, ...] = ()
    names: tuple[tuple[Spelling, WrittenName], ...] = ()  # the pattern's, each with the code's
    dependent: tuple[str, ...] = ()  # the pattern's items whose members the code marks with `template`


class Match(NamedTuple):
    level: Level
    first: int
    end: int
    bindings: Bindings

    @property
    def captures(self) -> list[Capture]:
        """But for empty lists."""
        return [capture for capture in self.bindings.captures if not capture.is_empty]

    @property
    def span(self) -> Span:
        return self.level.extent(self.first, self.end)


class PatternSearch:
    """For a match whose anchor is one item of the code."""

    def __init__(self, pattern: Pattern, level: Level, index: int) -> None:
        self._pattern = pattern
        self._level = level
        self._index = index
        self.undecided = False  # whether the code might match, were it whole and free of `#if`s

    def run(self) -> Match | None:
        pattern, level = self._pattern, self._level
        split = name_start(pattern.level, pattern.anchor)
        middle = name_start(level, self._index) if names_at(pattern.level, split) else self._index
        for first in self._starts(middle) if split else (middle,):
            for bindings in self._whole(pattern.level, (0, split), level, (first, middle), Bindings()):
                rest, reach = (split, len(pattern.items)), (middle, len(level.items))
                for end, found in self._prefixes(pattern.level, rest, level, reach, bindings):
                    if end > self._index and self._stands_alone(first, end):
                        return Match(level, first, end, found)
        return None

    def _starts(self, middle: int) -> Iterator[int]:
        items, pattern = self._level.items, self._pattern
        statements = sum(item.role is BREAK for item in pattern.items[: pattern.anchor])
        for first in range(middle - 1, -1, -1):
            item = items[first]
            statements -= item.role is BREAK
            if item.role.precedence < pattern.precedence or statements < 0:
                return
            if middle - first > MAX_OPERAND:
                self.undecided = True
                return
            is_free = first == 0 or items[first - 1].role.right <= max(pattern.precedence, ASSIGNMENT)
            if item.role.starts == pattern.items[0].role.starts and (
                is_free or not pattern.items[0].is_capture
            ):
                yield first

    def _stands_alone(self, first: int, end: int) -> bool:
        """`v.size() == 0` does not, in `1 + v.size() == 0`."""
        level, pattern = self._level, self._pattern
        if pattern.is_statement:
            has_lost_else = level.text_at(end) == "else" and any(item.text == "if" for item in pattern.items)
            return starts_statement(level, first) and not has_lost_else
        if pattern.precedence > NO_EXPRESSION and pattern.items[-1].role is not POINTER:
            return level.is_operand(first, end)
        following = level.items[end].role if end < len(level.items) else BREAK
        most = ASSIGNMENT if pattern.items[-1].is_capture else NAME - 1
        return level.items[first].role is not TAIL and following.left <= most

    def _whole(
        self, wanted: Level, part: Span, level: Level, run: Span, bindings: Bindings
    ) -> Iterator[Bindings]:
        for end, found in self._prefixes(wanted, part, level, run, bindings):
            if end == run[1]:
                yield found

    def _prefixes(
        self, wanted: Level, part: Span, level: Level, run: Span, bindings: Bindings
    ) -> Iterator[tuple[int, Bindings]]:
        """The ways in which a part of the pattern matches the start of a run, each with where it ends."""
        if part[0] == part[1]:
            yield run[0], bindings
        elif run[0] < run[1]:
            for done, end, found in self._steps(wanted, part[0], level, run, bindings):
                yield from self._prefixes(wanted, (done, part[1]), level, (end, run[1]), found)

    def _steps(
        self, wanted: Level, at: int, level: Level, run: Span, bindings: Bindings
    ) -> Iterator[tuple[int, int, Bindings]]:
        own, item = wanted.items[at], level.items[run[0]]
        if item.after_template:
            bindings = bindings._replace(dependent=(*bindings.dependent, wanted.text_at(at - 2)))
        if own.is_capture:
            for end in _operand_ends(wanted, at, level, run):
                if found := _bind(bindings, Capture(own.text, level, run[0], end)):
                    yield at + 1, end, found
        elif names := names_at(wanted, at):
            name = names[-1]
            for written in names_at(level, run[0]):
                if written.spelling.words[-1] == name.spelling.words[-1] and written.end <= run[1]:
                    pairs = (*bindings.names, (name.spelling, written))
                    yield name.end, written.end, bindings._replace(names=pairs)
        elif own.text == item.text and own.inner and item.inner:
            for found in self._group(wanted.inside(own), level.inside(item), bindings):
                yield at + 1, run[0] + 1, found
        elif own.text == item.text and own.inner == item.inner and not _is_parameter(level, item.text):
            yield at + 1, run[0] + 1, bindings

    def _group(self, wanted: Level, level: Level, bindings: Bindings) -> Iterator[Bindings]:
        if not level.is_closed:
            self.undecided = True
            return
        if len(level.arguments) > len(wanted.arguments) and _has_conditional_comma(level):
            self.undecided = True
        yield from self._arguments(wanted, wanted.arguments, level, 0, bindings)

    def _arguments(
        self, wanted: Level, parts: Sequence[Span], level: Level, done: int, bindings: Bindings
    ) -> Iterator[Bindings]:
        runs = level.arguments
        if not parts:
            if done == len(runs):
                yield bindings
            return
        part, rest = parts[0], parts[1:]
        own = wanted.items[part[0]] if part[1] - part[0] == 1 else None
        if own and own.is_list_capture:
            has_more_lists = any(wanted.text_at(first).startswith("$$$") for first, _ in rest)
            most = len(runs) - done - (0 if has_more_lists else len(rest))
            for count in range(0 if has_more_lists else max(most, 0), most + 1):
                run = (runs[done][0], runs[done + count - 1][1]) if count else (0, 0)
                if found := _bind(bindings, Capture(own.text, level, *run)):
                    yield from self._arguments(wanted, rest, level, done + count, found)
        elif done < len(runs):
            if own and own.is_capture:
                capture = Capture(own.text, level, *runs[done])
                ways = filter(None, [] if capture.is_empty else [_bind(bindings, capture)])
            else:
                ways = filter(None, self._whole(wanted, part, level, runs[done], bindings))
            for found in ways:
                yield from self._arguments(wanted, rest, level, done + 1, found)


def starts_statement(level: Level, index: int) -> bool:
    if level.opener not in ("", "{"):
        return False
    before = level.text_at(index - 1)
    return before in ("", ";", ":", "else", "do") or (
        before in ("(", "{") and (level.items[index - 1].role is BREAK or level.items[index].apart)
    )


def is_controlled(level: Level, index: int) -> bool:
    """Whether the statement that starts here is the whole body of another, as in `if (a) b();`."""
    before = level.text_at(index - 1)
    return before in ("else", "do") or (
        before == "(" and (level.text_at(index - 2) in CONTROL or level.items[index].apart)
    )


def _operand_ends(wanted: Level, at: int, level: Level, run: Span) -> Iterator[int]:
    """Where a capture that is no whole argument can end."""
    first, items = run[0], level.items
    if wanted.items[at].role is TAIL:
        yield from [first + 1] * items[first].is_word
        return
    following = wanted.items[at + 1] if at + 1 < len(wanted.items) else None
    is_declared_type = following is not None and following.apart
    is_fixed = following is not None and not following.is_capture and not following.role.starts
    least = NAME if is_declared_type else max(items[first - 1].role.right if first else 0, ASSIGNMENT)
    precedence = NAME if items[first].role.starts else NO_EXPRESSION
    for end in range(first + 1, run[1] + 1):
        last, is_inner = items[end - 1], end > first + 1
        if is_declared_type and is_inner and last.text in ("*", "&", "&&"):
            yield end
            continue
        precedence = NO_EXPRESSION if last.apart and is_inner else min(precedence, last.role.precedence)
        if precedence < least:
            return
        is_followed = not (following and is_fixed) or level.text_at(end) == wanted.text_at(at + 1)
        if is_followed and last.role.ends and precedence >= level.demand(first, end):
            yield end


def _bind(bindings: Bindings, capture: Capture) -> Bindings | None:
    """A capture that occurs twice stands for the same tokens."""
    earlier = next((other for other in bindings.captures if other.name == capture.name), None)
    if earlier and capture.name not in ANONYMOUS and earlier.tokens() != capture.tokens():
        return None
    return bindings._replace(captures=(*bindings.captures, capture))


def _is_parameter(level: Level, word: str) -> bool:
    return level.variant.macro is not None and level.variant.macro.has_parameter(word)


def _has_conditional_comma(level: Level) -> bool:
    variant = level.variant
    if variant.macro or variant.source.text.find("#", *level.span) < 0:
        return False
    arms = variant.source.conditionals.at
    return any(item.text == "," and arms(item.start) != arms(level.span[0]) for item in level.items)
