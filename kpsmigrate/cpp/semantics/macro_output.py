"""What a use of a macro turns into, for the names that only pasting or an argument makes."""

from collections.abc import Callable, Iterator

from kpsmigrate.cpp.preprocess.lexer import tokens, words_in
from kpsmigrate.cpp.preprocess.macros import Macro, argument_spans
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
    values: dict[str | None, list[str]] = {parameter: [] for parameter in macro.parameters or ()}
    if macro.parameters is not None:
        bracket, opening = caller.next_token(end)
        if bracket != "(":
            return None
        for number, span in enumerate(argument_spans(caller, opening)):
            values.setdefault(macro.parameter_for(number), []).append(caller.code[slice(*span)].strip())
    text, before, position, joints = "", "", 0, []
    for token in tokens(code := macro.body.code):
        if before == "##":
            joints.append(len(text))
        if token.text not in ("#", "##"):
            gap = " " if before != "##" and code[position : token.start] else ""
            text += gap + ('""' if before == "#" else ",".join(values.get(token.text, [token.text])))
            position = token.end
        before = token.text
    output = Output(caller.source, text)
    words = words_in(text, 0, len(text)) if joints else ()
    output.pasted = frozenset(
        word.start for word in words if any(word.start < at < word.end for at in joints)
    )
    return output
