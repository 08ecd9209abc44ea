"""Macro replacement as the preprocessor does it, with each token keeping the place that spells it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import tokens
from kpsmigrate.cpp.preprocess.macros import Macro

Origin = tuple[Macro | None, int]  # a position in a macro's body, or else an offset in the file

_MAX_TOKENS = 50_000  # that one use may be replaced with, at all levels


class TooLongError(Exception):
    pass


class Piece(NamedTuple):
    text: str
    origin: Origin | None  # None for a token that `#` or `##` makes
    is_spaced: bool = True  # so that `<` `<` stays a shift
    replaced: frozenset[str] = frozenset()  # the macros that it comes from, which it cannot name


Pieces = list[Piece]

_BODIES: Memo[bool, Pieces] = Memo()


def pieces_in(code: str, start: int, end: int, macro: Macro | None = None) -> Pieces:
    return [
        Piece(text, (macro, at), at == start or code[at - 1].isspace())
        for at, text in tokens(code, start, end)
    ]


def laid_out(pieces: Pieces) -> tuple[str, list[int]]:
    """The text, and where each piece starts in it."""
    parts: list[str] = []
    starts, size = [], 0
    for piece in pieces:
        parts.append(f" {piece.text}" if piece.is_spaced and parts else piece.text)
        size += len(parts[-1])
        starts.append(size - len(piece.text))
    return "".join(parts), starts


class Replacer:
    """`definition_of` gives the macro that a word is to stand for, if any."""

    def __init__(self, definition_of: Callable[[str], Macro | None]) -> None:
        self._definition_of = definition_of
        self._budget = _MAX_TOKENS

    def expand(self, pieces: Pieces) -> Pieces:
        done, pending = [], pieces[::-1]
        while pending:
            name = pending.pop()
            macro = None if name.text in name.replaced else self._definition_of(name.text)
            arguments = [] if macro is None or macro.parameters is None else _take_arguments(pending)
            if macro is None or arguments is None:
                done.append(name)
                continue
            replaced = name.replaced | {name.text}
            result = substituted(macro, arguments, self.expand)
            self._budget -= len(result) + 1
            if self._budget < 0:
                raise TooLongError
            pending[-1:] = _spaced(pending[-1:])
            pending += (
                Piece(*each[:3], each.replaced | replaced if each.replaced else replaced)
                for each in reversed(result)
            )
        return done


def _take_arguments(pending: Pieces) -> list[Pieces] | None:
    """Takes a call's parentheses off a stack. None if it holds no whole call."""
    arguments: list[Pieces] = [[]]
    depth = 0
    for index in reversed(range(len(pending) - 1)) if pending and pending[-1].text == "(" else ():
        text = pending[index].text
        if text == ")" and not depth:
            del pending[index:]
            return arguments
        if text == "," and not depth:
            arguments.append([])
            continue
        depth += {"(": 1, ")": -1}.get(text, 0)
        arguments[-1].append(pending[index])
    return None


def substituted(
    macro: Macro, arguments: Sequence[Pieces], expand: Callable[[Pieces], Pieces] = list
) -> Pieces:
    """A macro's body with its arguments filled in, and with `#` and `##` applied."""
    values: dict[str | None, Pieces] = {parameter: [] for parameter in macro.parameters or ()}
    for number, argument in enumerate(arguments):
        is_further = number >= len(macro.parameters or ())
        values.setdefault(macro.parameter_for(number), []).extend(
            [Piece(",", None), *argument] if is_further else argument
        )
    has_rest = bool(macro.variadic and macro.parameters and values[macro.parameters[-1]])
    known = macro.body.memos[_BODIES]
    body = known.get(has_rest) or known.setdefault(has_rest, list(_with_options(macro, has_rest)))
    expanded: dict[str, Pieces] = {}
    result: Pieces = []
    has_left_operand = False
    for before, piece, after in zip(
        ["", *(each.text for each in body)], body, [*(each.text for each in body[1:]), ""], strict=False
    ):
        if piece.text in ("#", "##"):
            continue
        if before == "#":
            new = [Piece('""', None)]
        elif piece.text not in values:
            new = [piece._replace(is_spaced=True) if before in values else piece]
        elif "##" in (before, after):
            new = _spaced(values[piece.text])
        else:
            if piece.text not in expanded:
                expanded[piece.text] = _spaced(expand(values[piece.text]))
            new = expanded[piece.text]
        if before != "##" or not has_left_operand:
            result += new
        elif result[-1].text == ",":  # GNU's `, ## __VA_ARGS__` drops the comma before nothing
            result[-1:] = [result[-1], *new] if new else []
        elif new:
            result[-1:] = [Piece(result[-1].text + new[0].text, None), *new[1:]]
        has_left_operand = bool(result) and (bool(new) or (before == "##" and has_left_operand))
    return _spaced(result)


def _with_options(macro: Macro, has_rest: bool) -> Iterator[Piece]:
    """The body, with the text of each `__VA_OPT__` only where there are variable arguments."""
    pending = pieces_in(macro.body.code, 0, len(macro.body.code), macro)[::-1]
    while pending:
        piece = pending.pop()
        if piece.text != "__VA_OPT__":
            yield piece
        elif (items := _take_arguments(pending)) and has_rest:
            yield from chain(items[0], *([Piece(",", None), *item] for item in items[1:]))


def _spaced(pieces: Pieces) -> Pieces:
    return [each._replace(is_spaced=True) for each in pieces[:1]] + pieces[1:]
