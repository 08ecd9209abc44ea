"""What a use of a macro turns into, for the names that only pasting or an argument makes."""

from collections.abc import Callable, Iterator

from kpsmigrate.cpp.preprocess.lexer import is_identifier, words_in
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
from kpsmigrate.cpp.preprocess.replacement import laid_out, pieces_in, substituted
from kpsmigrate.cpp.preprocess.variant import Variant

_MAX_DEPTH = 8


class Output(Variant):
    pasted: frozenset[int] = frozenset()  # where the words start that `##` has made


def output_of(
    variant: Variant, position: int, name: str, is_wanted: Callable[[Macro], bool] = lambda _: True
) -> Iterator[Output]:
    """The body of each definition with the arguments filled in, and likewise for the macros in that."""
    table = variant.source.codebase.macros
    definitions = table.active(name, variant.source, variant.base + position)
    pending: list[tuple[Variant, int, Macro, tuple[str, ...]]] = [
        (variant, position, macro, (name,)) for macro in definitions
    ]
    seen: set[str] = set()
    for caller, at, macro, active in pending:
        output = _filled_in(macro, caller, at + len(macro.name))
        if output and (text := output.code) not in seen:
            seen.add(text)
            yield output
            pending += (
                (output, start, inner, (*active, word))
                for start, word in words_in(text, 0, len(text))
                if word not in active and len(active) < _MAX_DEPTH
                for inner in filter(is_wanted, table.definitions(word))
            )


def _filled_in(macro: Macro, caller: Variant, end: int) -> Output | None:
    """None where a macro with parameters is not called."""
    bracket, opening = caller.next_token(end)
    if macro.parameters is not None and bracket != "(":
        return None
    spans = [] if macro.parameters is None else argument_spans(caller, opening)
    pieces = substituted(macro, [pieces_in(caller.code, *span) for span in spans])
    text, starts = laid_out(pieces)
    output = Output(caller.source, text)
    made = (
        start
        for start, piece in zip(starts, pieces, strict=True)
        if not piece.origin and is_identifier(piece.text)
    )
    output.pasted = frozenset(made)
    return output
